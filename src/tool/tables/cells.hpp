// Cutting text into rows and cells. Pointers must be into a `text_window`, whose padding stops the
// loops.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "numbers/digits.hpp"

namespace distscan::tool {

/// The delimiter that stands for any run of spaces and tabs.
constexpr char blanks = ' ';
/// The delimiter of a lone column. It is ASCII's unit separator, which text does not have.
constexpr char no_delimiter = '\x1f';

constexpr bool is_line_end(char c) { return c == '\n' || c == '\r'; }
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// The first delimiter or line end.
inline const char* find_stop(const char* at, char delimiter) {
  // Flags the bytes below `bound`. The lowest flag is exact, and no other is used.
  const auto below = [](std::uint64_t word, char bound) {
    return (word - in_each_byte(bound)) & ~word & in_each_byte('\x80');
  };
  for (;;) {
    const std::uint64_t word = load_word(at);
    const std::uint64_t flags = below(word ^ in_each_byte(delimiter), 1) | below(word, '\r' + 1);
    at += std::countr_zero(flags) / 8;
    if (flags == 0) continue;
    if (*at == delimiter || is_line_end(*at) || (*at == '\t' && delimiter == blanks)) return at;
    ++at;
  }
}

inline const char* find_line_end(const char* at) { return find_stop(at, '\n'); }

constexpr bool is_padding(char c, char delimiter) {
  return c == ' ' || (c == '\t' && delimiter != '\t');
}

inline const char* skip_padding(const char* at, char delimiter) {
  while (is_padding(*at, delimiter)) ++at;
  return at;
}

/// A spreadsheet's error values start like comments, but are cells. In any language they are
/// `#N/A` or the like, or capitals that end in ! or ?, as do `#DIV/0!` and `#WERT!`.
inline bool starts_comment(const char* at) {
  if (*at != '#') return false;
  const auto is_in_name = [](unsigned char c) {  // Latin and Cyrillic
    return (c >= 'A' && c <= 'Z') || c == '/' || c == '0' || (c >= 0x80 && c <= 0xd0);
  };
  const char* end = at + 1;
  while (is_in_name(*end)) ++end;
  const std::string_view name(at + 1, end);
  const bool is_error = name.starts_with("N/") || name == "NV" || name == "Н/Д" ||
                        (name.size() > 2 && (*end == '!' || *end == '?'));
  return !is_error;
}

/// Whether a row has nothing but delimiters and padding.
inline bool is_blank(std::string_view row, char delimiter) {
  return std::ranges::all_of(row, [&](char c) { return c == delimiter || c == ' ' || c == '\t'; });
}

struct cell {
  /// Without padding or enclosing quotes.
  std::string_view text;
  /// Whether `text` has doubled quotes that stand for single ones.
  bool escaped = false;

  /// Names and numbers, unlike keys, lose the spaces inside their quotes too.
  cell trimmed() const {
    const std::size_t first = text.find_first_not_of(' ');
    if (first == std::string_view::npos) return {};
    return {text.substr(first, text.find_last_not_of(' ') + 1 - first), escaped};
  }

  std::string unescaped() const {
    std::string unquoted;
    for (std::size_t at = 0; at < text.size(); at += escaped && text[at] == '"' ? 2 : 1) {
      unquoted += text[at];
    }
    return unquoted;
  }
};

/// Walks along one row of a `text_window`.
class row_cursor {
 public:
  row_cursor(const char* row, const char* window_end, char delimiter, bool comments)
      : at(row), window_end_(window_end), delimiter_(delimiter), comments_(comments) {}

  /// A row has at least one cell. Call this again while `more`.
  cell next() {
    const char* start = skip_padding(at, delimiter_);
    cell found;
    if (*start != '"' || !read_quoted(start, found)) {
      cell_end = find_stop(start, delimiter_);
      const char* last = cell_end;
      while (last > start && is_padding(last[-1], delimiter_)) --last;
      found.text = {start, last};
    }
    end_cell();
    return found;
  }

  /// Passes over the next cell if it ends at `end`, for a caller that has read it.
  bool skip_to(const char* end) {
    if (*end != delimiter_ && !is_line_end(*end)) return false;
    cell_end = end;
    end_cell();
    return true;
  }

  /// The next cell if there is `more`, or else the row's line end.
  const char* at;
  const char* cell_end = nullptr;
  bool more = true;
  /// A quote is never closed, or takes in a line break and closes in the middle of a cell.
  bool broken = false;

 private:
  void end_cell() {
    if (delimiter_ == blanks) {
      at = skip_padding(cell_end, blanks);
      if (comments_ && starts_comment(at)) at = find_line_end(at);
      more = !is_line_end(*at);
    } else {
      more = *cell_end == delimiter_;
      at = cell_end + (more ? 1 : 0);
    }
  }

  /// Returns false for a cell that only starts with a quote, such as `"Big" Joe`.
  bool read_quoted(const char* start, cell& found) {
    const char* close = std::find(start + 1, window_end_, '"');
    for (; close != window_end_ && close[1] == '"';
         close = std::find(close + 2, window_end_, '"')) {
      found.escaped = true;
    }
    found.text = {start + 1, close};
    cell_end = close == window_end_ ? close : find_stop(close + 1, delimiter_);
    if (close != window_end_ && skip_padding(close + 1, delimiter_) >= cell_end) return true;
    found.escaped = false;
    broken = broken || close == window_end_ || std::ranges::any_of(found.text, is_line_end);
    return broken;
  }

  const char* window_end_;
  char delimiter_;
  bool comments_;
};

}  // namespace distscan::tool
