// Working out from the start of a text file what kind of table it is.
#pragma once

#include "files/file.hpp"
#include "tables/table_hints.hpp"

namespace distscan::tool {

constexpr std::size_t longest_row = 16 << 20;
constexpr std::size_t most_columns = 1'000'000;

struct table_layout {
  table_hints hints;
  char delimiter = ',';
  bool comments = true;
  /// Whether some number in the first rows, in any column, needs a decimal comma.
  bool has_decimal_commas = false;

  std::size_t columns = 1;
  /// The columns to scan and those of --by, from 0.
  std::vector<std::size_t> scanned{0}, keys{};
  /// A list is one row or one column, with no header. In the first kind, each cell is a "row".
  bool is_list = true;
  bool is_one_row = false;

  /// The bytes that hold the rows of data, and where the first of those rows starts.
  std::uint64_t body_start = 0, body_end = 0, first_row = 0;
  /// Where the header's last cell ends, and its cells, if there is a header.
  std::uint64_t header_end = 0;
  std::vector<std::string> names{};
};

/// Fails, and names the option that settles it, if the file can be read in ways that give different
/// numbers.
table_layout detect_layout(const file& source, const table_hints& hints);

}  // namespace distscan::tool
