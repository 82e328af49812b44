// An array whose type and layout are known only at run time.
#pragma once

#include <cstddef>
#include <cstring>

#include "distscan/dtype.hpp"

namespace distscan {

/// Either memory, or a range with a function that copies numbers out of it or into it, or absent.
struct elements {
  dtype type = dtype::boolean;
  /// Whether each is to be read as true or false. This needs `data`.
  bool are_truths = false;
  /// For objects, which have no `type`: the bytes from one to the next, or 0 if that is not known.
  std::uint32_t stride = 0;
  void* data = nullptr;
  std::size_t count = 0;
  void* cursor = nullptr;
  void (*copy)(void* cursor, std::size_t first, std::size_t count, void* buffer,
               bool writes) = nullptr;

  static elements at(const void* data, dtype type, std::size_t count = 1) {
    return {.type = type, .data = const_cast<void*>(data), .count = count};
  }

  /// Whether there is memory or a range behind this.
  explicit operator bool() const { return data != nullptr || cursor != nullptr; }

  std::byte* element(std::size_t index) const {
    return static_cast<std::byte*>(data) + index * size_of(type);
  }

  /// Returns the numbers where they lie, or else copied to `buffer`.
  const std::byte* read(std::size_t first, std::size_t length, void* buffer) const {
    if (data != nullptr) return element(first);
    copy(cursor, first, length, buffer, false);
    return static_cast<const std::byte*>(buffer);
  }

  void write(std::size_t first, std::size_t length, void* buffer) const {
    if (data == nullptr) return copy(cursor, first, length, buffer, true);
    std::memcpy(element(first), buffer, length * size_of(type));
  }
};

}  // namespace distscan
