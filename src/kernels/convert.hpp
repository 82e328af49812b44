// Conversion between element types.
#pragma once

#include "kernels/tile.hpp"

namespace distscan::kernels {

/// Converts `run.in` into `run.out`, which are apart. Integers wrap and floats round. Returns the
/// position of the first integer that changed or float that may have, or `run.count`.
std::size_t convert(const tile& run);

/// Writes each long double of `in` as a double and its residue. Returns whether nothing is lost.
bool split_long_doubles(const void* in, std::size_t count, double* high, residue* low);

/// Writes the value of `type` that leaves the other operand of `op` as it is.
void write_identity(operation op, dtype type, void* out);

}  // namespace distscan::kernels
