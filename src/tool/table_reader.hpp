// All ranks reading a table together, a round of blocks at a time.
#pragma once

#include "formats/table_parser.hpp"
#include "team.hpp"

namespace distscan::tool {

/// Thrown on all ranks when what has been read and written must be done again, with wider types.
struct wider_type_needed {};

/// Every function but the accessors is collective.
class table_reader {
 public:
  /// `written` is widened in place before `wider_type_needed` is thrown.
  table_reader(team& ranks, const file& source, const table_layout& layout, notation& written);

  /// Reads about `block_size` bytes on each rank, unless the table has ended. There is always one
  /// round. With `evenly`, a small table's values rather than its bytes are shared evenly.
  bool next(std::uint64_t block_size, bool evenly);

  /// Reads again a block that `next` read.
  void revisit(const findings& earlier);

  /// Fails for what only the whole column can show.
  void finish();

  /// Fails with the line of one value, numbered from the start of this round.
  void fail_at_value(std::uint64_t index, std::string_view cause);

  table_block& block() { return parser_.block; }
  /// Over all ranks and the rounds of `next`.
  const findings& so_far() const { return so_far_; }

 private:
  std::vector<findings> settle(std::uint64_t start, bool at_row, std::uint64_t limit);
  void parse(std::uint64_t start, bool at_row, std::uint64_t limit, std::uint64_t most = nowhere);

  team& ranks_;
  const file& source_;
  const table_layout& layout_;
  notation& written_;
  table_parser parser_;
  findings so_far_;
};

}  // namespace distscan::tool
