// Values as the bytes of a message. All ranks have the same data layout.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <stdexcept>
#include <type_traits>

#include "distscan/detail/needs_cxx20.hpp"

namespace distscan::detail {

/// A message being written. It keeps its memory from one use to the next.
class writer {
 public:
  /// Adds `count` bytes for the caller to fill.
  std::byte* extend(std::size_t count) {
    reserve(size_ + count);
    size_ += count;
    return data() + size_ - count;
  }

  void reserve(std::size_t needed) {
    if (needed > capacity_) [[unlikely]]
      grow(needed);
  }

  void append(const void* data, std::size_t count) {
    if (count > 0) std::memcpy(extend(count), data, count);
  }

  template <class T>
    requires std::is_trivially_copyable_v<T>
  void put(const T& value) {
    std::memcpy(extend(sizeof(T)), &value, sizeof(T));
  }

  /// Seven bits to a byte. Between cores, each cache line of a message costs as much as the first.
  void put_compact(std::uint64_t value) {
    for (; value >= 128; value >>= 7) put(static_cast<std::uint8_t>(value | 128));
    put(static_cast<std::uint8_t>(value));
  }

  void truncate(std::size_t size) { size_ = size; }
  std::byte* data() { return bytes_.get(); }
  std::size_t size() const { return size_; }
  std::size_t capacity() const { return capacity_; }

 private:
  // The new bytes are not touched, so room that is never used costs no memory.
  [[gnu::noinline]] void grow(std::size_t needed) {
    const std::size_t capacity = std::max(needed, 2 * capacity_);
    auto bytes = std::make_unique_for_overwrite<std::byte[]>(capacity);
    std::copy_n(data(), size_, bytes.get());
    bytes_ = std::move(bytes);
    capacity_ = capacity;
  }

  std::unique_ptr<std::byte[]> bytes_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

/// Reads what a `writer` wrote, in the same order. It throws rather than read past the end.
class reader {
 public:
  reader(const std::byte* data, std::size_t size) : next_(data), left_(size) {}

  std::size_t left() const { return left_; }

  const char* take(std::size_t count) {
    if (count > left_) [[unlikely]]
      reject();
    left_ -= count;
    next_ += count;
    return reinterpret_cast<const char*>(next_ - count);
  }

  [[noreturn, gnu::noinline]] static void reject() {
    throw std::length_error("a message is not one of this call's");
  }

  template <class T>
  T get() {
    std::array<std::byte, sizeof(T)> bytes;
    std::memcpy(bytes.data(), take(sizeof(T)), sizeof(T));
    return std::bit_cast<T>(bytes);
  }

  std::uint64_t get_compact() {
    std::uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const auto byte = get<std::uint8_t>();
      value |= std::uint64_t{byte & 127U} << shift;
      if (byte < 128) return value;
    }
    reject();
  }

 private:
  const std::byte* next_;
  std::size_t left_;
};

/// How a user's type travels. serialization.hpp adds the types that are more than their bytes.
template <class T>
struct codec {
  static_assert(std::is_trivially_copyable_v<T>,
                "distscan: this type needs serialization; include <distscan/distscan.hpp> from a "
                "build with Boost.MPI");
  static std::uint32_t tag() { return 0; }  // for `object_arithmetic`
  static void pack(writer& message, const T& value) { message.put(value); }
  static T unpack(reader& message, const T& /*prototype*/) { return message.get<T>(); }
};

}  // namespace distscan::detail
