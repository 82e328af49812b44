// Numbers as text, in both directions.
#pragma once

#include <fast_float/fast_float.h>
#include <fmt/compile.h>

#include <charconv>
#include <cmath>
#include <optional>
#include <utility>

#include "distscan/dtype.hpp"
#include "formats/cells.hpp"

namespace distscan::tool {

enum class reading : std::uint8_t { number, too_large, other };

/// A cell that says it has no value.
inline bool is_gap(std::string_view text) {
  constexpr std::array gaps{"", "NA", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null", "None"};
  return std::ranges::find(gaps, text) != gaps.end();
}

inline std::string_view without_plus(std::string_view text) {
  return text.size() > 1 && text[0] == '+' && text[1] != '-' ? text.substr(1) : text;
}

template <std::integral T>
reading read_number(std::string_view text, T& value, char /*decimal_mark*/ = '.') {
  text = without_plus(text);
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (stop != end || text.empty()) return reading::other;
  return error == std::errc() ? reading::number : reading::too_large;
}

template <std::floating_point T>
reading read_number(std::string_view text, T& value, char decimal_mark = '.') {
  text = without_plus(text);
  const char* end = text.data() + text.size();
  const fast_float::parse_options options(fast_float::chars_format::general, decimal_mark);
  const char* stop = fast_float::from_chars_advanced(text.data(), end, value, options).ptr;
  if (stop == text.data() || text.back() == ',') return reading::other;
  if (stop == end)
    return std::isinf(value) && is_digit(text.back()) ? reading::too_large : reading::number;
  if (*stop != 'D' && *stop != 'd') return reading::other;
  std::string respelled(text);  // Fortran's exponent
  respelled[stop - text.data()] = 'e';
  return read_number(respelled, value, decimal_mark);
}

/// Reads the usual kinds of number at `at` in a `text_window`. Returns their end, or else null.
template <class T>
const char* read_plain_number(const char* at, const char* window_end, T& value, char decimal_mark) {
  const bool negative = std::is_signed_v<T> && *at == '-';
  const char* digits = at + (negative ? 1 : 0);
  std::uint64_t whole = 0;
  int count = read_digits(digits, whole);
  if (count == 0) return nullptr;
  if constexpr (std::integral<T>) {
    if (count == 8) count += read_digits(digits + count, whole);
    value = static_cast<T>(negative ? -whole : whole);
    return digits + count;
  } else {
    const fast_float::parse_options options(fast_float::chars_format::general, decimal_mark);
    const char* end = fast_float::from_chars_advanced(at, window_end, value, options).ptr;
    return std::isinf(value) || end[-1] == ',' ? nullptr : end;
  }
}

/// The decimal mark under which `text` is a number, if any. A whole number has a point.
inline std::optional<char> decimal_mark_of(std::string_view text) {
  for (const char mark : {'.', ','}) {
    if (double value = 0; read_number(text, value, mark) != reading::other) return mark;
  }
  return std::nullopt;
}

/// Whether the mark in a number, as in 1,234, could be there to group thousands.
inline bool may_group_thousands(std::string_view text, char mark) {
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  return text.size() >= 5 && text.size() <= 7 && text[0] != '0' && text[text.size() - 4] == mark &&
         std::all_of(text.end() - 3, text.end(), is_digit);
}

/// The room that `print_number` needs, with what it may store past its end.
template <number T>
constexpr std::size_t longest_number = complex_number<T> ? 96 : 48;  // Arm's long double takes 44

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
char* print_number(char* out, T value) {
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
