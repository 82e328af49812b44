// All ranks reading a table together, a round of blocks at a time.
#pragma once

#include "ranks/team.hpp"
#include "tables/table_parser.hpp"

namespace distscan::tool {

/// Every function but the accessors is collective.
class table_reader {
 public:
  /// `written` has one notation for each scanned column, and is widened in place. A column whose
  /// mark turns out to be a comma starts again from `first_guess`.
  table_reader(team& ranks, const file& source, const table_layout& layout,
               std::vector<notation>& written, const notation& first_guess);

  /// Reads about `block_size` bytes on each rank, unless the table has ended. There is always one
  /// round. `by_rows` evens out the ranks' rows instead of their bytes, at the cost of every rank
  /// reading the whole round.
  bool next(std::uint64_t block_size, bool by_rows);

  /// Once the table has ended, reads it again from its end. Each rank takes `merged` of the blocks
  /// that `next` read.
  bool previous(std::size_t merged);

  /// Fails for what only a whole column can show.
  void finish();

  /// Fails with the line of one row, numbered from the start of this round.
  [[noreturn]] void fail_at_row(std::uint64_t index, std::string_view cause);

  table_block& block() { return parser_.block; }

  /// Over all ranks and the rounds of `next`.
  std::uint64_t rows() const { return rows_; }
  std::uint64_t gaps() const { return gaps_; }
  std::uint64_t subtotals() const { return subtotals_; }
  /// Where in the file the next round starts or, going back, ends.
  std::uint64_t place() const { return cuts_.back(); }
  bool has_ended() const { return has_ended_; }
  /// Whether rounds were read with a notation that has since been widened.
  bool has_outdated_rounds() const { return has_outdated_rounds_; }

 private:
  std::uint64_t cut(std::uint64_t start, std::uint64_t end, std::size_t rank, bool by_rows);
  std::vector<findings> settle(std::uint64_t start, bool at_row, std::uint64_t limit);
  void widen(const findings& stopped);
  void parse(std::uint64_t start, bool at_row, std::uint64_t limit, std::uint64_t most = nowhere);

  team& ranks_;
  const file& source_;
  const table_layout& layout_;
  std::vector<notation>& written_;
  notation first_guess_;
  table_parser parser_;
  /// Where the blocks so far start and end.
  std::vector<std::uint64_t> cuts_;
  std::uint64_t rows_ = 0, gaps_ = 0, subtotals_ = 0;
  bool has_ended_ = false;
  bool has_outdated_rounds_ = false;
};

}  // namespace distscan::tool
