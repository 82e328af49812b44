// Kernels whose carry is one element: wrapping and regrouped sums, extremes, bitwise operators.
#pragma once

#include "kernels/tile.hpp"

namespace distscan::kernels {

/// `carry`, `restart` and the arrays of `combine` have the tile's output type. The input has that
/// type too, except that a sum may widen 32 bits to 64 of the same kind.
struct plain_kernels {
  void (*reduce)(const tile& run, void* carry);
  void (*scan)(const tile& run, void* carry, const void* restart);
  /// `result[i] = earlier[i] op later[i]`. `result` may be either operand.
  void (*combine)(const void* earlier, const void* later, void* result, std::size_t count);
};

/// For 32-bit and 64-bit integers, float and double, with any operator but `multiplies`.
plain_kernels vector_kernels(operation op, dtype type);

/// For long double and complex numbers, which gain nothing from vectors.
plain_kernels scalar_kernels(operation op, dtype type);

struct integer_summary {
  std::uint64_t sum;  // wrapped to the output type's width
  int bits;           // no element's magnitude is above 2^bits
};

integer_summary summarize_integers(const tile& run);

/// The name of the instruction set in use.
const char* target_name();

}  // namespace distscan::kernels
