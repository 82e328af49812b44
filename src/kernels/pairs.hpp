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

/// Writes `run.in` as `parts`.
void make_pairs(const tile& run, void* pairs);

/// `result[i] = a[i] + b[i]`, for arrays of `parts`. It is exact if the low parts add up exactly.
void add_pairs(const void* a, const void* b, void* result, std::size_t count);

/// Rounds `parts` into `run.out`.
void round_pairs(const void* pairs, const tile& run);

}  // namespace distscan::kernels
