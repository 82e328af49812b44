// Reading the chosen columns from a range of a table's bytes.
#pragma once

#include <deque>

#include "tables/column_reader.hpp"
#include "tables/text_window.hpp"

namespace distscan::tool {

enum class ending : std::uint8_t { complete, needs_widening, bad_row, unreadable };

/// What the other ranks need to know of a block. Places are offsets in the file.
struct findings {
  std::uint64_t start = 0;
  /// The start of the next row or, unless `complete`, of the one that stopped the parser.
  std::uint64_t end = 0;
  ending outcome = ending::unreadable;
  /// The gaps are those of all scanned columns.
  std::uint64_t rows = 0, gaps = 0, subtotals = 0;
  /// Which of the scanned columns `needs_widening`, and how.
  std::size_t column = 0;
  wider_notation wanted;
};

struct table_block : findings {
  std::string_view text;
  /// One for each scanned column.
  std::vector<column_cells> columns;
  /// Each row's key, if there is a key column.
  std::vector<std::string_view> keys;
  /// Where in `text` each row's last cell ends, unless the table is a list.
  std::vector<std::uint32_t> row_ends;
  /// What is wrong with a `bad_row`.
  std::string complaint;
};

class table_parser {
 public:
  table_parser(const file& source, const table_layout& layout);

  /// Parses the rows that start from `start` and before `limit`, up to `most` of them. Unless
  /// `at_row`, it guesses where the first of them is, and may be misled by a quoted line break.
  void parse(std::span<const notation> written, std::uint64_t start, bool at_row,
             std::uint64_t limit, std::uint64_t most = nowhere);

  table_block block;

 private:
  class row_reader;

  /// A column's place among the scanned ones and among the keys, or -1.
  struct role {
    std::int32_t scanned = -1, key = -1;
    bool may_be_label = false;  // of a row of totals
    bool may_be_sign = false;   // of the scanned column after it
  };

  const file& source_;
  const table_layout& layout_;
  std::vector<role> roles_;
  text_window window_;
  /// The keys that are not simply a cell's text. Each string is filled only up to its capacity.
  std::deque<std::string> built_keys_;
  /// How far the window reaches past the limit.
  std::uint64_t overhang_ = 0;
};

}  // namespace distscan::tool
