// All ranks reading a table together, a round of blocks at a time.
#pragma once

#include "formats/table_parser.hpp"
#include "team.hpp"

namespace distscan::tool {

/// Thrown on all ranks when the table must be read again, with another type or decimal mark.
struct new_pass_needed {};

/// Every function but the accessors is collective.
class table_reader {
 public:
  /// `written` is widened in place before `new_pass_needed` is thrown.
  table_reader(team& ranks, const file& source, const table_layout& layout, notation& written);

  /// Reads about `block_size` bytes on each rank, unless the table has ended. There is always one
  /// round. `by_values` evens out the ranks' values instead of their bytes, at the cost of every
  /// rank reading the whole round.
  bool next(std::uint64_t block_size, bool by_values);

  /// Reads again a block that `next` read.
  void revisit(const findings& earlier);

  /// Fails for what only the whole column can show.
  void finish();

  /// Fails with the line of one value, numbered from the start of this round.
  [[noreturn]] void fail_at_value(std::uint64_t index, std::string_view cause);

  table_block& block() { return parser_.block; }
  /// Over all ranks and the rounds of `next`. Its `start` and `outcome` mean nothing.
  const findings& so_far() const { return so_far_; }

 private:
  std::uint64_t cut(std::uint64_t start, std::uint64_t end, std::size_t rank, bool by_values);
  std::vector<findings> settle(std::uint64_t start, bool at_row, std::uint64_t limit);
  void parse(std::uint64_t start, bool at_row, std::uint64_t limit, std::uint64_t most = nowhere);

  team& ranks_;
  const file& source_;
  const table_layout& layout_;
  notation& written_;
  table_parser parser_;
  findings so_far_;
  bool has_ended_ = false;
};

}  // namespace distscan::tool
