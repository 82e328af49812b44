// The interface of the array formats: each reads and writes boxes, on any rank, in any order.
#pragma once

#include <bit>
#include <memory>
#include <optional>
#include <string>

#include "arrays/box.hpp"
#include "arrays/conventions.hpp"
#include "failure.hpp"
#include "files/file.hpp"

namespace distscan::tool {

static_assert(std::endian::native == std::endian::little, "the formats assume this byte order");

/// The first `dtype` that `is_wanted` accepts.
std::optional<dtype> find_type(auto is_wanted) {
  for (int index = 0; index <= static_cast<int>(dtype::complex_long_double); ++index) {
    if (const auto type = static_cast<dtype>(index); is_wanted(type)) return type;
  }
  return std::nullopt;
}

/// How a file holds values that are read as `type`.
struct stored_type {
  dtype type = dtype::float64;
  bool half = false;  // float16, read as float32
  bool big_endian = false;

  std::size_t size() const { return half ? 2 : size_of(type); }
};

struct array_layout {
  dtype type = dtype::float64;
  /// In storage order: under `fortran_order`, the reverse of what the user sees. Never empty.
  extents shape;
  bool fortran_order = false;
  /// The path of an HDF5 dataset or a NetCDF variable.
  std::string name = "data";
  /// The value that a format which can declare one is to declare for missing cells.
  std::optional<scalar> marker = std::nullopt;

  /// Turns a shape or an index from storage order into the user's.
  extents as_seen(const extents& stored) const { return fortran_order ? reversed(stored) : stored; }
};

/// Refuses a shape whose size in bytes could overflow, whatever the type and with one more row.
inline void check_shape(const extents& shape, std::string_view name) {
  double elements = 1;
  for (const std::uint64_t length : shape) elements *= std::max(static_cast<double>(length), 1.0);
  if (elements > 0x1p56) fail("{}: the shape is too large", name);
}

/// What a series compares of one of an array's coordinates.
struct coordinate {
  std::string name, units, calendar;
  bool orders_axis = false;
  double first = 0, last = 0;
  std::uint64_t hash = 0;  // of all values, as floats
};

class array_reader {
 public:
  virtual ~array_reader() = default;

  /// Stores the elements of `part` contiguously, as `layout.type`.
  virtual void read(const box& part, char* values) = 0;

  /// Those that do not vary along this dimension, and the one that gives it its order.
  virtual std::vector<coordinate> coordinates_for(std::size_t /*axis*/) { return {}; }

  array_layout layout;
  /// Empty if the format has no names for dimensions.
  std::vector<std::string> dimension_names;
  /// What the elements stand for. Its functions last as long as this reader.
  array_description description;
  /// If not empty, the elements are best read in whole chunks of this shape.
  extents chunk;
};

/// Elements that lie side by side in a file, up to the next stretch.
struct stretch {
  std::uint64_t first;   // in storage order
  std::uint64_t offset;  // in bytes

  void serialize(auto& archive, unsigned /*version*/) { archive & first & offset; }
};

/// Every array format that the tool writes has its elements in storage order, in one stretch or
/// more.
struct array_writer {
  const file& target;
  std::vector<stretch> stretches;
  array_layout layout;
  /// An integer that readers would take for a missing cell, though none is declared.
  std::optional<scalar> reserved = std::nullopt;

  void write(const box& part, const char* values) const;
};

}  // namespace distscan::tool
