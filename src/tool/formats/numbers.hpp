// Numbers as text, in both directions.
#pragma once

#include <fast_float/fast_float.h>
#include <fmt/compile.h>

#include <charconv>
#include <cmath>

#include "distscan/dtype.hpp"
#include "formats/cells.hpp"

namespace distscan::tool {

enum class reading : std::uint8_t { number, too_large, other };

/// A cell that says it has no value.
inline bool is_gap(std::string_view text) {
  constexpr std::array gaps{"", "NA", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null"};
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

/// The room that `print_number` needs.
template <number T>
constexpr std::size_t longest_number = complex_number<T> ? 64 : 32;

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
    return fmt::format_to(out, FMT_COMPILE("{}"), std::isnan(value) ? std::abs(value) : value);
  } else {
    return fmt::format_to(out, FMT_COMPILE("{}"), +value);
  }
}

}  // namespace distscan::tool
