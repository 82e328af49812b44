// The tile driver: it turns a block of any type, layout and direction into tiles for the kernels.
#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "distscan/detail/numeric.hpp"
#include "kernels/tile.hpp"

namespace distscan::detail {

using kernels::tile;

/// Which accumulator serves an operator and an output type.
enum class method : std::uint8_t { plain, checked, exact, exact_complex };

constexpr method method_of(operation op, dtype output) {
  if (is_integer(output)) {
    return op == operation::plus || op == operation::multiplies ? method::checked : method::plain;
  }
  if (op != operation::plus || output == dtype::long_double ||
      output == dtype::complex_long_double) {
    return method::plain;
  }
  return is_complex(output) ? method::exact_complex : method::exact;
}

/// Whether results depend on how the elements are grouped.
constexpr bool is_regrouped(operation op, dtype output) {
  return method_of(op, output) == method::plain && !is_integer(output) && op < operation::minimum;
}

/// The type that kernels write for `output`. Narrow integers are worked on in 32 bits.
constexpr dtype stored_type(dtype output) {
  return size_of(output) < 4 ? integer_type(is_signed_integer(output), 4) : output;
}

/// An integer type holds every magnitude below 2 to this power.
constexpr std::size_t value_bits(dtype type) {
  return type == dtype::boolean ? 1 : 8 * size_of(type) - (is_signed_integer(type) ? 1 : 0);
}

/// Writes the identity of `op` on `output` as a value of `type`.
void write_identity(operation op, dtype output, dtype type, void* value);

/// The failure of an element, or with no index of `init` or the total, to fit the output.
fault misfit(errc code, operation op, dtype output, std::int64_t index = -1, int rank = -1);

/// Repeats the first `filled` elements through all of `cells`.
template <class T>
void repeat(std::span<T> cells, std::size_t filled) {
  for (; filled < cells.size(); filled *= 2) {
    std::copy_n(cells.begin(), std::min(filled, cells.size() - filled), cells.begin() + filled);
  }
}

/// The type that kernels read. A sum that `may_widen` takes 32-bit input as it is.
constexpr dtype loaded_type(operation op, dtype input, dtype output, bool may_widen) {
  switch (method_of(op, output)) {
    case method::exact: return input == dtype::float32 ? input : dtype::float64;
    case method::exact_complex: return input == dtype::complex64 ? input : dtype::complex128;
    default: break;
  }
  const bool widens = (input == dtype::float32 && output == dtype::float64) ||
                      (input == dtype::int32 && output == dtype::int64) ||
                      (input == dtype::uint32 && is_integer(output) && size_of(output) == 8);
  return widens && may_widen && op <= operation::fast_plus ? input : stored_type(output);
}

/// Whether kernels can read `range` as it is.
inline bool is_ready(const sequence& range, operation op, dtype output, bool may_widen) {
  return range.data != nullptr && stored_type(output) == output &&
         loaded_type(op, range.type, output, may_widen) == range.type;
}

/// Positions count in the order of the scan. A tile points into the caller's memory where it can,
/// and otherwise into this object, until the next call.
class tiler {
 public:
  explicit tiler(const numeric_block& block);

  /// The length of the tile that starts at `first`.
  std::size_t length_at(std::size_t first) const;

  /// The input alone, in either order. For step 1, where all built-in operators commute.
  tile read(std::size_t first) { return load(first, false); }

  /// The input in the order of the scan, with segment heads and room for the output.
  tile open(std::size_t first);

  /// Room for the output alone.
  tile blank(std::size_t first);

  /// Delivers the output of `open` or `blank`.
  void close(const tile& done, std::size_t first);

  /// The first input of the last tile that does not fit the output type, or the tile's length.
  std::size_t first_misfit() const { return misfit_; }

  bool is_streaming() const { return streaming_; }

 private:
  using buffer = std::array<std::byte, kernels::tile_bytes>;

  tile load(std::size_t first, bool in_order);
  void convert(tile& run);
  void split(const tile& source, tile& run);
  void find_lanes(tile& run, std::size_t index, bool reversed);
  void aim(tile& run, std::size_t first);
  std::size_t index_of(std::size_t first, std::size_t count) const;
  std::byte* spare(const std::byte* in_use);

  const numeric_block& block_;
  dtype loaded_;
  dtype stored_;
  bool streaming_;
  std::size_t length_;
  std::size_t misfit_ = 0;
  alignas(64) std::array<buffer, 2> inputs_;
  alignas(64) buffer output_;
  std::array<double, kernels::tile_bytes / sizeof(double)> residues_;
  std::array<std::uint32_t, kernels::largest_tile> lanes_;
  std::array<std::uint8_t, kernels::largest_tile> flags_;
};

}  // namespace distscan::detail
