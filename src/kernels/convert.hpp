// Conversion between element types.
#pragma once

#include "kernels/tile.hpp"

namespace distscan::kernels {

/// Converts `run.in` into `run.out`, which are apart. Integers wrap and floats round. Returns the
/// position of the first integer that changed or float that may have, or `run.count`.
std::size_t convert(const tile& run);

/// Writes each long double of `in` as a double and its residue. Returns whether nothing is lost.
bool split_long_doubles(const void* in, std::size_t count, double* high, residue* low);

/// Copies `run.in` to `run.out`, of one type, with 0 in place of what `skipped` marks. It first
/// marks NaN (if `skip_nan`) and `*missing` (if not null) there too.
void blank_skipped(const tile& run, bool skip_nan, const void* missing, std::uint8_t* skipped);

/// Writes the value of `type` that leaves the other operand of `op` as it is.
void write_identity(operation op, dtype type, void* out);

}  // namespace distscan::kernels
