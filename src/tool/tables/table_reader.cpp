#include "tables/table_reader.hpp"

#include "distscan/prefix.hpp"

namespace distscan::tool {

table_reader::table_reader(team& ranks, const file& source, const table_layout& layout,
                           std::vector<notation>& written, const notation& first_guess)
    : ranks_(ranks),
      source_(source),
      layout_(layout),
      written_(written),
      first_guess_(first_guess),
      parser_(source, layout),
      cuts_{layout.body_start} {}

void table_reader::parse(std::uint64_t start, bool at_row, std::uint64_t limit,
                         std::uint64_t most) {
  block().outcome = ending::unreadable;
  ranks_.attempt([&] { parser_.parse(written_, start, at_row, limit, most); });
}

// Only the rank before can tell where a block's first row starts, because a line break may be in
// quotes. So each rank guesses, and parses again if its neighbour ends elsewhere. Rank 0 knows,
// and each turn of the loop settles at least one more. Returns nothing if a notation has widened.
std::vector<findings> table_reader::settle(std::uint64_t start, bool at_row, std::uint64_t limit) {
  parse(start, at_row, limit);
  for (;;) {
    std::vector<findings> all = ranks_.share<findings>(block());
    if (std::ranges::contains(all, ending::unreadable, &findings::outcome)) ranks_.agree();
    const auto misplaced = [&](std::size_t rank) {
      return rank > 0 && all[rank - 1].outcome == ending::complete &&
             all[rank].start != all[rank - 1].end;
    };
    std::size_t rank = 0;
    while (rank < all.size() && !misplaced(rank) && all[rank].outcome == ending::complete) ++rank;
    if (rank == all.size()) return all;
    if (misplaced(rank)) {
      if (misplaced(ranks_.rank())) parse(all[ranks_.rank() - 1].end, true, limit);
    } else if (all[rank].outcome == ending::bad_row) {
      ranks_.together([&] {
        if (rank == ranks_.rank()) fail_at(source_, block().end, block().complaint);
      });
    } else {
      widen(all[rank]);
      return {};
    }
  }
}

void table_reader::widen(const findings& stopped) {
  notation& column = written_[stopped.column];
  column = stopped.wanted.needs_commas ? first_guess_ : stopped.wanted.written;
  if (stopped.wanted.needs_commas) column.mark = ',', column.mark_is_proven = true;
  has_outdated_rounds_ = cuts_.size() > 1;
}

/// Where the block of `rank` starts in a round of the bytes from `start` to `end`.
std::uint64_t table_reader::cut(std::uint64_t start, std::uint64_t end, std::size_t rank,
                                bool by_rows) {
  if (!by_rows || rank == ranks_.size()) return start + even_cut(end - start, ranks_.size(), rank);
  parse(start, true, end);
  parse(start, true, end, even_cut(block().rows, ranks_.size(), rank));
  return block().end;
}

bool table_reader::next(std::uint64_t block_size, bool by_rows) {
  if (has_ended_) return false;
  const std::uint64_t base = place();
  const std::uint64_t end = std::min(layout_.body_end, base + block_size * ranks_.size());
  std::vector<findings> parts;
  while (parts.empty()) {
    const std::uint64_t start = cut(base, end, ranks_.rank(), by_rows);
    parts = settle(start, start == base, cut(base, end, ranks_.rank() + 1, by_rows));
  }
  for (const findings& part : parts) {
    cuts_.push_back(part.end);
    rows_ += part.rows;
    gaps_ += part.gaps;
    subtotals_ += part.subtotals;
  }
  has_ended_ = place() == layout_.body_end;
  return true;
}

bool table_reader::previous(std::size_t merged) {
  const std::size_t blocks = cuts_.size() - 1;
  if (blocks == 0) return false;
  const std::size_t taken = std::min(blocks, merged * ranks_.size());
  const auto cut_of = [&](std::size_t rank) {
    return cuts_[blocks - taken + even_cut(taken, ranks_.size(), rank)];
  };
  parse(cut_of(ranks_.rank()), true, cut_of(ranks_.rank() + 1));
  cuts_.resize(cuts_.size() - taken);
  ranks_.together([&] {
    if (block().outcome != ending::complete)
      fail("{}: the file changed while it was being read", source_.name());
  });
  return true;
}

void table_reader::finish() {
  ranks_.led([&] {
    for (const notation& column : written_) {
      if (column.too_large != nowhere && column.kind == notation::family::whole) {
        fail_at(source_, column.too_large,
                fmt::format("this integer does not fit {}; choose another type with --dtype",
                            name_of(column.declared.value_or(dtype::int64))));
      }
      // Where points are usual, a column with three places in every number is no cause for doubt.
      const bool is_usual = layout_.delimiter != ';' && !layout_.has_decimal_commas &&
                            column.places == 3 && column.currency == 0;
      if (column.doubtful == nowhere || column.mark_is_proven || is_usual) continue;
      fail_at(source_, column.doubtful,
              "the point or comma in this number could mark decimals or thousands; name the "
              "decimal mark with --decimal . or --decimal ,");
    }
  });
}

void table_reader::fail_at_row(std::uint64_t index, std::string_view cause) {
  const auto [before, all] = prefix(ranks_.comm(), block().rows);
  if (index - before < block().rows) {
    parse(block().start, true, block().end, index - before + 1);
    ranks_.attempt([&] { fail_at(source_, block().end - 1, cause); });
  }
  ranks_.agree();
  fail("{}: {}", source_.name(), cause);
}

}  // namespace distscan::tool
