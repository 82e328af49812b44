// Correctly rounded float and double sums.
#pragma once

#include "arithmetic/types.hpp"
#include "arithmetic/walk.hpp"
#include "kernels/exact_scan.hpp"

namespace distscan::detail {

/// Sum is `exact_sum`, or `compact_sum` where only single elements are pushed.
template <class Sum>
class exact {
 public:
  using carry = Sum;
  static constexpr std::size_t notes_per_tile = 1;

  explicit exact(dtype output) : output_(output) {}

  static carry identity() { return {}; }
  static bool proven_safe(const carry& /*total*/) { return true; }

  static void combine(carry& earlier, const carry& later) { earlier.add(later); }
  static void pack(writer& message, const carry& sum) { sum.pack(message); }
  static carry unpack(reader& message) { return Sum::unpack(message); }

  static kernels::exact_input read(const tile& run, std::size_t i) {
    return kernels::exact_input::at(run, i);
  }

  [[gnu::always_inline]] static void push(carry& sum, const kernels::exact_input& next) {
    sum.add(next);
  }

  [[gnu::always_inline]] bool put(const carry& sum, std::byte* out, std::size_t i) const {
    sum.round_to(output_, out, i);
    return true;
  }

  static void reduce(const tile& run, carry& sum) { kernels::exact_reduce(run, sum); }

  static std::size_t scan(const tile& run, carry& running, const carry* restart, bool /*proven*/) {
    kernels::exact_scan(run, running, restart);
    return run.count;
  }

 private:
  dtype output_;
};

}  // namespace distscan::detail
