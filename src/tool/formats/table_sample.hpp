// The first rows of a text file, cut with the delimiter that suits them best.
#pragma once

#include "formats/cells.hpp"
#include "formats/table_layout.hpp"

namespace distscan::tool {

struct sampled_row {
  static constexpr char gap = '-', number = 'n', word = 'w';

  const char* start = nullptr;
  const char* end = nullptr;
  /// One of the three above for each cell.
  std::string kinds = {};
  bool after_blank = false;
  /// The # of a comment on the line above.
  const char* comment = nullptr;

  bool has(char kind) const { return kinds.find(kind) != std::string::npos; }
};

struct table_sample {
  char delimiter = ',';
  /// Neither blank nor comments.
  std::vector<sampled_row> rows = {};
  /// The commonest number of cells in a row of numbers.
  std::size_t columns = 1;
  /// The first row of that many cells that has a number, or else the last row.
  std::size_t first = 0;
};

/// Loads `head` with enough of the file, after any byte-order mark. The rows point into it.
table_sample sample_table(const file& source, const table_hints& hints, text_window& head);

}  // namespace distscan::tool
