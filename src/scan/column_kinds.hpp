// The choice among the kinds of columns, which are the ways to hold their carries.
//
// Besides what comm/columns.hpp asks, a kind has:
//
//   single                       the accumulator of one column
//   cells_for(columns), blank()  how many cells hold so many columns, and a cell of the identity
//   piece_length(ranks)          how many columns go into one sweep
//   get(cells, column), set(cells, column, carry), fill(cells, carry)
//   bound(carry, bounds&)        raises the bounds to cover a column's total
//   reduce(panel, cells, bounds&, rows of the block)
//   is_proven(bounds, terms)     whether nothing can fail once so many totals have been swept
//   scan(panel, cells, proven), write(panel, cells)
//
// The last two return the first result that does not fit. A kind may also take a short line as one
// tile, with `reduce_line` and, where it is proven, `scan_line`.
#pragma once

#include "scan/bundle_columns.hpp"
#include "scan/element_columns.hpp"
#include "scan/single_columns.hpp"

namespace distscan::detail {

/// Calls `work` with the quickest kind for a block's operator and type.
template <class Work>
void with_columns(const block_view& block, Work work) {
  with_arithmetic<kernels::exact_sum>(block.op, block.out.type, [&]<class A>(const A& arithmetic) {
    if constexpr (std::is_same_v<A, float_product>) {
      work(single_columns(arithmetic, block));
    } else if constexpr (std::is_same_v<A, plain> || std::is_same_v<A, checked>) {
      const bool has_vectors =
          block.op != operation::multiplies && part_type(block.out.type) < dtype::long_double;
      has_vectors ? work(element_columns(arithmetic, block.op, block.out.type))
                  : work(single_columns(arithmetic, block));
    } else {
      work(bundle_columns(arithmetic, block));
    }
  });
}

}  // namespace distscan::detail
