// Vector kernels that split doubles into parts whose sums are exact. rounding.cpp chooses their
// constants, and has the proofs.
#pragma once

#include <array>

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

/// One bit for each position of a tile.
struct doubts {
  std::array<std::uint64_t, largest_tile / 64> words;

  /// The first marked position at or after `from`, or `largest_tile`.
  std::size_t next(std::size_t from) const {
    for (; from < largest_tile; from += 64 - from % 64) {
      if (const std::uint64_t later = words[from / 64] >> from % 64)
        return from + std::countr_zero(later);
    }
    return largest_tile;
  }

  /// The end of the marks that start at `from` and leave no aligned group of eight positions
  /// unmarked.
  std::size_t end_of_cluster(std::size_t from) const {
    const auto group = [&](std::size_t index) {
      return static_cast<std::uint8_t>(words[index / 8] >> index % 8 * 8);
    };
    std::size_t last = from / 8;
    while (last + 1 < largest_tile / 8 && group(last + 1) != 0) ++last;
    return 8 * last + std::bit_width(group(last));
  }
};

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
/// not. With fewer it stops at the first, and `running` is then of no use.
bool scan_parts(const tile& run, split_scan& plan);

}  // namespace distscan::kernels
