// The tree alone: a scan over one value, or one vector, for each rank.
#pragma once

#include "distscan/detail/comm/column_sweep.hpp"
#include "distscan/scan.hpp"

namespace distscan {

template <class T>
struct prefix_result {
  T offset;  // `init`, then the values of all earlier ranks
  T total;
};

namespace detail {

template <class T, class Op>
using prefix_type = std::conditional_t<
    std::is_integral_v<T> && number<T> && is_sum(operation_of<Op>.value_or(operation::multiplies)),
    std::conditional_t<std::is_signed_v<T> || std::is_same_v<T, bool>, std::int64_t, std::uint64_t>,
    T>;

}  // namespace detail

/// Collective. An exclusive scan of one value for each rank, with the total. Integer sums come back
/// in 64 bits. Otherwise as `exclusive_scan`.
template <class T, class Op = plus, class Init = default_init>
auto prefix(const context& where, const T& value, Op op = {}, const Init& init = {}) {
  using sum = detail::prefix_type<T, Op>;
  const detail::tree ranks(where, detail::wide_radix);
  if constexpr (detail::built_in<sum, Op>) {
    detail::check_types<T, sum, Op, Init>();
    prefix_result<sum> sums;
    detail::prefix_number(ranks, *detail::operation_of<Op>, detail::init_of(value),
                          detail::init_of(init), dtype_of<sum>, &sums.offset, &sums.total);
    return sums;
  } else {
    std::array<T, 1> block{value};
    T total = detail::scan(ranks, detail::form::exclusive, block, block, op, init);
    return prefix_result<T>{std::move(block[0]), std::move(total)};
  }
}

/// Collective. A `prefix` for each index of `values`, all from the same `init`. The three ranges
/// have one length on all ranks. `values` may be the same range as either output.
template <class In, class Offsets, class Totals, class Op = plus, class Init = default_init>
void prefix_each(const context& where, In&& values, Offsets&& offsets, Totals&& totals, Op op = {},
                 const Init& init = {}) {
  using namespace detail;
  using T = element_of<Offsets>;
  static_assert(std::is_same_v<T, element_of<Totals>>,
                "distscan: offsets and totals must have the same element type");
  const tree ranks(where, wide_radix);
  no_heads none;
  call<std::remove_reference_t<In>, std::remove_reference_t<Offsets>, Op, Init> ranges(
      form::exclusive, false, values, offsets, &init, none);
  auto& block = ranges.block;
  cursor sums(totals, block.failure);
  const footprint total_memory = footprint_of("totals", sums);
  check_length(block.failure, ranges.input, total_memory);
  check_overlap(block.failure, ranges.input, total_memory);
  check_overlap(block.failure, ranges.output, total_memory, false);

  if constexpr (built_in<T, Op>) {
    prefix_each_numbers(ranks, block, sums.sink(), false);
  } else {
    const T& prototype = prototype_from<T>(init);
    carry_columns columns(custom<T, Op>(op, &prototype, ranks.is_reversed()));
    typename decltype(columns)::buffer before;
    typename decltype(columns)::buffer all;
    attempt(block.failure, [&] {
      for (std::size_t i = 0; i < block.count; ++i) all.push_back({as<T>(*block.in->at(i))});
      before.assign(block.count, {ranks.rank() == 0 ? columns.inner.seed(init) : prototype});
    });
    sweep_columns(ranks, columns, {.totals = all, .offsets = before, .failure = block.failure});
    for (std::size_t i = 0; i < block.count; ++i) {
      *block.out->at(i) = std::move(before[i].carry);
      *sums.at(i) = std::move(all[i].carry);
    }
  }
}

}  // namespace distscan
