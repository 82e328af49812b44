// Kernels that move, compare or blank elements, and the fence for streaming stores.
#pragma once

#include "kernels/tile.hpp"

namespace distscan::kernels {

/// Copies the real and the imaginary parts of the complex `run.in` to two arrays.
void separate(const tile& run, std::byte* real, std::byte* imaginary);

/// Makes the complex `run.out` from two arrays.
void interleave(const std::byte* real, const std::byte* imaginary, const tile& run);

/// Copies bool or integers of 1 or 2 bytes to integers of 4 or 8 that can hold them.
void widen(const tile& run);

/// Sets each byte of `run.out` to whether the next number of `run.in`, which has one more, differs.
void mark_changes(const tile& run);

/// Copies `run.in` to `run.out`, which are apart and of one type, with 0 in place of what `skipped`
/// marks. It first marks NaN (if `skip_nan`) and `*missing` (if not null) there too.
void blank_skipped(const tile& run, bool skip_nan, const void* missing, std::uint8_t* skipped);

/// Elements in rows and columns, with the bytes from each to the next.
struct lattice {
  std::byte* start;
  std::ptrdiff_t down;
  std::ptrdiff_t across;

  std::byte* at(std::size_t row, std::size_t column) const {
    return start + static_cast<std::ptrdiff_t>(row) * down +
           static_cast<std::ptrdiff_t>(column) * across;
  }
};

/// Copies elements of `size` bytes, which is a power of two, between places that are apart.
void copy_lattice(lattice from, lattice to, std::size_t rows, std::size_t columns,
                  std::size_t size);

/// Copies rows that lie end to end to places `pitch` bytes apart, with streaming stores.
void stream_rows(const std::byte* from, std::byte* to, std::ptrdiff_t pitch, std::size_t rows,
                 std::size_t bytes);

/// Makes streaming stores visible to other cores and devices.
void flush_streaming_stores();

}  // namespace distscan::kernels
