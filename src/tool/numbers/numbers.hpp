// Numbers as programs write them, in both directions.
#pragma once

#include <fast_float/fast_float.h>
#include <fmt/compile.h>

#include <charconv>
#include <cmath>
#include <optional>
#include <utility>

#include "distscan/dtype.hpp"
#include "tables/cells.hpp"

namespace distscan::tool {

/// Reads all of `text`, which is a number. Returns whether T can hold it.
template <class T>
bool read_number(std::string_view text, T& value) {
  const char* end = text.data() + text.size();
  if constexpr (std::integral<T>) {
    const auto [stop, error] = std::from_chars(text.data(), end, value);
    return stop == end && error == std::errc();
  } else {
    fast_float::from_chars(text.data(), end, value);
    return !std::isinf(value) || (!is_digit(text.back()) && text.back() != '.');
  }
}

/// Reads up to 16 digits at `at` in a `text_window`, and returns how many.
inline int read_whole(const char* at, std::uint64_t& value) {
  const int count = read_digits(at, value);
  return count == 8 ? count + read_digits(at + 8, value) : count;
}

// These three read the usual kinds of number at `at` in a `text_window`. They return the end of
// what they have read, or else null.

inline const char* read_plain_integer(const char* at, std::int64_t& value) {
  const bool negative = *at == '-';
  const char* digits = at + (negative ? 1 : 0);
  std::uint64_t size = 0;
  const int count = read_whole(digits, size);
  value = static_cast<std::int64_t>(negative ? -size : size);
  return count > 0 ? digits + count : nullptr;
}

/// `value` is the number times 10^`scale`, and `places` its count of decimals.
inline const char* read_plain_decimal(const char* at, char mark, int scale, std::int64_t& value,
                                      int& places) {
  const bool negative = *at == '-';
  const char* end = at + (negative ? 1 : 0);
  // A number that lies within one word, as most prices do, is converted in one go.
  const std::uint64_t word = load_word(end), stops = mark_non_digits(word);
  const std::uint64_t later_stops = stops & (stops - 1);
  if (const int point = std::countr_zero(stops) / 8;
      later_stops != 0 && point > 0 && end[point] == mark && scale <= 11) {
    const int length = std::countr_zero(later_stops) / 8;
    places = length - point - 1;
    if (places > 0 && places <= scale) [[likely]] {
      const std::uint64_t before_point = (std::uint64_t{1} << 8 * point) - 1;
      const std::uint64_t digits = (word & before_point) | (word >> 8 & ~before_point);
      const std::uint64_t size =
          value_of_digits(digits, length - 1) * powers_of_ten[scale - places];
      value = static_cast<std::int64_t>(negative ? -size : size);
      return end + length;
    }
  }
  std::uint64_t whole = 0, fraction = 0;
  const int count = read_whole(end, whole);
  if (count == 0 || count + scale > 18) return nullptr;
  end += count;
  places = *end == mark ? read_whole(end + 1, fraction) : 0;
  if (places > scale) [[unlikely]] {
    if (fraction % powers_of_ten[places - scale] != 0) return nullptr;
    fraction /= powers_of_ten[places - scale];
  } else {
    fraction *= powers_of_ten[scale - places];
  }
  const std::uint64_t size = whole * powers_of_ten[scale] + fraction;
  value = static_cast<std::int64_t>(negative ? -size : size);
  return places > 0 ? end + 1 + places : end;
}

template <std::floating_point T>
const char* read_plain_float(const char* at, const char* window_end, char mark, T& value) {
  if (!is_digit(at[*at == '-' ? 1 : 0])) return nullptr;
  const fast_float::parse_options options(fast_float::chars_format::general, mark);
  const char* end = fast_float::from_chars_advanced(at, window_end, value, options).ptr;
  return std::isinf(value) || end[-1] == ',' ? nullptr : end;
}

/// The most decimals that an exact column may have.
constexpr int most_places = 30;

/// Prints `value` / 10^`scale` with at least `places` decimals, and no other zeros at its end.
[[gnu::always_inline]] inline char* print_decimal(char* out, std::int64_t value, int scale,
                                                  int places) {
  const auto bits = static_cast<std::uint64_t>(value);
  const std::uint64_t size = value < 0 ? -bits : bits;
  *out = '-';
  out += value < 0 ? 1 : 0;
  // Up to four places need no branch on the digits, and cents no division. The length is found
  // first, since the next number waits for it.
  const auto print_short = [&] [[gnu::always_inline]] (auto unit) {
    const int count = std::max(count_digits(size) - scale, 1);
    const std::uint32_t text = four_digits[size % unit] >> (32 - 8 * scale);
    const int shown = places == scale ? scale : (std::bit_width(text & 0x0f0f0f0fU) + 7) / 8;
    print_digits(out, size / unit, count);
    const std::uint64_t fraction = std::uint64_t{text} << 8 | '.';
    std::memcpy(out + count, &fraction, sizeof fraction);
    return out + count + shown + (shown > 0 ? 1 : 0);
  };
  if (places == scale || places == 0) {
    if (scale == 2) return print_short(std::integral_constant<unsigned, 100>());
    if (scale > 0 && scale <= 4) return print_short(powers_of_ten[scale]);
  }
  const std::uint64_t unit = powers_of_ten[std::min(scale, 19)];
  const std::uint64_t whole = size / unit;
  char* const point = print_digits(out, whole, count_digits(whole));
  *point = '.';
  out = point + 1;
  if (scale > 19) out = std::fill_n(out, scale - 19, '0');
  if (scale > 0) out = print_digits(out, size - whole * unit, std::min(scale, 19));
  if (places > scale) return std::fill_n(out, places - scale, '0');
  while (out > point + 1 + places && out[-1] == '0') --out;
  return out == point + 1 ? point : out;
}

/// The nearest double to `value` / 10^`scale`.
inline double decimal_to_double(std::int64_t value, int scale) {
  // One division rounds once if both of its operands are exact.
  if (scale <= 19 && value >= -(1LL << 53) && value <= 1LL << 53) {
    return static_cast<double>(value) / static_cast<double>(powers_of_ten[scale]);
  }
  std::array<char, 64> text{};
  double nearest = 0;
  fast_float::from_chars(text.data(), print_decimal(text.data(), value, scale, 0), nearest);
  return nearest;
}

/// The room that `print_number` or `print_decimal` needs, with what it may store past its end.
/// Arm's long double takes 44 characters.
template <number T>
constexpr std::size_t longest_number = complex_number<T> ? 96 : 64;

/// The shortest form of a float from 1 up to 2^digits, where most running sums lie, in a third of
/// the time of the general method. Returns the end.
///
/// The fraction is f / 2^e, and what lies within 2^-e / 2 of it reads back; that interval holds no
/// integer, and its ends need e + 1 places. With 10^k <= 2^e < 10^(k+1), it holds at most one
/// number of k places, which every shorter form equals, and always the nearest of k + 1 places.
template <class T>
char* print_fixed(char* out, T value) {
  constexpr int stored_bits = std::numeric_limits<T>::digits - 1;
  constexpr int bias = std::numeric_limits<T>::max_exponent - 1;
  const std::uint64_t bits =
      std::bit_cast<std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>(value);
  const int e = stored_bits + bias - static_cast<int>(bits >> stored_bits);
  const std::uint64_t one = std::uint64_t{1} << e, f = bits & (one - 1);
  const std::uint64_t whole = static_cast<std::int64_t>(value);
  out = print_digits(out, whole, count_digits(whole));
  if (f == 0) return out;

  const int k = e * 1233 >> 12;
  const __uint128_t scaled = __uint128_t{f} * powers_of_ten[k];
  const auto below = static_cast<std::uint64_t>(scaled >> e);
  const std::uint64_t rest = static_cast<std::uint64_t>(scaled) & (one - 1);
  const std::uint64_t next_digit =
      (10 * rest + one / 2 - 1 + (10 * rest >> e & 1)) >> e;  // ties to even
  const int down = 2 * rest < powers_of_ten[k], up = 2 * (one - rest) < powers_of_ten[k];
  const int shorter = down + up;  // 0 or 1, and too random to branch on
  *out++ = '.';
  out = print_digits(out, 10 * (below + up) + (1 - shorter) * next_digit, k + 1) - shorter;
  while (out[-1] == '0') --out;
  return out;
}

/// Floats take the shortest form that reads back. Returns the end.
template <number T>
inline char* print_number(char* out, T value) {
  if constexpr (complex_number<T>) {
    out = print_number(out, value.real());
    if (!std::signbit(value.imag()) || std::isnan(value.imag())) *out++ = '+';
    out = print_number(out, value.imag());
    *out++ = 'j';
    return out;
  } else if constexpr (std::floating_point<T>) {
    if constexpr (sizeof(T) <= sizeof(double)) {
      *out = '-';
      if (const T size = std::abs(value); size >= 1 && size < 2 / std::numeric_limits<T>::epsilon())
        return print_fixed(out + (value < 0 ? 1 : 0), size);
    }
    return fmt::format_to(out, FMT_COMPILE("{}"), std::isnan(value) ? std::abs(value) : value);
  } else {
    const bool negative = std::cmp_less(+value, 0);
    const auto bits = static_cast<std::uint64_t>(value);
    const std::uint64_t size = negative ? -bits : bits;
    *out = '-';
    return print_digits(out + (negative ? 1 : 0), size, count_digits(size));
  }
}

}  // namespace distscan::tool
