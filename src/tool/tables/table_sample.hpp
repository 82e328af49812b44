// The first rows of a text file, cut with one delimiter.
#pragma once

#include <span>

#include "tables/cells.hpp"
#include "tables/table_layout.hpp"
#include "tables/text_window.hpp"

namespace distscan::tool {

struct sampled_row {
  static constexpr char gap = '-', number = 'n', with_unit = 'u', word = 'w';

  const char* start = nullptr;
  const char* end = nullptr;
  /// One of the four above for each cell.
  std::string kinds = {};
  bool after_blank = false;
  /// The # of a comment on the line above.
  const char* comment = nullptr;

  std::size_t count(char kind) const { return std::ranges::count(kinds, kind); }
  bool has_number() const { return count(number) + count(with_unit) > 0; }
};

struct table_sample {
  table_sample(const text_window& text, bool is_whole_file, char delimiter_used,
               const table_hints& hints);

  bool fits(const sampled_row& row) const { return row.kinds.size() == columns; }

  /// How many cells of a column are of one kind, from the row `from` down.
  std::size_t count(char kind, std::size_t column, std::size_t from) const;
  bool is_mostly_numbers(std::size_t column, std::size_t from) const;

  /// The cells of a row in `head`, or in another window.
  std::vector<std::string> cells(const char* row, const text_window* window = nullptr) const;

  const text_window* head;
  char delimiter;
  bool comments;
  /// Neither blank nor comments.
  std::vector<sampled_row> rows;
  /// The commonest number of cells in a row of numbers.
  std::size_t columns = 1;
  /// The first row of that many cells that has a number, or else the last row.
  std::size_t first_numeric = 0;
  bool has_decimal_commas = false;
};

/// The cells called `name`: exactly or, if there is none, but for letter case.
std::vector<std::size_t> matches(std::span<const std::string> cells, const std::string& name);

/// A positive integer, or 0 for any other text.
std::size_t counting_number(std::string_view text);

}  // namespace distscan::tool
