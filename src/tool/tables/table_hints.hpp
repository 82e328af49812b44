// What the command line says about a table.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <vector>

namespace distscan::tool {

struct table_hints {
  /// As given to --column and --by.
  std::vector<std::string> columns, keys;
  std::optional<char> delimiter, decimal_mark;
  std::optional<bool> header, comments, last_row_is_total, subtotals, units_row;
  bool has_row_names = false;

  /// The values of --missing that are text, and those that are numbers: bare, and as typed.
  std::vector<std::string> gap_words, skipped, skipped_as_typed;
  bool skips_nan = false;
  bool carries_over_gaps = false;
  /// Whether the output is an array that can show a gap only as NaN.
  bool gaps_need_nan = false;

  /// Whether a cell says that it has no value.
  bool is_gap(std::string_view text) const {
    constexpr auto usual = std::to_array<std::string_view>(
        {"", "NA", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null", "None"});
    return std::ranges::contains(usual, text) || std::ranges::contains(gap_words, text);
  }
};

}  // namespace distscan::tool
