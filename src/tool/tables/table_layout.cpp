// The file is read with every delimiter. Readings that are not plausible drop out, and those that
// are left must give the same numbers.
#include "tables/table_layout.hpp"

#include <list>

#include "numbers/spelling.hpp"
#include "tables/table_reading.hpp"
#include "tables/total_rows.hpp"

namespace distscan::tool {
namespace {

using readings = std::list<table_reading>;

readings read_every_way(const file& source, const table_hints& hints, text_window& head) {
  constexpr std::size_t enough_rows = 64;
  const std::size_t start = start_of_text(source);
  const std::uint64_t rest = source.size() - start;
  std::string delimiters{',', '\t', ';', '|', no_delimiter, blanks};
  if (hints.delimiter) delimiters.assign(1, *hints.delimiter);
  for (std::uint64_t size = 64 << 10;; size *= 8) {
    head.load(source, start, std::min(size, rest));
    readings all;
    bool is_enough = size >= std::min(rest, 2 * longest_row);
    for (const char delimiter : delimiters) {
      table_sample sample(head, size >= rest, delimiter, hints);
      is_enough |= sample.rows.size() >= enough_rows || sample.columns > most_columns;
      // A lone column between blanks may have comments beside it.
      if (sample.columns > 1 || hints.delimiter || delimiter == no_delimiter || delimiter == blanks)
        all.emplace_back(source, std::move(sample), hints);
    }
    if (is_enough) return all;
  }
}

/// Higher for a delimiter that is rarer inside a cell.
int rarity(const table_reading& reading) {
  if (reading.columns == 1 || reading.delimiter == blanks) return reading.columns == 1 ? 0 : 1;
  return reading.delimiter == ',' ? 2 : reading.delimiter == '\t' ? 4 : 3;
}

std::string option_for(const table_reading& reading) {
  const std::string mark = fmt::format("'{}'", reading.delimiter);
  return std::array<std::string, 5>{"none", "space", mark, mark, "tab"}[rarity(reading)];
}

void drop_implausible(readings& all, const table_hints& hints) {
  // Drops each reading `b` for which there is an `a` that makes it implausible.
  const auto drop = [&](auto beats) {
    for (auto b = all.begin(); b != all.end();) {
      const bool is_beaten = std::ranges::any_of(all, [&](const auto& a) { return beats(a, *b); });
      b = is_beaten ? all.erase(b) : std::next(b);
    }
  };
  // A line that a rarer delimiter cuts into names is no title, and not a single name.
  drop([](const auto& a, const auto& b) {
    return rarity(a) > rarity(b) && a.has_header() && a.mostly_fits &&
           (!b.has_header() || b.columns == 1) &&
           (a.has_numbers || !b.has_numbers || (a.delimiter != blanks && b.data_row > 0));
  });
  // Names hold blanks far more often than commas, unless a blank follows, as it does in a title.
  drop([](const auto& a, const auto& b) {
    if (a.delimiter != ',' || b.delimiter != blanks || !a.has_header() || !a.is_flawless)
      return false;
    const sampled_row& names = a.rows[*a.header];
    return !std::string_view(names.start, names.end).contains(", ");
  });
  drop([](const auto& a, const auto& b) {
    return std::pair(a.has_numbers, a.has_columns) > std::pair(b.has_numbers, b.has_columns);
  });
  // Bad rows speak against a delimiter, unless it is a rare one or it finds the only header.
  drop([](const auto& a, const auto& b) {
    if (!a.is_flawless || (!a.has_header() && b.has_row_of_names)) return false;
    return (!b.is_flawless && rarity(b) != 3) ||
           (a.columns > 1 && a.is_most_of_file && !b.is_most_of_file);
  });
  // A comma beside a currency sign is part of an amount, under a single name or on a single line.
  drop([](const auto& a, const auto& b) {
    spelling first;
    return a.columns == 1 && a.is_flawless && b.columns > 1 && (a.header || a.rows.size() == 1) &&
           first.read(a.values()[0]) && !first.is_bare() && !first.has_spaces;
  });
  // Blanks and commas lie inside the cells that rarer delimiters cut. A single line is a list, and
  // options that choose columns mean that there are several.
  drop([&](const auto& a, const auto& b) {
    if (b.delimiter == ',' && hints.decimal_mark == ',') return a.delimiter != ',' && a.is_flawless;
    if (b.columns > 1) return rarity(a) >= rarity(b) + 2;
    const bool is_chosen =
        !hints.keys.empty() || (!hints.columns.empty() && !a.question && !b.header);
    return a.columns > 1 && (a.layout.is_one_row || is_chosen);
  });
}

}  // namespace

table_layout detect_layout(const file& source, const table_hints& hints) {
  text_window head;
  readings all = read_every_way(source, hints, head);
  drop_implausible(all, hints);
  table_reading& first = all.front();
  for (const table_reading& other : all) {
    if (!first.has_numbers || option_for(first) == option_for(other)) continue;
    if (first.question && (other.question || first.has_header() || !other.has_header()))
      misuse("{}; or pass --delimiter {}, if that is the delimiter", first.question->what(),
             option_for(other));
    if (!first.question && !other.question && other.values() == first.values()) continue;
    misuse("{}: the numbers depend on the delimiter; pass --delimiter {} or --delimiter {}",
           source.name(), option_for(first), option_for(other));
  }
  if (first.question) throw failure(*first.question);
  settle_last_row(source, first, first.layout);
  return std::move(first.layout);
}

}  // namespace distscan::tool
