// The unit of work for a kernel: a short, contiguous run of elements.
#pragma once

#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "distscan/dtype.hpp"

namespace distscan::kernels {

/// Small enough for the input and the output to stay in the first-level cache.
inline constexpr std::size_t tile_bytes = 16384;
/// In elements, of a tile that is buffered or summed exactly. The error bounds rely on this.
inline constexpr std::size_t largest_tile = 4096;

/// Below this many elements, setting up a vector kernel costs more than it saves.
inline constexpr std::size_t shortest_vector_run = 24;

/// What an exact sum needs to know about a tile of floats.
struct magnitudes {
  double mass = 0;   // at least the sum of the magnitudes, so not finite if an input is not
  double grain = 0;  // a power of two that every input is a multiple of; 0 if not yet known
};

/// What step 1 has learnt about a tile of floats, so that step 3 need not.
struct tile_note {
  magnitudes size;
  std::array<double, 8> total{NAN};  // these add up to the tile's sum, unless the first is NaN
};

/// What a long double loses in becoming a double: one more double on x86, and two on Arm.
using residue = std::array<double, std::max((LDBL_MANT_DIG - 1) / DBL_MANT_DIG, 1)>;

/// `in` and `out` are the same or apart. A position counts in the order of the scan, and an index
/// in the order of memory. `restarts` goes by position, and the other arrays by index.
struct tile {
  const std::byte* in = nullptr;
  std::byte* out = nullptr;
  std::size_t count = 0;
  dtype in_type = dtype::float64;
  dtype out_type = dtype::float64;
  bool exclusive = false;
  bool backward = false;                   // the scan starts at the last element
  bool streaming = false;                  // the output is too large to be worth caching
  const std::uint8_t* restarts = nullptr;  // nonzero where a segment starts, if any does
  const std::uint32_t* columns = nullptr;  // which carry each element belongs to, if several
  const residue* residues = nullptr;       // what each input lost in becoming a double, if any did
  tile_note* note = nullptr;               // kept from step 1 to step 3, if there is room
  std::uintptr_t ahead = tile_bytes;       // from `in` to the memory to prefetch, modulo 2^64

  /// The lowest index of `length` positions from `first`.
  std::size_t index_of(std::size_t first, std::size_t length = 1) const {
    return backward ? count - first - length : first;
  }

  tile slice(std::size_t first, std::size_t length) const {
    const std::size_t index = index_of(first, length);
    tile part = *this;
    part.count = length;
    part.note = nullptr;
    part.in += index * size_of(in_type);
    if (out != nullptr) part.out += index * size_of(out_type);
    if (restarts != nullptr) part.restarts += first;
    if (columns != nullptr) part.columns += index;
    if (residues != nullptr) part.residues += index * (is_complex(in_type) ? 2 : 1);
    return part;
  }
};

/// The type of the parts of a complex float or double. Any other type stays as it is.
constexpr dtype part_type(dtype type) {
  return type == dtype::complex64    ? dtype::float32
         : type == dtype::complex128 ? dtype::float64
                                     : type;
}

inline std::uintptr_t address(const void* pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer);
}

/// Element `index` of an array with any alignment.
template <class T>
T load(const void* array, std::size_t index = 0) {
  T value;
  std::memcpy(&value, static_cast<const std::byte*>(array) + index * sizeof(T), sizeof(T));
  return value;
}

template <class T>
void store(const T& value, void* array, std::size_t index = 0) {
  std::memcpy(static_cast<std::byte*>(array) + index * sizeof(T), &value, sizeof(T));
}

}  // namespace distscan::kernels
