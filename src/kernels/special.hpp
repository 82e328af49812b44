// Kernels for tiles with infinities or NaN, which are called specials here.
#pragma once

#include "kernels/tile.hpp"

namespace distscan::kernels {

/// Copies the finite floats or doubles of `run.in` to `finite`, which has their type, and the rest
/// to `specials`. Each array gets 0 where the other gets the value.
void separate_specials(const tile& run, std::byte* finite, double* specials);

/// Copies the specials to `run.out`, which stays as it is where they are 0. A NaN becomes the
/// positive quiet one.
void overlay_specials(const double* specials, const tile& run);

/// Sets every result to `special`.
void fill(double special, const tile& run);

}  // namespace distscan::kernels
