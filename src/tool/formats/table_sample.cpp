#include "formats/table_sample.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <map>
#include <tuple>

#include "failure.hpp"
#include "formats/numbers.hpp"

namespace distscan::tool {
namespace {

constexpr std::size_t enough_rows = 64;
constexpr std::size_t most_rows = 1000;

void classify_cells(row_cursor& cursor, char delimiter, std::string& kinds) {
  bool misfit = false;
  while (cursor.more && kinds.size() <= most_columns) {
    const std::string_view text = cursor.next().trimmed().text;
    kinds += is_gap(text)            ? sampled_row::gap
             : decimal_mark_of(text) ? sampled_row::number
                                     : sampled_row::word;
    misfit = misfit || (delimiter == blanks && (text.ends_with(',') || text.ends_with(';')));
  }
  // `a, 1` is no row of blank-separated cells.
  if (misfit) std::ranges::replace(kinds, sampled_row::number, sampled_row::word);
}

table_sample cut(const text_window& head, bool is_whole_file, char delimiter, bool comments) {
  table_sample sample{&head, delimiter, comments};
  std::vector<sampled_row>& rows = sample.rows;
  sampled_row row;
  for (const char* at = head.begin(); at < head.end() && rows.size() < most_rows;) {
    row.start = at;
    if (const char* first = skip_padding(at, delimiter); comments && starts_comment(first)) {
      row.comment = first;
      at = find_line_end(at);
    } else {
      row_cursor cursor(at, head.end(), delimiter, comments);
      classify_cells(cursor, delimiter, row.kinds);
      at = row.end = cursor.more ? head.end() : cursor.at;
      // A row that is cut short would mislead, unless it is a long list.
      if (at == head.end() && !is_whole_file && std::ranges::any_of(rows, &sampled_row::has_number))
        break;
      const bool blank = is_blank({row.start, at}, delimiter);
      const bool is_empty = row.count(sampled_row::gap) == row.kinds.size();
      if (!blank) rows.push_back(std::move(row));
      row = {.after_blank = is_empty};
    }
    at += at[0] == '\r' && at[1] == '\n' ? 2 : 1;
  }

  const bool any_numbers = std::ranges::any_of(rows, &sampled_row::has_number);
  const auto counts = [&](const sampled_row& each) { return !any_numbers || each.has_number(); };
  std::map<std::size_t, std::size_t> votes;
  for (const sampled_row& each : rows) {
    if (counts(each) && ++votes[each.kinds.size()] >= votes[sample.columns]) {
      sample.columns = each.kinds.size();
    }
  }
  while (sample.first_numeric + 1 < rows.size() &&
         !(rows[sample.first_numeric].has_number() && sample.fits(rows[sample.first_numeric]))) {
    ++sample.first_numeric;
  }
  return sample;
}

/// Compares higher for a likelier delimiter.
auto merit(const table_sample& sample, const table_hints& hints) {
  const auto& rows = sample.rows;
  const auto misfits = [&](const sampled_row& row) { return !sample.fits(row); };
  const std::size_t numeric = std::ranges::count_if(rows, &sampled_row::has_number);
  const auto ragged = std::count_if(rows.begin() + sample.first_numeric, rows.end(), misfits);
  const bool several = sample.columns > 1;
  const bool has_header =
      numeric > 0 && sample.first_numeric > 0 && !misfits(rows[sample.first_numeric - 1]);
  // Commas and blanks occur in cells too, and ragged tabs are there for alignment.
  const bool distinctive = several && sample.delimiter != ',' && sample.delimiter != blanks &&
                           (sample.delimiter != '\t' || ragged == 0);
  const auto numbers = numeric > 0 ? rows[sample.first_numeric].count(sampled_row::number) : 0;
  return std::tuple(several || (!hints.key && hints.column != "2"), numeric > 0,
                    2 * numeric >= rows.size(), has_header, distinctive, -ragged,
                    static_cast<double>(numbers) / static_cast<double>(sample.columns), several);
}

/// Returns the size of the byte-order mark.
std::size_t check_encoding(const file& source) {
  const std::string start = source.read(0, std::min<std::uint64_t>(source.size(), 512));
  if (start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff")) {
    fail("{}: this is UTF-16 text; save it as UTF-8", source.name());
  }
  if (start.find('\0') != std::string::npos) {
    fail("{}: this is not UTF-8 text; name its format with --input-format", source.name());
  }
  return start.starts_with("\xef\xbb\xbf") ? 3 : 0;
}

}  // namespace

std::size_t table_sample::count(char kind, std::size_t column, std::size_t from) const {
  return std::count_if(rows.begin() + from, rows.end(), [&](const sampled_row& row) {
    return column < row.kinds.size() && row.kinds[column] == kind;
  });
}

std::vector<std::string> table_sample::cells(const char* row, const text_window* window) const {
  row_cursor cursor(row, (window != nullptr ? window : head)->end(), delimiter, comments);
  std::vector<std::string> texts;
  while (cursor.more && texts.size() <= most_columns)
    texts.push_back(cursor.next().trimmed().unescaped());
  return texts;
}

std::vector<std::size_t> matches(std::span<const std::string> cells,
                                 const std::optional<std::string>& name) {
  std::vector<std::size_t> exact, loose;
  for (std::size_t index = 0; name && index < cells.size(); ++index) {
    if (!boost::iequals(cells[index], *name)) continue;
    (cells[index] == *name ? exact : loose).push_back(index);
  }
  return exact.empty() ? loose : exact;
}

std::size_t counting_number(std::string_view text) {
  std::size_t number = 0;
  return read_number(text, number) == reading::number ? number : 0;
}

table_sample sample_table(const file& source, const table_hints& hints, text_window& head) {
  const std::size_t mark = check_encoding(source);
  const std::uint64_t rest = source.size() - mark;
  std::string delimiters = hints.decimal_mark == ',' ? ";\t| " : ",\t;| ";
  if (hints.delimiter) delimiters = *hints.delimiter;
  for (std::uint64_t size = 64 << 10;; size *= 8) {
    head.load(source, mark, std::min(size, rest));
    std::optional<table_sample> best;
    for (const char delimiter : delimiters) {
      table_sample sample = cut(head, size >= rest, delimiter, hints.comments.value_or(true));
      if (!best || merit(sample, hints) > merit(*best, hints)) best = std::move(sample);
    }
    if (best->rows.size() >= enough_rows || best->columns > most_columns ||
        size >= std::min(rest, 2 * longest_row)) {
      return *std::move(best);
    }
  }
}

}  // namespace distscan::tool
