#include "tables/table_doubts.hpp"

#include "numbers/spelling.hpp"

namespace distscan::tool {
namespace {

/// As in `country,2019,2020` or `sex,False,True` above other numbers, or in pandas' `,0,1,2`.
bool may_be_names(const table_reading& table, const sampled_row& row, const sampled_row& next) {
  const auto texts = table.cells(row.start), below = table.cells(next.start);
  const auto is_year = [](const std::string& text) { return counting_number(text) - 1900 <= 200; };
  const auto is_fancy = [](const std::string& text) {
    spelling spelled;
    return spelled.read(text) && (spelled.currency != 0 || spelled.is_truth);
  };
  bool counts_up = table.columns > 1 && texts[0].empty();
  bool years = row.kinds[0] == sampled_row::word && row.count(sampled_row::number) > 0;
  for (std::size_t column = 1; column < table.columns; ++column) {
    counts_up = counts_up && texts[column] == std::to_string(column - 1);
    years = years && (row.kinds[column] != sampled_row::number ||
                      (is_year(texts[column]) && !is_year(below[column])));
  }
  return years || counts_up || std::ranges::any_of(table.layout.scanned, [&](std::size_t column) {
           return is_fancy(texts[column]) && next.kinds[column] == sampled_row::number &&
                  !is_fancy(below[column]);
         });
}

/// As reports do: `(1),(2),(3)`, or `1,2,3` above a row that starts with a word.
bool numbers_the_columns(const table_reading& table, const sampled_row& row,
                         const sampled_row& next) {
  std::size_t count = 0;
  for (const std::string& text : table.cells(row.start)) {
    if (text.empty()) continue;
    const std::string place = std::to_string(++count);
    if (text != '(' + place + ')' && (text != place || next.kinds[0] != sampled_row::word ||
                                      row.kinds[0] != sampled_row::number))
      return false;
  }
  return count > 1;
}

void check_first_row(const table_reading& table) {
  const table_hints& hints = table.layout.hints;
  const std::size_t first = table.data_row;
  const std::vector<sampled_row>& rows = table.rows;
  const bool has_pair =
      first + 1 < rows.size() && table.fits(rows[first]) && table.fits(rows[first + 1]);
  const bool counts = has_pair && numbers_the_columns(table, rows[first], rows[first + 1]);
  if (table.header && counts && !hints.units_row.has_value()) {
    table.fail_in(first,
                  "this row could number the columns; pass over it with --units-row, or count it "
                  "with --no-units-row");
  }
  if (hints.header.has_value()) return;

  // A bad first value, such as 1..5, would pass for a name.
  const std::vector<std::string>& asked = hints.columns.empty() ? hints.keys : hints.columns;
  const bool is_named = !asked.empty() && !matches(table.layout.names, asked[0]).empty();
  if (table.header ? !is_named && is_digit(table.layout.names[table.layout.scanned[0]][0])
                   : counts || (has_pair && may_be_names(table, rows[first], rows[first + 1]))) {
    table.fail_in(table.header.value_or(first),
                  "this row could be a header or data; say which with --header or --no-header");
  }
  if (!table.header && first > 0 && !rows[first].after_blank && table.columns > 1 &&
      rows[first - 1].has_number()) {
    table.fail_in(
        first - 1,
        "this row could be a title, or data of the wrong width; pass --no-header if it is a title");
  }
}

/// What passes for titles may be another table with the same column, as when files are joined.
void check_titles(const table_reading& table) {
  for (std::size_t index = 0; index + 1 < table.header.value_or(0); ++index) {
    const sampled_row &row = table.rows[index], &next = table.rows[index + 1];
    if (row.has_number() || row.kinds.size() != next.kinds.size()) continue;
    const std::vector<std::string> texts = table.cells(row.start);
    for (const std::size_t scanned : table.layout.scanned) {
      for (const std::size_t column : matches(texts, table.layout.names[scanned])) {
        if (next.kinds[column] != sampled_row::number || texts[column].empty()) continue;
        table.fail_in(
            *table.header,
            fmt::format("this row starts a second table with a column {}; scan each by itself",
                        excerpt(texts[column])));
      }
    }
  }
}

}  // namespace

void raise_doubts(const table_reading& table) {
  check_first_row(table);
  check_titles(table);
}

}  // namespace distscan::tool
