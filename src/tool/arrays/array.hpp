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
  /// The path of an HDF5 dataset.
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

class array_reader {
 public:
  virtual ~array_reader() = default;

  /// Stores the elements of `part` contiguously, as `layout.type`.
  virtual void read(const box& part, char* values) = 0;

  array_layout layout;
  /// What the elements stand for. Its functions last as long as this reader.
  array_description description;
  /// If not empty, the elements are best read in whole chunks of this shape.
  extents chunk;
};

/// Every array format that the tool writes is a header, then the elements in storage order.
struct array_writer {
  const file& target;
  std::uint64_t header_size;
  array_layout layout;

  void write(const box& part, const char* values) const {
    const std::size_t size = size_of(layout.type);
    for_each_run(layout.shape, part, [&](std::uint64_t to, std::size_t from, std::size_t count) {
      target.write(header_size + to * size, values + from * size, count * size);
    });
  }
};

}  // namespace distscan::tool
