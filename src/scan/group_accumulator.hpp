// Many scans at once, one element at a time: each belongs to the carry that its tile names. It
// serves groups, and columns that have segments.
#pragma once

#include "arithmetic/walk.hpp"
#include "distscan/detail/comm/columns.hpp"

namespace distscan::detail {

template <class Inner>
class group_accumulator {
 public:
  using carry = carry_columns<Inner>::buffer;
  static constexpr bool allocates = true;

  group_accumulator(Inner inner, std::size_t count) : each_(std::move(inner)), count_(count) {}

  const Inner& inner() const { return each_.inner; }
  std::size_t count() const { return count_; }

  carry identity() const { return carry(count_, {inner().identity()}); }

  void combine(carry& earlier, const carry& later) { each_.combine(earlier, later, earlier); }
  void pack(writer& message, const carry& sums) { each_.pack(message, sums); }
  carry unpack(reader& message) { return each_.unpack(message, count_); }

  void reduce(const tile run, carry& sums) const {
    const Inner arithmetic = inner();
    auto* const cells = sums.data();
    for (std::size_t i = 0; i < run.count; ++i) {
      arithmetic.push(cells[run.columns[i]].carry, arithmetic.read(run, i));
    }
  }

  std::size_t scan(const tile run, carry& running, const carry* restart, bool /*proven*/) const {
    const Inner arithmetic = inner();  // locals, which the stores cannot alias
    auto* const cells = running.data();
    for (std::size_t i = 0; i < run.count; ++i) {
      const std::size_t index = run.index_of(i);
      const std::uint32_t column = run.columns[index];
      if (run.restarts != nullptr && run.restarts[i] != 0) cells[column] = (*restart)[column];
      if (!scan_element(arithmetic, run, index, cells[column].carry)) return i;
    }
    return run.count;
  }

 private:
  carry_columns<Inner> each_;
  std::size_t count_;
};

template <class A>
concept has_columns = requires(A arithmetic) { arithmetic.count(); };

}  // namespace distscan::detail
