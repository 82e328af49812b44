// Scans of an array that is spread over the ranks, one block each, in rank order.
#pragma once

#include "distscan/detail/segmented.hpp"
#include "distscan/detail/typed_call.hpp"

namespace distscan {
namespace detail {

/// The algorithm. Every form of scan, in every language, is this with some accumulator.
template <accumulator A, class Block>
swept<typename A::carry> three_steps(const tree& ranks, A& arithmetic, const Block& block,
                                     const envelope<typename A::carry>& start) {
  if constexpr (one_pass<A, Block>) {
    if (ranks.is_alone()) return scan_alone(ranks, arithmetic, block, start);
  }
  const auto block_total = local_scan(arithmetic, block);            // 1. scan our own block
  auto sums = ranks.sweep(arithmetic, block_total, start);           // 2. up-sweep and down-sweep
  const bool proven = proven_safe(arithmetic, sums.total);           //    (can anything overflow?)
  const auto failure = add_offset(arithmetic, block, sums, proven);  // 3. add back our offset
  conclude(ranks, failure, proven);
  return sums;
}

/// Runs `three_steps` here for a custom operator, or in the library for a built-in one.
template <class In, class Out, class Op, class Init, class Heads = no_heads>
element_of<Out> scan(const tree& ranks, form kind, In& in, Out& out, Op& op, const Init& init,
                     stream_state* rounds = nullptr, Heads&& heads = {}) {
  using T = element_of<Out>;
  call<In, Out, Op, Init, std::remove_reference_t<Heads>> ranges(kind, ranks.is_reversed(), in, out,
                                                                 &init, heads);
  if constexpr (built_in<T, Op>) {
    T total;
    scan_numbers(ranks, ranges.block, &total, rounds);
    return total;
  } else {
    const T& prototype = prototype_from<T>(init);
    custom<T, Op> arithmetic(op, &prototype, ranks.is_reversed());
    if constexpr (decltype(ranges)::is_segmented) {
      segmented restarting(arithmetic);
      return three_steps(ranks, restarting, ranges.block, seed(restarting, init))
          .total.carry->value;
    } else {
      const envelope<T>* resumed =
          rounds != nullptr ? rounds->begin_round<T>(ranges.block) : nullptr;
      auto start = resumed != nullptr ? *resumed : seed(arithmetic, init);
      // Rank 0 knows its offset already, which spares it step 3.
      if (ranks.rank() == 0 && ranks.last_rank() > 0 && ranges.block.count > 0) {
        arithmetic.begin_with(std::exchange(start.carry, std::nullopt));
      }
      auto sums = three_steps(ranks, arithmetic, ranges.block, start);
      if (rounds != nullptr) rounds->end_round(sums.total);
      return *std::move(sums.total.carry);
    }
  }
}

}  // namespace detail

/// Collective. Sets `out[i]` to `init op in[0] op ... op in[i]` over the whole array, and returns
/// the total on every rank.
///
/// `in` and `out` are ranges of one length, and may be the same range but not otherwise overlap.
/// The sum has the type of `out`'s elements. `op` is associative, and gets the earlier operand
/// first. Only rank 0's `init` counts. By default a float sum is correctly rounded and an integer
/// overflow throws `distscan::error` on every rank.
template <class In, class Out, class Op = plus, class Init = default_init>
auto inclusive_scan(const context& where, In&& in, Out&& out, Op op = {}, const Init& init = {}) {
  return detail::scan({where, detail::array_radix}, detail::form::inclusive, in, out, op, init);
}

/// Like `inclusive_scan`, but `out[i]` stops before `in[i]`. The array's first result is `init`.
template <class In, class Out, class Op = plus, class Init = default_init>
auto exclusive_scan(const context& where, In&& in, Out&& out, Op op = {}, const Init& init = {}) {
  return detail::scan({where, detail::array_radix}, detail::form::exclusive, in, out, op, init);
}

}  // namespace distscan
