#include "tables/table_sample.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <map>

#include "numbers/numbers.hpp"
#include "numbers/spelling.hpp"

namespace distscan::tool {

table_sample::table_sample(const text_window& text, bool is_whole_file, char delimiter_used,
                           const table_hints& hints)
    : head(&text), delimiter(delimiter_used), comments(hints.comments.value_or(true)) {
  constexpr std::size_t most_rows = 1000;
  spelling spelt;
  const auto kind_of = [&](std::string_view cell_text) {
    if (hints.is_gap(cell_text)) return sampled_row::gap;
    if (spelt.read(cell_text, '.')) return sampled_row::number;
    if (spelt.read(cell_text, ',')) return has_decimal_commas = true, sampled_row::number;
    // `1, 2` is no row of blank-separated numbers.
    const bool is_cut_wrongly = cell_text.find_last_of(",;|\t") == cell_text.size() - 1;
    return !is_cut_wrongly && is_number_with_unit(cell_text) ? sampled_row::with_unit
                                                             : sampled_row::word;
  };
  sampled_row row;
  for (const char* at = text.begin(); at < text.end() && rows.size() < most_rows;) {
    row.start = at;
    if (const char* first = skip_padding(at, delimiter); comments && starts_comment(first)) {
      row.comment = first;
      at = find_line_end(at);
    } else {
      row_cursor cursor(at, text.end(), delimiter, comments);
      while (cursor.more && row.kinds.size() <= most_columns)
        row.kinds += kind_of(cursor.next().trimmed().text);
      at = row.end = cursor.more ? text.end() : cursor.at;
      // A row that is cut short would mislead, unless it is a long list.
      if (at == text.end() && !is_whole_file && std::ranges::any_of(rows, &sampled_row::has_number))
        break;
      const bool is_empty = row.count(sampled_row::gap) == row.kinds.size();
      if (!is_blank({row.start, at}, delimiter)) rows.push_back(std::move(row));
      row = {.after_blank = is_empty};
    }
    at += at[0] == '\r' && at[1] == '\n' ? 2 : 1;
  }

  const bool any_numbers = std::ranges::any_of(rows, &sampled_row::has_number);
  std::map<std::size_t, std::size_t> votes;
  for (const sampled_row& each : rows) {
    if (any_numbers && !each.has_number()) continue;
    if (++votes[each.kinds.size()] >= votes[columns]) columns = each.kinds.size();
  }
  while (first_numeric + 1 < rows.size() &&
         !(rows[first_numeric].has_number() && fits(rows[first_numeric]))) {
    ++first_numeric;
  }
}

std::size_t table_sample::count(char kind, std::size_t column, std::size_t from) const {
  return std::count_if(rows.begin() + from, rows.end(), [&](const sampled_row& row) {
    return column < row.kinds.size() && row.kinds[column] == kind;
  });
}

bool table_sample::is_mostly_numbers(std::size_t column, std::size_t from) const {
  return count(sampled_row::number, column, from) + count(sampled_row::with_unit, column, from) >=
         count(sampled_row::word, column, from);
}

std::vector<std::string> table_sample::cells(const char* row, const text_window* window) const {
  row_cursor cursor(row, (window != nullptr ? window : head)->end(), delimiter, comments);
  std::vector<std::string> texts;
  while (cursor.more && texts.size() <= most_columns)
    texts.push_back(cursor.next().trimmed().unescaped());
  return texts;
}

std::vector<std::size_t> matches(std::span<const std::string> cells, const std::string& name) {
  std::vector<std::size_t> exact, loose;
  for (std::size_t index = 0; index < cells.size(); ++index) {
    if (boost::iequals(cells[index], name)) (cells[index] == name ? exact : loose).push_back(index);
  }
  return exact.empty() ? loose : exact;
}

std::size_t counting_number(std::string_view text) {
  std::size_t value = 0;
  return read_number(text, value) ? value : 0;
}

}  // namespace distscan::tool
