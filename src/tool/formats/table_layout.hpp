// Working out from the start of a text file what kind of table it is.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "file.hpp"

namespace distscan::tool {

constexpr std::size_t longest_row = 16 << 20;
constexpr std::size_t most_columns = 1'000'000;

/// What the user says about a table.
struct table_hints {
  /// As given to --column and --by.
  std::optional<std::string> column, key;
  std::optional<char> delimiter, decimal_mark;
  std::optional<bool> header, comments, last_row_is_total;
};

struct table_layout {
  char delimiter = ',';
  bool comments = true;
  /// Whether a row that starts with # may be data rather than a comment.
  bool hash_may_be_data = false;
  /// Whether the commas in a lone column may be delimiters rather than decimal marks.
  bool commas_may_delimit = false;

  std::size_t columns = 1;
  /// The column to scan and that of --by, from 0.
  std::size_t column = 0;
  std::optional<std::size_t> key;
  /// A list is one row or one column, with no header. In the first kind, each cell is a "row".
  bool is_list = true;
  bool is_one_row = false;

  /// The bytes that hold the rows of data.
  std::uint64_t body_start = 0, body_end = 0;
  /// Where the header's last cell ends, and its cells, if there is a header.
  std::uint64_t header_end = 0;
  std::vector<std::string> names;
};

table_layout detect_layout(const file& source, const table_hints& hints);

}  // namespace distscan::tool
