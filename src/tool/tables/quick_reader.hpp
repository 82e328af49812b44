// The fast path of a column: numbers as programs write them, which leave its notation as it is.
#pragma once

#include "numbers/notation.hpp"
#include "numbers/numbers.hpp"

namespace distscan::tool {

enum class fast_path : std::uint8_t { none, integer, decimal, float64, float32 };

struct quick_reader {
  /// Stores a number that starts at `at` in a `text_window`, and returns its end, or else null.
  /// `chosen` is `path`, which a caller's loop may hold constant.
  [[gnu::always_inline]] const char* read(fast_path chosen, const char* at, const char* window_end,
                                          std::size_t row) const {
    const char* end = nullptr;
    if (std::int64_t value = 0; chosen == fast_path::integer) {
      end = read_plain_integer(at, value);
      if (value < least || value > greatest) return nullptr;
      store(value, row);
    } else if (int found = 0; chosen == fast_path::decimal) {
      end = read_plain_decimal(at, mark, scale, value, found);
      if (places != notation::mixed && found != places) return nullptr;
      store(value, row);
    } else if (double wide = 0; chosen == fast_path::float64) {
      end = read_plain_float(at, window_end, mark, wide);
      store(wide, row);
    } else if (float single = 0; chosen == fast_path::float32) {
      end = read_plain_float(at, window_end, mark, single);
      store(single, row);
    }
    return end;
  }

  template <class T>
  void store(T value, std::size_t row) const {
    std::memcpy(reinterpret_cast<char*>(numbers) + row * sizeof(T), &value, sizeof(T));
  }

  std::uint64_t* numbers;
  char mark;
  int scale, places;
  fast_path path = fast_path::none;
  std::int64_t least = std::numeric_limits<std::int64_t>::min();
  std::int64_t greatest = std::numeric_limits<std::int64_t>::max();
};

}  // namespace distscan::tool
