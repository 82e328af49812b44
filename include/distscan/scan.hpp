// Scans of an array that is spread over the ranks, one block each, in rank order.
//
//   const auto block_total = local_scan(arithmetic, block);   1. Each rank scans its own block.
//   sweep(ranks, arithmetic, block_total, start, sums);       2. The ranks run a Blelloch tree over
//                                                                their totals, point to point.
//   add_offset(ranks, arithmetic, block, sums);               3. Each rank adds back its offset.
//
// That is `three_steps` in detail/driver.hpp. steps.hpp offers the steps one at a time.
#pragma once

#include "distscan/detail/typed_call.hpp"

namespace distscan {

/// Collective. Sets `out[i]` to `init op in[0] op ... op in[i]` over the whole array, and returns
/// the total on every rank.
///
/// `in` and `out` are ranges of one length, and may be the same range but not otherwise overlap.
/// The sum has the type of `out`'s elements. `op` is associative, and gets the earlier operand
/// first. Only rank 0's `init` counts. By default a float sum is correctly rounded and an integer
/// overflow throws `distscan::error` on every rank.
template <class In, class Out, class Op = plus, class Init = default_init>
auto inclusive_scan(const context& where, In&& in, Out&& out, Op op = {}, const Init& init = {}) {
  return detail::scan(where, shapes::flat{scan_kind::inclusive}, in, out, op, init);
}

/// Like `inclusive_scan`, but `out[i]` stops before `in[i]`. The array's first result is `init`.
template <class In, class Out, class Op = plus, class Init = default_init>
auto exclusive_scan(const context& where, In&& in, Out&& out, Op op = {}, const Init& init = {}) {
  return detail::scan(where, shapes::flat{scan_kind::exclusive}, in, out, op, init);
}

}  // namespace distscan
