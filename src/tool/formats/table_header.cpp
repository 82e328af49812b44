#include "formats/table_header.hpp"

namespace distscan::tool {
namespace {

using row_index = std::optional<std::size_t>;
constexpr char gap = sampled_row::gap, number = sampled_row::number, word = sampled_row::word;

/// Goes by the rows below the first with a number, which may be a header.
bool is_numeric(const table_sample& sample, std::size_t column) {
  const std::size_t from = std::min(sample.first_numeric + 1, sample.rows.size() - 1);
  return sample.count(number, column, from) >= sample.count(word, column, from);
}

/// The row with a name that the user gave in words, preferably one of the usual width.
row_index header_by_name(const table_sample& sample, const std::optional<std::string>& name) {
  row_index found;
  for (std::size_t index = 0; name && counting_number(*name) == 0 && index < sample.rows.size();
       ++index) {
    const sampled_row& row = sample.rows[index];
    const bool is_data = index > sample.first_numeric && row.count(word) < row.kinds.size();
    if (is_data || row.count(word) == 0 || matches(sample.cells(row.start), name).empty()) continue;
    if (sample.fits(row)) return index;
    if (!found) found = index;
  }
  return found;
}

bool has_word_above_numbers(const table_sample& sample, const sampled_row& row) {
  const sampled_row& first = sample.rows[sample.first_numeric];
  for (std::size_t column = 0; sample.fits(row) && column < sample.columns; ++column) {
    const bool above_number = sample.fits(first) && first.kinds[column] == number;
    if (row.kinds[column] == word && (above_number || is_numeric(sample, column))) return true;
  }
  return false;
}

/// The first row with words above numbers, unless a later one shows it to be a title. Taking the
/// last would let a bad first row of data pass for the header.
row_index header_by_words(const table_sample& sample) {
  row_index found;
  for (std::size_t index = 0; sample.rows.size() > 1 && index <= sample.first_numeric; ++index) {
    const sampled_row& row = sample.rows[index];
    if (!has_word_above_numbers(sample, row)) continue;
    const bool is_fuller =
        found && !row.has_number() && row.count(gap) < sample.rows[*found].count(gap);
    if (!found || is_fuller || (row.after_blank && sample.columns == 1)) found = index;
  }
  return found;
}

/// Whether --column matches a cell of the row, and would be no use as a column's number.
bool is_named_by_number(const table_sample& sample, const sampled_row& row,
                        const table_hints& hints) {
  if (!hints.column || matches(sample.cells(row.start), hints.column).empty()) return false;
  const std::size_t column = counting_number(*hints.column) - 1;
  return column >= sample.columns || !is_numeric(sample, column);
}

/// As in `country,2019,2020` above other numbers, or in pandas' `,0,1,2`.
bool may_have_numbers_for_names(const table_sample& sample, std::size_t index) {
  const sampled_row& row = sample.rows[index];
  if (index + 1 == sample.rows.size() || !sample.fits(sample.rows[index + 1])) return false;
  const auto cells = sample.cells(row.start), below = sample.cells(sample.rows[index + 1].start);
  const auto is_year = [](const std::string& text) { return counting_number(text) - 1900 <= 200; };
  bool counts_up = cells.size() > 1 && cells[0].empty();
  bool years = row.kinds[0] == word && row.has_number();
  for (std::size_t column = 1; column < cells.size(); ++column) {
    counts_up = counts_up && cells[column] == std::to_string(column - 1);
    years = years &&
            (row.kinds[column] != number || (is_year(cells[column]) && !is_year(below[column])));
  }
  return years || counts_up;
}

}  // namespace

table_top find_header(const table_sample& sample, const table_hints& hints) {
  const std::vector<sampled_row>& rows = sample.rows;
  // Titles end at a row that is as wide as the rest or, so that a ragged row does not pass for
  // one, starts with a number.
  std::size_t top = 0;
  while (!sample.fits(rows[top]) && rows[top].kinds[0] != number) ++top;
  if (hints.header == false) return {top};

  for (const row_index found : {header_by_name(sample, hints.column),
                                header_by_name(sample, hints.key), header_by_words(sample)}) {
    if (found) return {*found + 1, true};
  }
  // A header of the wrong width, for which the first row of data will be refused.
  if (top > 0 && sample.delimiter != blanks && !rows[top].after_blank &&
      rows[top - 1].kinds.size() > 1) {
    return {top, true};
  }
  const bool only_words =
      rows.size() > 1 && !rows[sample.first_numeric].has_number() && rows[top].count(word) > 0;
  if (hints.header || only_words || is_named_by_number(sample, rows[top], hints))
    return {top + 1, true};
  return {top, false, sample.fits(rows[top]) && may_have_numbers_for_names(sample, top)};
}

}  // namespace distscan::tool
