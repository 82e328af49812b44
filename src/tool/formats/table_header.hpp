// Telling a table's header from its titles and its data.
#pragma once

#include "formats/table_sample.hpp"

namespace distscan::tool {

struct table_top {
  /// The index of the first row of data.
  std::size_t data_row = 0;
  /// Whether the row before that is the header.
  bool has_header = false;
  /// Whether the first row of data looks like a header made of numbers.
  bool is_doubtful = false;
};

/// The sample has at least one row.
table_top find_header(const table_sample& sample, const table_hints& hints);

}  // namespace distscan::tool
