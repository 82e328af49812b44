// Kernels that move elements without changing their values, and the fence for streaming stores.
#pragma once

#include "kernels/tile.hpp"

namespace distscan::kernels {

/// Copies the real and the imaginary parts of the complex `run.in` to two arrays.
void separate(const tile& run, std::byte* real, std::byte* imaginary);

/// Makes the complex `run.out` from two arrays.
void interleave(const std::byte* real, const std::byte* imaginary, const tile& run);

/// Copies bool or integers of 1 or 2 bytes to integers of 4 or 8 that can hold them.
void widen(const tile& run);

/// Makes streaming stores visible to other cores and devices.
void flush_streaming_stores();

}  // namespace distscan::kernels
