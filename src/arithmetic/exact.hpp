// Correctly rounded float and double sums.
#pragma once

#include "arithmetic/types.hpp"
#include "arithmetic/walk.hpp"
#include "kernels/rounding.hpp"

namespace distscan::detail {

/// Sum is `exact_sum`, or `compact_sum` where only single elements are pushed.
template <class Sum>
class exact {
 public:
  using carry = Sum;
  static constexpr std::size_t notes_per_tile = 1;

  struct input {
    double value;
    kernels::residue residue{};
  };

  exact(operation /*op*/, dtype output) : is_double_(output == dtype::float64) {}

  static carry identity() { return {}; }
  static bool proven_safe(const carry& /*total*/) { return true; }

  static void combine(carry& earlier, const carry& later) { earlier.add(later); }
  static void pack(writer& message, const carry& sum) { sum.pack(message); }
  static carry unpack(reader& message) { return Sum::unpack(message); }

  static input read(const tile& run, std::size_t i) {
    if (run.in_type == dtype::float32) return {kernels::load<float>(run.in, i)};
    return {kernels::load<double>(run.in, i),
            run.residues != nullptr ? run.residues[i] : kernels::residue{}};
  }

  [[gnu::always_inline]] static void push(carry& sum, const input& next) {
    sum.add(next.value);
    for (const double part : next.residue) {
      if (part != 0) [[unlikely]]
        sum.add(part);
    }
  }

  [[gnu::always_inline]] bool put(const carry& sum, std::byte* out, std::size_t i) const {
    is_double_ ? kernels::store(sum.to_double(), out, i) : kernels::store(sum.to_float(), out, i);
    return true;
  }

  void reduce(const tile& run, carry& sum) const {
    const auto by_vectors = [&](const tile& piece) {
      return piece.residues == nullptr && kernels::try_exact_reduce(piece, sum);
    };
    fast_or_slow(run, by_vectors, [&](const tile& piece) {
      for (std::size_t i = 0; i < piece.count; ++i) push(sum, read(piece, i));
      return piece.count;
    });
  }

  std::size_t scan(const tile& run, carry& running, const carry* restart, bool /*proven*/) const {
    const auto by_vectors = [&](const tile& piece) {
      return piece.residues == nullptr &&
             succeeded(kernels::try_exact_scan(piece, running, restart));
    };
    return fast_or_slow(run, by_vectors,
                        [&](const tile& piece) { return walk_and_round(piece, running, restart); });
  }

 private:
  using wide_sum = kernels::wide_sum;

  // Leaves a wide sum unrounded, and marks the others as done.
  struct deferring;

  // Wide sums are rounded in a loop of their own. One loop for both would be so long a chain of
  // waits that the processor could not overlap its turns.
  std::size_t walk_and_round(const tile& whole, carry& running, const carry* restart) const {
    std::array<wide_sum::leading_digits, 256> pending;
    for (std::size_t first = 0; first < whole.count; first += pending.size()) {
      const tile run = whole.slice(first, std::min(pending.size(), whole.count - first));
      walk(deferring{*this, pending.data()}, run, running, restart);
      for (std::size_t i = 0; i < run.count; ++i) {
        if (pending[i].top == 0) continue;
        is_double_ ? kernels::store(wide_sum::round<double>(pending[i]), run.out, i)
                   : kernels::store(wide_sum::round<float>(pending[i]), run.out, i);
      }
    }
    return whole.count;
  }

  bool is_double_;
};

template <class Sum>
struct exact<Sum>::deferring : exact {
  [[gnu::always_inline]] bool put(const carry& sum, std::byte* out, std::size_t i) const {
    pending[i] = sum.wide() != nullptr ? sum.wide()->leading() : wide_sum::leading_digits{};
    return sum.wide() != nullptr || exact::put(sum, out, i);
  }

  wide_sum::leading_digits* pending;
};

}  // namespace distscan::detail
