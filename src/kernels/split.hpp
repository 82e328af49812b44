// Vector kernels that split doubles into parts whose sums are exact. rounding.cpp chooses their
// constants, and has the proofs.
#pragma once

#include <array>

#include "kernels/doubts.hpp"
#include "kernels/pairs.hpp"

namespace distscan::kernels {

/// The power of two at or below a positive normal `x`.
inline double power_below(double x) {
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(x) & 0x7ffULL << 52);
}

magnitudes measure(const tile& run);

/// `(x + splitter) - splitter` is x's part on one level, and what that leaves goes on to the next.
using splitters = std::array<double, 3>;

/// Room for what is left of a tile's inputs, and for one more vector.
using leftovers = std::array<double, largest_tile + 8>;

struct part_sums {
  std::array<double, 3> totals;
  std::size_t left;
};

/// Sums each of `levels` parts. The last needs no splitter. If it is the fourth it is not summed:
/// its nonzero values go to `room`, where the input may lie too.
part_sums sum_parts(const tile& run, int levels, const splitters& at, leftovers& room);

struct measured_sum {
  magnitudes size;
  parts totals;
};

/// `measure` and a sum of two levels in one pass, for doubles.
measured_sum measure_and_sum(const tile& run, double splitter);

/// Each level has a scan of its own, and each result is their sum, rounded once.
struct split_scan {
  int levels;
  splitters at{};
  std::array<double, 3> running{};  // updated to the end of the tile
  std::array<double, 3> restart{};
  /// If there is a margin, each result is made with it added to the last level, and with it
  /// subtracted. One level also has a `base` to add then, and three have a margin that grows with
  /// their low sum.
  double margin = 0, base = 0, relative_margin = 0;
  doubts* marks = nullptr;
};

/// Returns whether the two versions of each result agree. With three levels it marks those that do
/// not. With fewer it stops at the first, and `running` is then of no use. A tile with
/// restarts takes at most two levels.
bool scan_parts(const tile& run, split_scan& plan);

}  // namespace distscan::kernels
