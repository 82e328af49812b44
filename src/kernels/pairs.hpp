// A number as the exact sum of two doubles.
#pragma once

#include <bit>
#include <cfloat>
#include <cmath>

#include "kernels/tile.hpp"

namespace distscan::kernels {

static_assert(FLT_EVAL_METHOD != 2,
              "distscan: exact sums need each result rounded to its own type");

struct parts {
  double high;
  double low;
};

/// Knuth's: the rounded sum and its exact error, unless something overflows.
inline parts two_sum(double a, double b) {
  const double rounded = a + b;
  const double from_b = rounded - a;
  return {rounded, (a - (rounded - from_b)) + (b - from_b)};
}

/// Rounds to an odd double first, which keeps the side of a tie that the sum lies on.
inline float sum_to_float(double a, double b) {
  const auto [sum, error] = two_sum(a, b);
  auto bits = std::bit_cast<std::uint64_t>(sum);
  if (error != 0 && std::isfinite(sum)) bits = (bits - ((error < 0) != (sum < 0))) | 1;
  return static_cast<float>(std::bit_cast<double>(bits));
}

}  // namespace distscan::kernels
