#include "table_reader.hpp"

#include "distscan/prefix.hpp"

namespace distscan::tool {

using ending = findings::ending;

table_reader::table_reader(team& ranks, const file& source, const table_layout& layout,
                           notation& written)
    : ranks_(ranks), source_(source), layout_(layout), written_(written), parser_(source, layout) {
  so_far_.end = layout.body_start;
}

void table_reader::parse(std::uint64_t start, bool at_row, std::uint64_t limit,
                         std::uint64_t most) {
  block().outcome = ending::unreadable;
  ranks_.attempt([&] { parser_.parse(written_, start, at_row, limit, most); });
}

// Only the rank before can tell where a block's first row starts, because a line break may be in
// quotes. So each rank guesses, and parses again if its neighbour ends elsewhere. Rank 0 knows,
// and each turn of the loop settles at least one more.
std::vector<findings> table_reader::settle(std::uint64_t start, bool at_row, std::uint64_t limit) {
  parse(start, at_row, limit);
  for (;;) {
    std::vector<findings> all = ranks_.share<findings>(block());
    if (std::ranges::count(all, ending::unreadable, &findings::outcome) > 0) ranks_.agree();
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
      if (!written_.type_is_fixed) written_.type = dtype::float64;
      if (all[rank].outcome == ending::needs_commas) written_.decimal_mark = ',';
      throw new_pass_needed{};
    }
  }
}

/// Where the block of `rank` starts in a round of the bytes from `start` to `end`.
std::uint64_t table_reader::cut(std::uint64_t start, std::uint64_t end, std::size_t rank,
                                bool by_values) {
  if (!by_values || rank == ranks_.size())
    return start + even_cut(end - start, ranks_.size(), rank);
  parse(start, true, end);
  parse(start, true, end, even_cut(block().values, ranks_.size(), rank));
  return block().end;
}

bool table_reader::next(std::uint64_t block_size, bool by_values) {
  if (has_ended_) return false;
  const std::uint64_t base = so_far_.end;
  const std::uint64_t end = std::min(layout_.body_end, base + block_size * ranks_.size());
  const std::uint64_t start = cut(base, end, ranks_.rank(), by_values);
  const std::uint64_t limit = cut(base, end, ranks_.rank() + 1, by_values);
  for (const findings& part : settle(start, start == base, limit)) {
    so_far_.end = part.end;
    so_far_.values += part.values;
    so_far_.gaps += part.gaps;
    so_far_.too_large = std::min(so_far_.too_large, part.too_large);
    so_far_.doubtful = std::min(so_far_.doubtful, part.doubtful);
    so_far_.mark_is_proven = so_far_.mark_is_proven || part.mark_is_proven;
    so_far_.has_whole_numbers = so_far_.has_whole_numbers || part.has_whole_numbers;
  }
  has_ended_ = so_far_.end == layout_.body_end;
  return true;
}

void table_reader::revisit(const findings& earlier) {
  parse(earlier.start, true, earlier.end);
  ranks_.together([&] {
    if (block().outcome != ending::complete || block().values != earlier.values) {
      fail("{}: the file changed while it was being read", source_.name());
    }
  });
}

void table_reader::finish() {
  ranks_.led([&] {
    if (so_far_.too_large != nowhere) {
      fail_at(source_, so_far_.too_large,
              fmt::format("this integer does not fit {}; choose another type with --dtype",
                          name_of(written_.type)));
    }
    const bool commas = written_.decimal_mark == ',';
    // Where points are usual, a column with three places in every number is no cause for doubt.
    const bool is_usual = !commas && layout_.delimiter != ';' && !so_far_.has_whole_numbers;
    if (so_far_.doubtful == nowhere || so_far_.mark_is_proven || is_usual) return;
    fail_at(
        source_, so_far_.doubtful,
        commas && layout_.commas_may_delimit
            ? "the comma could be a decimal mark or a delimiter; say which with --decimal , or "
              "--delimiter ,"
            : fmt::format(
                  "the '{0}' in this number could mark decimals or thousands; pass --decimal {0} "
                  "or remove the thousands separators",
                  written_.decimal_mark));
  });
}

void table_reader::fail_at_value(std::uint64_t index, std::string_view cause) {
  const auto [before, all] = prefix(ranks_.comm(), block().values);
  if (index - before < block().values) {
    parse(block().start, true, block().end, index - before + 1);
    ranks_.attempt([&] { fail_at(source_, block().end - 1, cause); });
  }
  ranks_.agree();
  fail("{}: {}", source_.name(), cause);
}

}  // namespace distscan::tool
