// Reading one column from a range of a table's bytes.
#pragma once

#include <deque>
#include <limits>

#include "distscan/dtype.hpp"
#include "formats/cells.hpp"
#include "formats/table_layout.hpp"
#include "formats/text_window.hpp"

namespace distscan::tool {

constexpr std::uint64_t nowhere = std::numeric_limits<std::uint64_t>::max();

/// How a column's numbers are written. What the user has not fixed may widen: from integers to
/// floats, and from decimal points to decimal commas.
struct notation {
  dtype type = dtype::int64;
  char decimal_mark = '.';
  bool type_is_fixed = false;
  bool mark_is_fixed = false;

  /// Integers are delivered in 64 bits.
  dtype delivered() const {
    return is_integer(type) && type != dtype::uint64 ? dtype::int64 : type;
  }
};

/// What the other ranks need to know of a block. Places are offsets in the file.
struct findings {
  enum class ending : std::uint8_t { complete, needs_floats, needs_commas, bad_row, unreadable };

  std::uint64_t start = 0;
  /// The start of the next row or, unless `complete`, of the one that stopped the parser.
  std::uint64_t end = 0;
  ending outcome = ending::unreadable;
  std::uint64_t values = 0, gaps = 0;
  /// The first integer that does not fit, and the first number like 1,234.
  std::uint64_t too_large = nowhere, doubtful = nowhere;
  /// Whether some number shows that the mark is a decimal mark.
  bool mark_is_proven = false;
  /// Whether, until then, some short number has no mark.
  bool has_whole_numbers = false;
};

struct table_block : findings {
  std::string_view text;
  /// Storage for `values` numbers of the delivered type, one for each row that is not a gap.
  std::vector<std::uint64_t> numbers;
  /// With each number, its row's key, if there is a key column.
  std::vector<std::string_view> keys;
  /// The rows that are gaps.
  std::vector<std::uint32_t> gap_rows;
  /// Where in `text` each row's last cell ends, unless the table is a list.
  std::vector<std::uint32_t> row_ends;
  /// What is wrong with a `bad_row`.
  std::string complaint;
};

class table_parser {
 public:
  table_parser(const file& source, const table_layout& layout) : source_(source), layout_(layout) {}

  /// Parses the rows that start from `start` and before `limit`, up to `most` values. Unless
  /// `at_row`, it guesses where the first of them is, and may be misled by a quoted line break.
  void parse(const notation& written, std::uint64_t start, bool at_row, std::uint64_t limit,
             std::uint64_t most = nowhere);

  table_block block;

 private:
  template <class T>
  class row_reader;

  const file& source_;
  const table_layout& layout_;
  text_window window_;
  std::deque<std::string> unescaped_keys_;
  /// How far the window reaches past the limit.
  std::uint64_t overhang_ = 0;
};

}  // namespace distscan::tool
