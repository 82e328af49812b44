// The loop that all built-in arithmetic shares.
//
// Besides what the tree needs, an arithmetic has these, where `stored` is the tile's output type:
//
//   carry identity()
//   auto read(tile, i)                     one input, for `push(carry&, input)` to add
//   bool put(carry, out, i)                writes a stored result; false if it does not fit
//   void reduce(tile, carry&)              in any order
//   size_t scan(tile, carry&, const carry* restart, bool proven)
//
// `scan` returns the position of the first result that does not fit, or the tile's length.
#pragma once

#include "kernels/tile.hpp"

namespace distscan::detail {

using kernels::address;
using kernels::part_type;
using kernels::tile;

/// Scans the element at index `i`, and returns whether its result fits.
template <class A, class Carry>
[[gnu::always_inline]] inline bool scan_element(const A& arithmetic, const tile& run, std::size_t i,
                                                Carry& running) {
  const auto input = arithmetic.read(run, i);
  if (!run.exclusive) arithmetic.push(running, input);
  const bool fits = arithmetic.put(running, run.out, i);
  if (run.exclusive) arithmetic.push(running, input);
  return fits;
}

/// `scan`, one element at a time. It needs no proof, so it is what every fast path falls back on.
template <class A, class Carry>
std::size_t walk(const A& arithmetic, const tile run, Carry& running, const Carry* restart) {
  Carry sum = running;  // a local, which the stores cannot alias
  for (std::size_t i = 0; i < run.count; ++i) {
    if (run.restarts != nullptr && run.restarts[i] != 0) sum = *restart;
    if (!scan_element(arithmetic, run, run.index_of(i), sum)) return i;
  }
  running = sum;
  return run.count;
}

}  // namespace distscan::detail
