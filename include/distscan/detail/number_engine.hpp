// Calls with a built-in operator, whose arithmetic is compiled once, inside the library.
#pragma once

#include "distscan/detail/cursor.hpp"
#include "distscan/detail/steps_apart.hpp"
#include "distscan/dynamic_scan.hpp"
#include "distscan/operators.hpp"

namespace distscan::detail {

/// A copy of one number of any type, or of none.
class any_number {
 public:
  explicit any_number(const elements& value) : type_(value.type), is_present_(value) {
    if (value) std::memmove(bytes_.data(), value.read(0, 1, &bytes_), size_of(type_));
  }

  elements view() const { return is_present_ ? elements::at(bytes_.data(), type_) : elements{}; }

 private:
  any_value bytes_{};
  dtype type_;
  bool is_present_;
};

inline elements elements_of(const any_number& value) { return value.view(); }
inline elements elements_of(default_init /*none*/) { return {}; }

template <number T>
elements elements_of(const T& value) {
  return elements::at(&value, dtype_of<T>);
}

/// The steps one at a time, for a flat scan. `total` chooses between that and the offset.
DISTSCAN_EXPORT held_carries local_scan_numbers(const scan_spec& spec, const scan_buffers& buffers,
                                                bool reverse);
DISTSCAN_EXPORT held_carries sweep_numbers(const tree& ranks, const scan_spec& spec,
                                           const held_carries& own, const elements& init);
DISTSCAN_EXPORT void add_offset_numbers(const tree& ranks, const scan_spec& spec,
                                        const scan_buffers& buffers, const held_carries& sums);
DISTSCAN_EXPORT void round_held(const number_arithmetic& numbers, const held_carries& sums,
                                bool total, void* value);

template <class T, class Op>
struct number_engine {
  static number_arithmetic arithmetic() { return {*operation_of<Op>, dtype_of<T>}; }
  static elements source(auto& range) { return range.as_numbers(); }
  static elements sink(auto& range) { return range.template as_numbers<T, true>(); }

  static T scan(const context& where, auto& call, Op& /*op*/, const auto& init, scan_state* state) {
    T total{};
    call.buffers.init = elements_of(init);
    call.buffers.total = elements_of(total);
    dynamic_scan(where, call.spec, call.buffers, state);
    return total;
  }

  static std::pair<T, T> prefix(const context& where, const auto& value, Op& /*op*/,
                                const auto& init) {
    std::pair<T, T> sums;
    scan_buffers buffers;  // with braces, GCC would clear it with a slow string instruction
    buffers.in = elements_of(value);
    buffers.out = elements_of(sums.first);
    buffers.init = elements_of(init);
    buffers.total = elements_of(sums.second);
    dynamic_scan(where, {arithmetic(), shapes::rank_value{}}, buffers);
    return sums;
  }

  static void prefix_each(const context& where, auto& call, auto& /*totals*/, Op& /*op*/,
                          const auto& init) {
    call.buffers.init = elements_of(init);
    dynamic_scan(where, call.spec, call.buffers);
  }

  static T reduce(const context& where, auto& call, Op& op, const auto& init) {
    return scan(where, call, op, init, nullptr);
  }

  static void scan_along(const context& where, auto& call, auto& totals, Op& op, const auto& init) {
    prefix_each(where, call, totals, op, init);
  }

  /// `init` keeps its own type, so that it is neither rounded nor wrapped.
  using kept_init = any_number;
  static any_number keep(const auto& init, Op& /*op*/, scan_state& /*state*/) {
    return any_number(elements_of(init));
  }

  static held_carries local_scan(auto& call, Op& /*op*/, bool reverse) {
    return local_scan_numbers(call.spec, call.buffers, reverse);
  }

  static held_carries sweep(const tree& ranks, const scan_spec& spec, Op& /*op*/,
                            const held_carries& own, const auto& init) {
    return sweep_numbers(ranks, spec, own, elements_of(init));
  }

  static void add_offset(const tree& ranks, auto& call, Op& /*op*/, const held_carries& sums) {
    add_offset_numbers(ranks, call.spec, call.buffers, sums);
  }

  static T value_of(const held_carries& sums, bool total) {
    T value;
    round_held(arithmetic(), sums, total, &value);
    return value;
  }
};

}  // namespace distscan::detail
