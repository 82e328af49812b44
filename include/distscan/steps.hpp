// The three steps of a scan, one at a time, for callers with other work to do between them.
#pragma once

#include "distscan/scan.hpp"

namespace distscan {

enum class scan_kind : std::uint8_t { inclusive, exclusive };

/// What step 1 hands to step 2: a block's total, unrounded, or the reason why there is none.
template <class T, class Op>
struct block_total {
  Op op;
  scan_kind kind;
  bool reverse;
  std::size_t count;
  std::any carry;
};

/// What step 2 hands to step 3: this rank's offset and the grand total, unrounded.
template <class T, class Op>
struct block_offset {
  /// Each throws if its value does not fit T.
  T offset() const { return rounded(true); }
  T total() const { return rounded(false); }

  block_total<T, Op> block;
  std::any carries;

 private:
  T rounded(bool offset) const {
    if constexpr (detail::built_in<T, Op>) {
      T value;
      detail::round_swept(detail::arithmetic_of<T, Op>(), carries, offset ? &value : nullptr,
                          offset ? nullptr : &value);
      return value;
    } else {
      const auto& sums = std::any_cast<const detail::swept<T>&>(carries);
      const auto& chosen = offset ? sums.offset : sums.total;
      if (chosen.failure) chosen.failure->raise();
      return *chosen.carry;
    }
  }
};

namespace detail {

template <class In, class Out, class T, class Op, class Work>
void with_block(const block_total<T, Op>& step_one, In& in, Out& out, Work work) {
  using init = std::conditional_t<built_in<T, Op>, default_init, T>;
  const form kind = step_one.kind == scan_kind::inclusive ? form::inclusive : form::exclusive;
  no_heads none;
  call<In, Out, Op, init> ranges(kind, step_one.reverse, in, out, nullptr, none);
  work(ranges.block);
}

/// Step 1 has fixed the direction.
inline tree tree_for(context where, bool reverse) {
  where.options.reverse = reverse;
  return {where, array_radix};
}

}  // namespace detail

/// Step 1. It sends nothing, and keeps any error for `sweep` to throw on every rank. A built-in
/// operator only sums the block here, and writes `out` in step 3.
template <class In, class Out, class Op = plus>
auto local_scan(const context& where, In&& in, Out&& out, Op op = {},
                scan_kind kind = scan_kind::inclusive) {
  using T = detail::element_of<Out>;
  block_total<T, Op> result{std::move(op), kind, where.options.reverse, 0, {}};
  detail::with_block(result, in, out, [&](const auto& block) {
    result.count = block.count;
    if constexpr (detail::built_in<T, Op>) {
      result.carry = detail::local_scan_numbers(block);
    } else {
      detail::custom<T, Op> arithmetic(result.op, nullptr, result.reverse);
      result.carry = detail::local_scan(arithmetic, block);
    }
  });
  return result;
}

/// Step 2. Collective.
template <class T, class Op, class Init = default_init>
block_offset<T, Op> sweep(const context& where, block_total<T, Op> own, const Init& init = {}) {
  detail::check_types<T, T, Op, Init>();
  const detail::tree ranks = detail::tree_for(where, own.reverse);
  std::any carries;
  if constexpr (detail::built_in<T, Op>) {
    detail::numeric_block block = detail::arithmetic_of<T, Op>();
    block.init = detail::init_of(init);
    carries = detail::sweep_numbers(ranks, block, own.carry);
  } else {
    const T& prototype = detail::prototype_from<T>(init);
    detail::custom<T, Op> arithmetic(own.op, &prototype, own.reverse);
    carries = ranks.sweep(arithmetic, std::any_cast<const detail::envelope<T>&>(own.carry),
                          detail::seed(arithmetic, init));
  }
  return {std::move(own), std::move(carries)};
}

/// Step 3, on the ranges of step 1, which must not have changed. Collective, though it sends only
/// when an overflow cannot be ruled out. Returns the total.
template <class In, class Out, class T, class Op>
T add_offset(const context& where, In&& in, Out&& out, block_offset<T, Op> swept) {
  static_assert(std::is_same_v<T, detail::element_of<Out>>,
                "distscan: add_offset needs the ranges that local_scan had");
  const detail::tree ranks = detail::tree_for(where, swept.block.reverse);
  detail::with_block(swept.block, in, out, [&](auto& block) {
    if (block.count != swept.block.count) {
      block.failure =
          detail::fault{errc::invalid_argument, "the input's length has changed since local_scan"};
    }
    if constexpr (detail::built_in<T, Op>) {
      detail::add_offset_numbers(ranks, block, swept.carries);
    } else {
      detail::custom<T, Op> arithmetic(swept.block.op, nullptr, swept.block.reverse);
      const auto& sums = std::any_cast<const detail::swept<T>&>(swept.carries);
      detail::conclude(ranks, detail::add_offset(arithmetic, block, sums, true), true);
    }
  });
  return swept.total();
}

}  // namespace distscan
