// The caller's ranges as `elements`.
#pragma once

#include <exception>
#include <iterator>
#include <memory>
#include <ranges>

#include "distscan/elements.hpp"

namespace distscan::detail {

template <class Range>
struct element_type {
  static_assert(std::ranges::range<Range&>,
                "distscan: arrays must be ranges; for a pointer, write std::span(pointer, count)");
  using type = std::ranges::range_value_t<Range&>;
};

template <class Range>
using element_of = element_type<Range>::type;

/// Runs `work`, and keeps what it throws for all ranks to hear of.
template <class Work>
void keep_flaw(std::exception_ptr& flaw, Work work) {
  try {
    if (!flaw) work();
  } catch (...) {
    flaw = std::current_exception();
  }
}

/// Moves about in a range, in constant time per element when it has no random access.
template <class Range>
class cursor {
 public:
  using iterator = decltype(std::ranges::begin(std::declval<Range&>()));
  using element = element_of<Range>;
  static_assert(std::bidirectional_iterator<iterator>,
                "distscan: a range must be at least bidirectional, since a scan reads it twice");

  /// What the range throws while it is measured becomes `flaw`.
  cursor(Range& range, std::exception_ptr& flaw) {
    keep_flaw(flaw, [&] {
      here_ = std::ranges::begin(range);
      size_ = static_cast<std::size_t>(std::ranges::distance(range));
    });
  }
  cursor(const cursor&) = delete;

  iterator at(std::size_t index) {
    std::ranges::advance(here_, static_cast<std::ptrdiff_t>(index - position_));
    position_ = index;
    return here_;
  }

  // These describe the range. They refer to this cursor, and must be made before it moves.

  /// For an accumulator that reads the range through `at`.
  elements as_objects() {
    return {.stride = sizeof(element), .data = data(), .count = size_, .cursor = this};
  }

  template <number As = element, bool IsWritten = false>
  elements as_numbers() {
    if (data() != nullptr && std::is_same_v<As, element>)
      return elements::at(data(), dtype_of<As>, size_);
    const auto copy = [](void* self, std::size_t first, std::size_t count, void* buffer,
                         [[maybe_unused]] bool writes) {
      auto place = static_cast<cursor*>(self)->at(first);
      auto* numbers = static_cast<As*>(buffer);
      if constexpr (IsWritten) {
        for (std::size_t i = 0; writes && i < count; ++i, ++place) *place = numbers[i];
        if (writes) return;
      }
      for (std::size_t i = 0; i < count; ++i, ++place) numbers[i] = static_cast<As>(*place);
    };
    return {.type = dtype_of<As>, .count = size_, .cursor = this, .copy = copy};
  }

  /// As bytes that are zero or not.
  elements as_flags() {
    static_assert(std::is_constructible_v<bool, element>, "distscan: heads must convert to bool");
    if (data() != nullptr && std::is_integral_v<element> && sizeof(element) == 1)
      return elements::at(data(), dtype::uint8, size_);
    return as_numbers<bool>();
  }

 private:
  void* data() const {
    if constexpr (std::contiguous_iterator<iterator>) {
      if (size_ > 0) return const_cast<element*>(std::to_address(here_));
    }
    return nullptr;
  }

  iterator here_{};
  std::size_t position_ = 0;
  std::size_t size_ = 0;
};

}  // namespace distscan::detail
