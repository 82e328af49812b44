#include "tables/table_reading.hpp"

#include <fmt/ranges.h>

#include <ranges>

#include "numbers/spelling.hpp"
#include "tables/table_doubts.hpp"

namespace distscan::tool {
namespace {

constexpr char gap = sampled_row::gap, number = sampled_row::number, word = sampled_row::word,
               with_unit = sampled_row::with_unit;

std::vector<std::size_t> first_numbers(std::size_t count) {
  return std::ranges::to<std::vector>(std::views::iota(0UZ, count));
}

}  // namespace

table_reading::table_reading(const file& source, table_sample sample, const table_hints& hints)
    : table_sample(std::move(sample)), source_(&source), asked_(hints.columns) {
  asked_.insert(asked_.end(), hints.keys.begin(), hints.keys.end());
  layout = {hints, delimiter, comments, has_decimal_commas, columns};
  layout.body_start = head->offset_of(head->begin());
  layout.body_end = source.size();
  try {
    if (rows.empty() && !asked_.empty()) fail("{}: the file has no rows", source.name());
    if (rows.empty()) return;
    find_header();
    if (data_row > 0) layout.body_start = head->offset_of(rows[data_row - 1].end);
    if (data_row < rows.size()) layout.first_row = head->offset_of(rows[data_row].start);
    take_names();
    choose_columns();
    raise_doubts(*this);
  } catch (const failure& unsettled) {
    question = unsettled;
  }
  weigh();
}

void table_reading::weigh() {
  std::size_t fitting = 0, right = 0;
  for (const sampled_row& row : std::span(rows).subspan(data_row)) {
    if (row.kinds.size() != layout.columns) continue;
    std::string kinds = layout.is_one_row ? row.kinds : "";
    for (const std::size_t column : layout.scanned) kinds += row.kinds[column];
    ++fitting;
    right += kinds.find_first_of({word, with_unit}) == std::string::npos ? 1 : 0;
    has_numbers |= has_columns && kinds.find_first_of({number, with_unit}) != std::string::npos;
    has_row_of_names |= columns > 1 && row.count(word) == columns;
  }
  has_row_of_names |= has_header();
  is_flawless = has_numbers && right == rows.size() - data_row;
  mostly_fits = 2 * fitting >= rows.size() - data_row;
  is_most_of_file = 2 * (fitting + (has_header() ? 1 : 0)) > rows.size();
}

std::vector<std::string> table_reading::values() const {
  if (layout.is_one_row) return cells(rows.back().start);
  std::vector<std::string> all;
  for (const sampled_row& row : std::span(rows).subspan(data_row)) {
    std::vector<std::string> texts = cells(row.start);
    texts.resize(layout.columns);
    for (const auto* used : {&layout.scanned, &layout.keys}) {
      for (const std::size_t column : *used) all.push_back(texts[column]);
    }
  }
  return all;
}

void table_reading::fail_in(std::size_t row, std::string_view cause) const {
  fail_at(*source_, head->offset_of(rows[row].start), cause);
}

void table_reading::find_header() {
  const table_hints& hints = layout.hints;
  // Titles end at a row that is as wide as the rest or, so that a ragged row does not pass for one,
  // starts with a number.
  while (!fits(rows[data_row]) && rows[data_row].kinds[0] != number) ++data_row;
  if (hints.header == false) return;
  const sampled_row& top = rows[data_row];
  const bool is_under_text = data_row > 0 && !top.after_blank;
  const bool has_only_words =
      rows.size() > 1 && !rows[first_numeric].has_number() && top.count(word) > 0;
  const auto names_a_number = [&](const std::string& name) {  // that is no use as a column's number
    const std::size_t column = counting_number(name) - 1;
    return !matches(cells(top.start), name).empty() &&
           (column >= columns || !is_mostly_numbers(column, data_row));
  };

  header = hints.has_row_names && data_row > 0 ? data_row - 1 : header_by_name();
  if (!header) header = header_by_words();
  // A header of the wrong width, for which the first row of data will be refused.
  if (!header && is_under_text && delimiter != blanks && rows[data_row - 1].kinds.size() > 1)
    header = data_row - 1;
  if (!header && (hints.header || has_units_row() || has_only_words ||
                  std::ranges::any_of(hints.columns, names_a_number))) {
    header = data_row;
  }
  if (header) data_row = std::min(*header + (has_units_row() ? 2 : 1), rows.size());
}

/// The row with a name that the user gave in words, preferably one of the usual width.
std::optional<std::size_t> table_reading::header_by_name() const {
  std::optional<std::size_t> found;
  for (std::size_t index = 0; index < rows.size() && !asked_.empty(); ++index) {
    const sampled_row& row = rows[index];
    const auto is_here = [&](const std::string& name) {
      return counting_number(name) == 0 && !matches(cells(row.start), name).empty();
    };
    if ((index > first_numeric && row.count(word) < row.kinds.size()) ||
        std::ranges::none_of(asked_, is_here))
      continue;
    if (fits(row)) return index;
    if (!found) found = index;
  }
  return found;
}

/// The first row with words above numbers, unless a later one shows it to be a title. Taking the
/// last would let a bad first row of data pass for the header.
std::optional<std::size_t> table_reading::header_by_words() const {
  std::optional<std::size_t> found;
  const std::size_t below = std::min(first_numeric + 1, rows.size() - 1);
  for (std::size_t index = 0; rows.size() > 1 && index <= first_numeric; ++index) {
    const sampled_row& row = rows[index];
    bool is_above_numbers = false;
    for (std::size_t column = 0; fits(row) && !is_above_numbers && column < columns; ++column) {
      const bool is_next_number =
          fits(rows[first_numeric]) && rows[first_numeric].kinds[column] == number;
      is_above_numbers =
          row.kinds[column] == word && (is_next_number || is_mostly_numbers(column, below));
    }
    if (!is_above_numbers || (found && has_units_row() && index + 1 >= first_numeric)) continue;
    const bool is_fuller = found && !row.has_number() && row.count(gap) < rows[*found].count(gap);
    if (!found || is_fuller || (row.after_blank && columns == 1)) found = index;
  }
  return found;
}

void table_reading::take_names() {
  const std::size_t widest = header.value_or(first_numeric);
  const bool is_one_row = !header && asked_.empty() && columns > 1 && data_row + 1 == rows.size();
  if (rows[widest].kinds.size() > most_columns && !is_one_row)
    fail_in(widest, "this row is over the limit of 1,000,000 cells");
  if (header) {
    row_cursor cursor(rows[*header].start, head->end(), delimiter, comments);
    while (cursor.more) cursor.next();
    if (cursor.broken) fail_in(*header, "a quote in this row is not closed");
    if (std::cmp_greater(cursor.at - rows[*header].start, longest_row))
      fail_in(*header, "this row is over the limit of 16 MiB");
    layout.names = cells(rows[*header].start);
    if (layout.hints.has_row_names && !fits(rows[*header]))
      layout.names.emplace(layout.names.begin());
    layout.columns = layout.names.size();
    layout.header_end = head->offset_of(cursor.cell_end);
  } else if (const char* hash = rows[data_row].comment;
             hash != nullptr && columns > 1 && layout.hints.header != false) {
    // As `numpy.savetxt` writes them, or as in `#id,value`.
    std::vector<std::string> texts = cells(hash + 1);
    const bool is_used = std::ranges::any_of(
        asked_, [&](const std::string& name) { return !matches(texts, name).empty(); });
    const bool any_number =
        std::ranges::any_of(texts, [](const std::string& text) { return spelling().read(text); });
    if (texts.size() == columns && !any_number &&
        (is_used || (hash[1] != ' ' && delimiter != blanks))) {
      layout.names = std::move(texts);
      layout.body_start = layout.header_end = head->offset_of(find_line_end(hash));
    }
  }
  layout.is_one_row = is_one_row && layout.names.empty();
  layout.is_list =
      layout.is_one_row || (layout.names.empty() && layout.hints.keys.empty() && columns == 1);
}

void table_reading::choose_columns() {
  if (layout.is_one_row) {
    has_columns = true;
    if (!rows.back().has_number() && rows.back().count(gap) == 0) {
      const bool has_hash = std::find(rows.back().end, head->end(), '#') != head->end();
      fail_in(data_row, fmt::format("this row has no numbers, and no rows follow it{}",
                                    has_hash ? "; if a # is data, pass --no-comments" : ""));
    }
    layout.body_start = layout.first_row;
    return;
  }
  for (const std::string& name : layout.hints.keys) layout.keys.push_back(find_column(name));
  std::vector<std::size_t> chosen;
  chosen.reserve(layout.hints.columns.size());
  for (const std::string& name : layout.hints.columns) chosen.push_back(find_column(name));
  if (chosen.empty()) {
    chosen = first_numbers(layout.columns);
    std::erase_if(chosen, [&](std::size_t column) {
      return std::ranges::contains(layout.keys, column) ||
             (column == 0 && layout.hints.has_row_names);
    });
    if (chosen.size() != 1) {
      std::erase_if(chosen, [&](std::size_t column) {
        return count(number, column, data_row) == 0 &&
               (count(with_unit, column, data_row) == 0 || !is_mostly_numbers(column, data_row));
      });
    }
    if (chosen.empty())
      offer("the first rows have no numbers; check --delimiter, or choose one with --column:",
            first_numbers(layout.columns));
  }
  layout.scanned = chosen;
  has_columns = true;
  if (chosen.size() > 1 && layout.hints.columns.empty())
    offer("several columns hold numbers; choose one with --column:", chosen);
}

std::size_t table_reading::find_column(const std::string& name) const {
  const std::vector<std::size_t> found = matches(layout.names, name);
  if (found.size() > 1) offer("several columns match; choose one by its number:", found);
  const std::size_t column = found.empty() ? counting_number(name) - 1 : found[0];
  if (column < layout.columns) return column;
  offer(fmt::format("there is no column {}; the columns are", excerpt(name)),
        first_numbers(layout.columns));
}

void table_reading::offer(std::string_view problem, std::span<const std::size_t> offered) const {
  constexpr std::size_t most_shown = 20;
  std::vector<std::string> shown;
  for (const std::size_t column : offered.first(std::min(offered.size(), most_shown))) {
    shown.push_back(layout.names.empty()
                        ? std::to_string(column + 1)
                        : fmt::format("{} ({})", excerpt(layout.names[column]), column + 1));
  }
  misuse("{}: {} {}{}", source_->name(), problem, fmt::join(shown, ", "),
         offered.size() > most_shown ? ", ..." : "");
}

}  // namespace distscan::tool
