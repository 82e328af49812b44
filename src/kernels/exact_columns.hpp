// Exact sums and correctly rounded scans of columns of floats or doubles.
#pragma once

#include <span>

#include "kernels/bundle.hpp"

namespace distscan::kernels {

/// Advances `sums` over a panel.
void scan_exact_columns(const panel& part, bundle* sums);

/// Writes the sums, rounded, as the one row of a panel.
void round_columns(const panel& row, const bundle* sums);

/// Adds each of `terms` to the sum that has its index.
void add_bundles(std::span<const bundle> terms, std::span<bundle> sums);

}  // namespace distscan::kernels
