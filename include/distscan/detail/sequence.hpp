// A range of numbers whose type and layout are known only at run time.
#pragma once

#include <cstddef>
#include <iterator>

#include "distscan/detail/fault.hpp"
#include "distscan/dtype.hpp"

namespace distscan::detail {

template <class Range>
using element_of = std::iter_value_t<decltype(std::ranges::begin(std::declval<Range&>()))>;

/// Room for one number of any type.
struct alignas(long double) any_value : std::array<std::byte, 2 * sizeof(long double)> {};

/// Either memory, or functions that copy elements out of a range and into it.
struct sequence {
  using copier = void (*)(void* cursor, std::size_t first, std::size_t count, void* buffer);

  dtype type = dtype::boolean;
  void* data = nullptr;
  void* cursor = nullptr;
  copier copy_out = nullptr;
  copier copy_in = nullptr;

  static sequence at(const void* data, dtype type) { return {type, const_cast<void*>(data)}; }
  explicit operator bool() const { return data != nullptr || cursor != nullptr; }

  std::byte* element(std::size_t index) const {
    return static_cast<std::byte*>(data) + index * size_of(type);
  }

  /// The elements where they lie, or else copied to `buffer`.
  const std::byte* read(std::size_t first, std::size_t count, void* buffer) const {
    if (data != nullptr) return element(first);
    copy_out(cursor, first, count, buffer);
    return static_cast<const std::byte*>(buffer);
  }

  void write(std::size_t first, std::size_t count, void* buffer) const {
    if (data == nullptr) return copy_in(cursor, first, count, buffer);
    std::memcpy(element(first), buffer, count * size_of(type));
  }
};

/// Moves about in a range, in constant time per element when it has no random access.
template <class Range>
class cursor {
 public:
  using iterator = decltype(std::ranges::begin(std::declval<Range&>()));
  using element = element_of<Range>;
  static_assert(std::bidirectional_iterator<iterator>,
                "distscan: a range must be at least bidirectional, since a scan reads it twice");

  /// What the range throws while it is measured becomes `failure`.
  cursor(Range& range, outcome& failure) {
    attempt(failure, [&] {
      here_ = std::ranges::begin(range);
      size_ = static_cast<std::size_t>(std::ranges::distance(range));
    });
  }

  std::size_t size() const { return size_; }

  iterator at(std::size_t index) {
    std::ranges::advance(here_, static_cast<std::ptrdiff_t>(index - position_));
    position_ = index;
    return here_;
  }

  /// The range's memory, if it is contiguous. Valid before the cursor has moved.
  const void* data() const {
    if constexpr (std::contiguous_iterator<iterator>) {
      if (size_ > 0) return std::to_address(here_);
    }
    return nullptr;
  }

  /// The sequences refer to this cursor.
  template <number As = element>
  sequence source() {
    if (data() != nullptr && std::is_same_v<As, element>) return sequence::at(data(), dtype_of<As>);
    const auto read = [](void* self, std::size_t first, std::size_t count, void* buffer) {
      auto from = static_cast<cursor*>(self)->at(first);
      auto* to = static_cast<As*>(buffer);
      for (std::size_t i = 0; i < count; ++i, ++from) to[i] = static_cast<As>(*from);
    };
    return {dtype_of<As>, nullptr, this, read};
  }

  sequence sink() {
    sequence range = source();
    range.copy_in = [](void* self, std::size_t first, std::size_t count, void* buffer) {
      auto to = static_cast<cursor*>(self)->at(first);
      const auto* from = static_cast<const element*>(buffer);
      for (std::size_t i = 0; i < count; ++i, ++to) *to = from[i];
    };
    return range;
  }

  /// The elements as bytes that are zero or not.
  sequence flags() {
    static_assert(std::is_constructible_v<bool, element>, "distscan: heads must convert to bool");
    if (data() != nullptr && std::is_integral_v<element> && sizeof(element) == 1) {
      return sequence::at(data(), dtype::uint8);
    }
    return source<bool>();
  }

 private:
  iterator here_{};
  std::size_t position_ = 0;
  std::size_t size_ = 0;
};

}  // namespace distscan::detail
