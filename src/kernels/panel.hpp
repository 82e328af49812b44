// The unit of work for a kernel that scans columns side by side: some rows of some columns.
#pragma once

#include "kernels/tile.hpp"

namespace distscan::kernels {

/// The elements of a row lie side by side, and the rows come in the order of the scan. `in` and
/// `out` are the same or apart.
struct panel {
  const std::byte* in = nullptr;
  std::byte* out = nullptr;     // null if only the carries are to advance
  std::ptrdiff_t in_pitch = 0;  // bytes from one row to the next
  std::ptrdiff_t out_pitch = 0;
  std::size_t rows = 0;
  std::size_t width = 0;
  std::size_t first_column = 0;  // the index of its carry
  dtype in_type = dtype::float64;
  dtype out_type = dtype::float64;
  bool exclusive = false;
  bool prefetches = false;            // it is too large to be in the cache
  const residue* residues = nullptr;  // as in a tile, with `width` to a row

  const std::byte* in_row(std::size_t row) const {
    return in + static_cast<std::ptrdiff_t>(row) * in_pitch;
  }
  std::byte* out_row(std::size_t row) const {
    return out + static_cast<std::ptrdiff_t>(row) * out_pitch;
  }

  /// The same numbers, with two real columns for each complex one.
  panel as_reals() const {
    if (!is_complex(out_type)) return *this;
    panel parts = *this;
    parts.width *= 2;
    parts.first_column *= 2;
    parts.in_type = part_type(in_type);
    parts.out_type = part_type(out_type);
    return parts;
  }
};

/// Some rows of the columns that one vector holds.
struct band {
  static constexpr std::size_t most_rows = 32;

  const std::byte* in;  // where the panel's first column has this row
  std::byte* out;
  std::size_t column;  // of the first lane, modulo 2^64
  std::size_t row;
  std::size_t end_row;
  std::uint8_t lanes = 255;  // a bit for each that is in use

  std::ptrdiff_t offset() const { return static_cast<std::ptrdiff_t>(column); }

  void advance(const panel& part, std::size_t rows) {
    in += static_cast<std::ptrdiff_t>(rows) * part.in_pitch;
    out += static_cast<std::ptrdiff_t>(rows) * part.out_pitch;
    row += rows;
  }
};

/// An element of a panel. The least is the first in the order of the scan.
struct spot {
  std::size_t row = SIZE_MAX;
  std::size_t column = 0;

  explicit operator bool() const { return row != SIZE_MAX; }
  auto operator<=>(const spot&) const = default;
};

}  // namespace distscan::kernels
