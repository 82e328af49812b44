// The three steps of a scan, one at a time, for callers with other work to do between them.
#pragma once

#include "distscan/scan.hpp"

namespace distscan {

/// What step 1 hands to step 2: a block's total, unrounded, or the reason why there is none.
template <class T, class Op>
struct block_total {
  Op op;
  scan_kind kind;
  bool reverse;
  std::size_t count;
  detail::held_carries carry;
};

/// What step 2 hands to step 3: this rank's offset and the grand total, unrounded.
template <class T, class Op>
struct block_offset {
  /// Each throws if its value does not fit T.
  T offset() const { return detail::engine<T, Op>::value_of(carries, false); }
  T total() const { return detail::engine<T, Op>::value_of(carries, true); }

  block_total<T, Op> block;
  detail::held_carries carries;
};

namespace detail {

/// Step 1 has fixed the direction.
inline tree tree_for(context where, const scan_spec& spec, bool reverse) {
  where.options.reverse = reverse;
  return {where, spec};
}

}  // namespace detail

/// Step 1. It sends nothing, and keeps any error for `sweep` to throw on every rank. A built-in
/// operator only sums the block here, and writes `out` in step 3.
template <class In, class Out, class Op = plus>
auto local_scan(const context& where, In&& in, Out&& out, Op op = {},
                scan_kind kind = scan_kind::inclusive) {
  using T = detail::element_of<Out>;
  detail::check_types<detail::element_of<In>, T, Op, T>();
  detail::typed_call<std::remove_reference_t<In>, std::remove_reference_t<Out>, Op> call(
      shapes::flat{kind}, in, out);
  auto carry = detail::engine<T, Op>::local_scan(call, op, where.options.reverse);
  return block_total<T, Op>{std::move(op), kind, where.options.reverse, call.buffers.in.count,
                            std::move(carry)};
}

/// Step 2. Collective.
template <class T, class Op, class Init = default_init>
block_offset<T, Op> sweep(const context& where, block_total<T, Op> own, const Init& init = {}) {
  detail::check_types<T, T, Op, Init>();
  const scan_spec spec{detail::engine<T, Op>::arithmetic(), shapes::flat{own.kind}};
  auto carries = detail::engine<T, Op>::sweep(detail::tree_for(where, spec, own.reverse), spec,
                                              own.op, own.carry, init);
  return {std::move(own), std::move(carries)};
}

/// Step 3, on the ranges of step 1, which must not have changed. Collective, though it sends only
/// when an overflow cannot be ruled out. Returns the total.
template <class In, class Out, class T, class Op>
T add_offset(const context& where, In&& in, Out&& out, block_offset<T, Op> swept) {
  static_assert(std::is_same_v<T, detail::element_of<Out>>,
                "distscan: add_offset needs the ranges that local_scan had");
  detail::typed_call<std::remove_reference_t<In>, std::remove_reference_t<Out>, Op> call(
      shapes::flat{swept.block.kind}, in, out);
  detail::keep_flaw(call.buffers.flaw, [&] {
    if (call.buffers.in.count == swept.block.count) return;
    throw error(errc::invalid_argument, "the input's length has changed since local_scan");
  });
  detail::engine<T, Op>::add_offset(detail::tree_for(where, call.spec, swept.block.reverse), call,
                                    swept.block.op, swept.carries);
  return swept.total();
}

}  // namespace distscan
