// Scans along one axis of a grid that is spread over the ranks.
#pragma once

#include <vector>

#include "distscan/scan.hpp"

namespace distscan {

/// This rank's block. The ranks follow one another along the axis, and agree on the other extents.
struct grid {
  std::vector<std::size_t> extents;
  std::size_t axis = 0;
  /// In elements, one for each extent. Without them the block is in C order.
  std::vector<std::size_t> strides{};
  /// The index in the range of the block's first element, which lies past any halo.
  std::size_t first = 0;
  /// These place the output if it has strides of its own. Otherwise it lies as the input does.
  std::vector<std::size_t> out_strides{};
  std::size_t out_first = 0;
};

/// Stands for totals that are not wanted.
struct no_totals {};

namespace detail {

template <class In, class Out, class Op, class Init, class Totals>
void scan_along(const context& where, const scan_shape& shape, const grid& block, In& in, Out& out,
                Op& op, const Init& init, Totals& totals) {
  using T = element_of<Out>;
  static_assert(std::ranges::random_access_range<In> && std::ranges::random_access_range<Out>,
                "distscan: a scan along an axis needs ranges with random access");
  check_types<element_of<In>, T, Op, Init>();
  typed_call<In, Out, Op> call(shape, in, out);
  const auto place = [](const std::vector<std::size_t>& strides, std::size_t first) {
    return placement{{reinterpret_cast<const std::ptrdiff_t*>(strides.data()), strides.size()},
                     first};
  };
  call.buffers.in_at = place(block.strides, block.first);
  call.buffers.out_at =
      block.out_strides.empty() ? call.buffers.in_at : place(block.out_strides, block.out_first);
  if (block.out_strides.empty() && block.out_first != 0) {
    keep_flaw(call.buffers.flaw,
              [] { throw error(errc::invalid_argument, "out_first needs out_strides"); });
  }
  if constexpr (std::is_same_v<std::remove_const_t<Totals>, no_totals>) {
    std::span<T> none;
    cursor sums(none, call.buffers.flaw);
    engine<T, Op>::scan_along(where, call, sums, op, init);
  } else {
    static_assert(std::is_same_v<T, element_of<Totals>>,
                  "distscan: the output and totals must have the same element type");
    cursor sums(totals, call.buffers.flaw);
    call.buffers.total = engine<T, Op>::sink(sums);
    engine<T, Op>::scan_along(where, call, sums, op, init);
  }
}

}  // namespace detail

/// Collective. Gives each line along `block.axis` what `inclusive_scan` would, each from the same
/// `init`. Elements outside the block are neither read nor written.
///
/// `totals` gets the total of each line, on every rank. Lines count in C order, whatever the
/// strides. An error's index is the place along the axis times the count of lines, plus the line.
template <class In, class Out, class Op = plus, class Init = default_init, class Totals = no_totals>
void inclusive_scan_along(const context& where, const grid& block, In&& in, Out&& out, Op op = {},
                          const Init& init = {}, Totals&& totals = {}) {
  detail::scan_along(where, shapes::along{scan_kind::inclusive, {block.extents, block.axis}}, block,
                     in, out, op, init, totals);
}

/// Like `inclusive_scan_along`, but each line's first result is `init`.
template <class In, class Out, class Op = plus, class Init = default_init, class Totals = no_totals>
void exclusive_scan_along(const context& where, const grid& block, In&& in, Out&& out, Op op = {},
                          const Init& init = {}, Totals&& totals = {}) {
  detail::scan_along(where, shapes::along{scan_kind::exclusive, {block.extents, block.axis}}, block,
                     in, out, op, init, totals);
}

/// Collective. Only the `totals` of `inclusive_scan_along`. The sums have the type of its elements.
template <class In, class Totals, class Op = plus, class Init = default_init>
void reduce_along(const context& where, const grid& block, In&& in, Totals&& totals, Op op = {},
                  const Init& init = {}) {
  std::span<detail::element_of<Totals>> no_output;
  detail::scan_along(where, shapes::reduction_along{{block.extents, block.axis}}, block, in,
                     no_output, op, init, totals);
}

}  // namespace distscan
