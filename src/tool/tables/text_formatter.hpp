// Turning blocks of results into the bytes of the output.
#pragma once

#include <memory>

#include "tables/table_parser.hpp"

namespace distscan::tool {

/// How results are held, and how they are to be printed.
struct number_style {
  dtype type = dtype::float64;
  char mark = '.';
  /// Exact decimals are int64, times 10^`scale`, and are printed with at least `places` decimals.
  std::optional<int> scale = std::nullopt;
  int places = 0;
  /// Whether the extremes of int64 stand for the infinities, as the identities of min and max do.
  bool has_infinities = false;
};

struct printed_column {
  number_style style;
  const char* values;
};

std::string to_text(const number_style& style, const void* value);

/// Everything above a table's rows, with one more name in its header for each scanned column.
std::string table_head(const file& source, const table_layout& layout, char delimiter,
                       std::string_view suffix);

/// The text that a call returns lasts until the next call.
class text_formatter {
 public:
  explicit text_formatter(char delimiter) : delimiter_(delimiter) {}

  /// Values that start at index `first` of an array that has `per_line` in each line. `states` may
  /// be empty. A gap is an empty cell, as in a table.
  std::string_view array(const printed_column& results, std::span<const cell_state> states,
                         std::size_t count, std::uint64_t first, std::uint64_t per_line);

  /// The text of `block`, with one more cell in each row for each column.
  std::string_view table(const table_block& block, std::span<const printed_column> results);

 private:
  char* room(std::size_t bytes);
  char* print_gap(char* out) const;

  char delimiter_;
  std::unique_ptr<char[]> bytes_;
  std::size_t capacity_ = 0;
};

}  // namespace distscan::tool
