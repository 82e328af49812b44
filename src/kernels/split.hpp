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

/// `(x + splitter) - splitter` is x's high part, and what it leaves goes on to the next splitter.
/// Returns the sum of each of the `levels` parts: 1, 2 or 3.
std::array<double, 3> sum_parts(const tile& run, int levels,
                                const std::array<double, 2>& splitters);

/// Each result is `high + low`, rounded once, from separate scans of the two parts of the input.
/// `base` is added to `low` where there is a margin.
struct split_scan {
  double splitter;  // or 0, for float results, if the input is all low part
  parts running;    // updated to the end of the tile
  parts restart;
  double base;
  double margin;  // if not 0, each result is made with this added to `low`, and with it subtracted
};

/// Returns whether the two versions of each result agree. It stops early if they do not.
bool scan_parts(const tile& run, split_scan& plan);

}  // namespace distscan::kernels
