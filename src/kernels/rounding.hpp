// The constants with which the vector kernels are exact, or err by a known bound.
#pragma once

#include "kernels/exact_sum.hpp"
#include "kernels/split.hpp"

namespace distscan::kernels {

/// Adds a run to `sum`. It takes vectors if the run is long, has no residues, and its mass is below
/// `largest_bound`.
void add_exactly(const tile& run, const magnitudes& size, exact_sum& sum, leftovers& room);

/// Measures a run. If its inputs are doubles whose magnitudes are not far from `likely`, the same
/// pass also gives their exact sum.
std::optional<parts> measure_and_try_sum(const tile& run, const magnitudes& likely,
                                         magnitudes& size);

/// No result of the run has a greater magnitude, but for the rounding of this sum.
double bound_of(const tile& run, const magnitudes& size, const exact_sum& running,
                const exact_sum* restart);

/// Vectors serve only below this bound, which keeps their splitters finite.
inline constexpr double largest_bound = 0x1p1019;

/// Why a kernel's results are correctly rounded.
enum class proof : std::uint8_t {
  exact,     // no addition but the last rounds
  sticky,    // the same, with the carry's lowest bits standing as one
  constant,  // the same, with the third level holding only what is left of the carry
  tested,    // both ends of the error interval round alike, which the kernel must find out
};

struct scan_plan {
  split_scan kernel;
  proof way;
  bool yields_total;  // the change in `kernel.running` is the run's exact sum
};

/// For finite inputs and carries. Float results take 1 to 3 `levels`, and double results 2 or 3.
/// Segments take at most 2.
scan_plan plan_scan(const tile& run, const magnitudes& size, int levels, const exact_sum& running,
                    const exact_sum* restart);

/// A column's sum is `high + low + rest`, where the magnitudes of the rest's terms come to `mass`.
/// Added to `low` and taken from it, `of_mass * mass + of_low * |low|` encloses `low + rest`.
struct column_margin {
  double of_mass, of_low;
};

column_margin margin_for_columns();

}  // namespace distscan::kernels
