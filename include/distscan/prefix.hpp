// The tree alone: a scan over one value, or one vector, for each rank.
#pragma once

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
  static_assert(!std::ranges::range<T> || !std::is_same_v<Init, default_init>,
                "distscan: prefix takes one value; for each index of a vector, write "
                "prefix_each(comm, values, offsets, totals)");
  using sum = detail::prefix_type<T, Op>;
  detail::check_types<T, sum, Op, Init>();
  auto [offset, total] = detail::engine<sum, Op>::prefix(where, value, op, init);
  return prefix_result<sum>{std::move(offset), std::move(total)};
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
  check_types<element_of<In>, T, Op, Init>();
  typed_call<std::remove_reference_t<In>, std::remove_reference_t<Offsets>, Op> call({}, values,
                                                                                     offsets);
  cursor sums(totals, call.buffers.flaw);
  call.spec.shape = shapes::rank_vector{call.buffers.in.count};
  call.buffers.total = engine<T, Op>::sink(sums);
  engine<T, Op>::prefix_each(where, call, sums, op, init);
}

}  // namespace distscan
