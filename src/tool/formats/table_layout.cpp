#include "formats/table_layout.hpp"

#include <fmt/ranges.h>

#include <boost/algorithm/string/predicate.hpp>
#include <span>

#include "failure.hpp"
#include "formats/numbers.hpp"
#include "formats/table_sample.hpp"

namespace distscan::tool {
namespace {

using names = std::vector<std::string>;

/// The cells called `name`: exactly or, if there is none, but for letter case.
std::vector<std::size_t> matches(const names& cells, const std::optional<std::string>& name) {
  std::vector<std::size_t> exact, loose;
  for (std::size_t index = 0; name && index < cells.size(); ++index) {
    if (boost::iequals(cells[index], *name))
      (cells[index] == *name ? exact : loose).push_back(index);
  }
  return exact.empty() ? loose : exact;
}

/// An integer, or 0 for any other text.
std::size_t whole_number(std::string_view text) {
  std::size_t number = 0;
  return read_number(text, number) == reading::number ? number : 0;
}

/// As do `12 kg`, `1O` and `$5`.
bool resembles_number(std::string_view text) {
  const auto* digit = std::ranges::find_if(text, is_digit);
  return digit != text.end() && digit - text.begin() <= 3 &&
         std::none_of(text.begin(), digit, [](unsigned char c) { return std::isalpha(c); });
}

class detector {
 public:
  detector(const file& source, const table_hints& hints)
      : source_(source), hints_(hints), sample_(sample_table(source, hints, head_)) {
    layout.delimiter = sample_.delimiter;
    layout.comments = hints.comments.value_or(true);
    layout.columns = sample_.columns;
    layout.body = head_.offset_of(head_.begin());
    layout.body_end = source.size();
    if (rows_.empty()) {
      if (hints.column || hints.key) fail("{}: the file has no rows", source.name());
      return;
    }
    find_numeric_columns(std::min(sample_.first + 1, rows_.size() - 1));
    find_body();
    layout.is_one_row = layout.names.empty() && data_ + 1 == rows_.size() && layout.columns > 1 &&
                        !hints.column && !hints.key;
    layout.is_list = layout.is_one_row || (layout.names.empty() && layout.columns == 1);
    if (!layout.is_one_row) choose_columns();
    if (!layout.is_list) find_total_row();
    layout.hash_may_be_data = !hints.comments && layout.delimiter != blanks && layout.columns > 1;
    layout.commas_may_delimit = layout.columns == 1 && layout.delimiter != ',' &&
                                !hints.delimiter && matches(layout.names, hints.column).empty();
  }

  table_layout layout;

 private:
  names cells_of(const char* row, const char* window_end = nullptr) const {
    row_cursor cursor(row, window_end ? window_end : head_.end(), layout.delimiter,
                      layout.comments);
    names cells;
    while (cursor.more && cells.size() <= most_columns) cells.push_back(cursor.next().unescaped());
    return cells;
  }

  bool fits(const sampled_row& row) const { return row.kinds.size() == layout.columns; }

  [[noreturn]] void fail_in(const char* row, std::string_view cause) const {
    fail_at(source_, head_.offset_of(row), cause);
  }

  /// Counts each column's numbers and words, from the row `from` down.
  void find_numeric_columns(std::size_t from) {
    numbers_.assign(layout.columns, 0);
    words_.assign(layout.columns, 0);
    for (const sampled_row& row : std::span(rows_).subspan(from)) {
      for (std::size_t index = 0; index < std::min(layout.columns, row.kinds.size()); ++index) {
        numbers_[index] += row.kinds[index] == sampled_row::number ? 1 : 0;
        words_[index] += row.kinds[index] == sampled_row::word ? 1 : 0;
      }
    }
  }

  bool is_numeric(std::size_t column) const { return numbers_[column] >= words_[column]; }

  /// The row with a name that the user gave in words, preferably one of the usual width.
  const sampled_row* header_by_name() const {
    const sampled_row* found = nullptr;
    for (const auto& name : {hints_.column, hints_.key}) {
      if (!name || whole_number(*name) > 0) continue;
      for (const sampled_row& row : rows_) {
        if (!row.has(sampled_row::word) || matches(cells_of(row.start), name).empty()) continue;
        if (fits(row)) return &row;
        if (found == nullptr) found = &row;
      }
    }
    return found;
  }

  /// The first row with words above numbers, unless a later one shows it to be a title.
  const sampled_row* header_by_words() const {
    const auto gaps = [](const sampled_row& row) {
      return std::ranges::count(row.kinds, sampled_row::gap);
    };
    const sampled_row& first = rows_[sample_.first];
    const sampled_row* found = nullptr;
    for (const sampled_row& row : std::span(rows_).first(sample_.first + 1)) {
      bool heads_numbers = false;
      for (std::size_t index = 0; fits(row) && index < layout.columns; ++index) {
        const bool above_number = fits(first) && first.kinds[index] == sampled_row::number;
        heads_numbers |=
            row.kinds[index] == sampled_row::word && (above_number || is_numeric(index));
      }
      if (!heads_numbers) continue;
      if (found == nullptr || (!row.has(sampled_row::number) && gaps(row) < gaps(*found)) ||
          (row.after_blank && layout.columns == 1)) {
        found = &row;
      }
    }
    return found;
  }

  /// Whether a row that could be data has names that are numbers.
  bool has_numbers_for_names(const sampled_row& row) const {
    if (layout.columns > most_columns) return false;
    const names cells = cells_of(row.start);
    const std::size_t asked = whole_number(hints_.column.value_or(""));
    if (!matches(cells, hints_.column).empty() &&
        (asked > cells.size() || asked == 0 || !is_numeric(asked - 1)))
      return true;
    if (data_ + 1 == rows_.size() || !fits(rows_[data_ + 1])) return false;

    const names below = cells_of(rows_[data_ + 1].start);
    const auto is_year = [](const std::string& text) { return whole_number(text) - 1900 <= 200; };
    bool counts_up = cells.size() > 1 && cells[0].empty();  // as pandas names columns: ,0,1,2
    bool years = row.kinds[0] == sampled_row::word && row.has(sampled_row::number);
    for (std::size_t index = 1; index < cells.size(); ++index) {
      counts_up = counts_up && cells[index] == std::to_string(index - 1);
      years = years && (row.kinds[index] != sampled_row::number ||
                        (is_year(cells[index]) && !is_year(below[index])));
    }
    if (years || counts_up)
      fail_in(row.start, "this row could be a header or data; " + settle_header);
    return false;
  }

  /// A comment that names the columns, as `numpy.savetxt` writes one.
  void take_names_from_comment(const char* hash) {
    if (hash == nullptr || layout.columns == 1) return;
    const names cells = cells_of(hash + 1);
    const bool named =
        !matches(cells, hints_.column).empty() || !matches(cells, hints_.key).empty();
    if (cells.size() != layout.columns || std::ranges::any_of(cells, decimal_mark_of_cell)) return;
    if (!named && (hash[1] == ' ' || layout.delimiter == blanks)) return;
    layout.names = cells;
    layout.header_end = head_.offset_of(find_line_end(hash));
  }

  static bool decimal_mark_of_cell(const std::string& text) {
    return decimal_mark_of(text).has_value();
  }

  void find_body() {
    // Without a header, the data starts at the first row that is as wide as the rest or starts
    // with a number: a ragged row must not pass for a title.
    while (!fits(rows_[data_]) && rows_[data_].kinds[0] != sampled_row::number) ++data_;
    const sampled_row& top = rows_[data_];
    if (hints_.header != false) {
      header_ = header_by_name();
      if (header_ == nullptr && rows_.size() > 1) header_ = header_by_words();
      if (header_ == nullptr && data_ > 0 && layout.delimiter != blanks && !top.after_blank &&
          rows_[data_ - 1].kinds.size() > 1) {
        header_ = &rows_[data_ - 1];  // of the wrong width, which the rows will show
      }
      const bool only_words = rows_.size() > 1 && !rows_[sample_.first].has(sampled_row::number);
      if (header_ == nullptr && (hints_.header || (only_words && top.has(sampled_row::word)) ||
                                 (fits(top) && has_numbers_for_names(top)))) {
        header_ = &top;
      }
    }
    if (header_ == nullptr) {
      layout.body = head_.offset_of(top.start);
      if (hints_.header != false) take_names_from_comment(top.comment);
    } else {
      if (header_->end - header_->start > static_cast<std::ptrdiff_t>(longest_row)) {
        fail_in(header_->start, "this row is over the limit of 16 MiB");
      }
      data_ = header_ - rows_.data() + 1;
      layout.names = cells_of(header_->start);
      layout.columns = layout.names.size();
      row_cursor cursor(header_->start, head_.end(), layout.delimiter, layout.comments);
      while (cursor.more) cursor.next();
      if (cursor.broken) fail_in(header_->start, "a quote in this row is not closed");
      layout.header_end = head_.offset_of(cursor.cell_end);
      layout.body = head_.offset_of(header_->end);
    }
    find_numeric_columns(data_);
  }

  std::string describe(const std::vector<std::size_t>& columns) const {
    constexpr std::size_t most_shown = 20;
    names shown;
    for (const std::size_t column :
         std::span(columns).first(std::min(columns.size(), most_shown))) {
      shown.push_back(layout.names.empty()
                          ? std::to_string(column + 1)
                          : fmt::format("{} ({})", excerpt(layout.names[column]), column + 1));
    }
    return fmt::format("{}{}", fmt::join(shown, ", "), columns.size() > most_shown ? ", ..." : "");
  }

  std::vector<std::size_t> columns_where(auto wanted) const {
    std::vector<std::size_t> found;
    for (std::size_t column = 0; column < layout.columns; ++column) {
      if (wanted(column)) found.push_back(column);
    }
    return found;
  }

  std::size_t find_column(const std::string& name) const {
    const std::vector<std::size_t> found = matches(layout.names, name);
    if (found.size() == 1) return found[0];
    if (found.size() > 1) {
      misuse("{}: several columns match; choose one by its number: {}", source_.name(),
             describe(found));
    }
    if (whole_number(name) - 1 < layout.columns) return whole_number(name) - 1;
    misuse("{}: there is no column {}; the columns are {}", source_.name(), excerpt(name),
           describe(columns_where([](std::size_t) { return true; })));
  }

  std::size_t only_numeric_column() const {
    auto found = columns_where([&](std::size_t c) { return c != layout.key && numbers_[c] > 0; });
    if (found.size() > 1) {
      misuse("{}: several columns hold numbers; choose one with --column: {}", source_.name(),
             describe(found));
    }
    if (found.empty()) found = columns_where([&](std::size_t c) { return c != layout.key; });
    if (found.size() == 1) return found[0];
    misuse("{}: no column starts with plain numbers; choose one with --column: {}", source_.name(),
           describe(found));
  }

  void choose_columns() {
    if (layout.columns > most_columns) {
      fail_in(rows_[sample_.first].start, "this row is over the limit of 1,000,000 cells");
    }
    if (hints_.key) layout.key = find_column(*hints_.key);
    layout.column = hints_.column ? find_column(*hints_.column) : only_numeric_column();
    if (layout.key) layout.is_list = false;
    if (header_ == nullptr || hints_.header || !matches(layout.names, hints_.column).empty())
      return;
    if (const std::string& name = layout.names[layout.column]; resembles_number(name)) {
      fail_in(header_->start, fmt::format("{} could be a column's name or a value; {}",
                                          excerpt(name), settle_header));
    }
  }

  /// A last row labelled Total would be counted twice.
  void find_total_row() {
    if (hints_.last_row_is_total == false || data_ + 1 >= rows_.size()) return;
    const std::uint64_t size = std::min<std::uint64_t>(
        layout.body_end - layout.body, hints_.last_row_is_total ? longest_row : 1 << 16);
    text_window tail;
    tail.load(source_, layout.body_end - size, size);
    const char* row = tail.end();
    for (bool skipped = true; skipped;) {
      if (row == tail.begin()) return;
      const char* end = --row + 1;
      while (row > tail.begin() && !is_line_end(row[-1])) --row;
      skipped = is_blank({row, std::min(end, find_line_end(row))}, layout.delimiter) ||
                (layout.comments && starts_comment(skip_padding(row, layout.delimiter)));
    }
    if (hints_.last_row_is_total) {
      layout.body_end = tail.offset_of(row);
      return;
    }
    const names cells = cells_of(row, tail.end());
    for (const char* label : {"total", "totals", "total:", "grand total", "sum"}) {
      const auto has_label = [&](const sampled_row& other) {
        return head_.offset_of(other.start) != tail.offset_of(row) &&
               !matches(cells_of(other.start), label).empty();
      };
      if (matches(cells, label).empty() ||
          std::any_of(rows_.begin() + data_, rows_.end(), has_label))
        continue;
      fail_at(source_, tail.offset_of(row),
              "this looks like a row of totals; say which with --total-row or --no-total-row");
    }
  }

  inline static const std::string settle_header = "say which with --header or --no-header";

  const file& source_;
  const table_hints& hints_;
  text_window head_;
  table_sample sample_;
  const std::vector<sampled_row>& rows_ = sample_.rows;
  const sampled_row* header_ = nullptr;
  std::size_t data_ = 0;  // the first row of data
  std::vector<int> numbers_, words_;
};

}  // namespace

table_layout detect_layout(const file& source, const table_hints& hints) {
  return detector(source, hints).layout;
}

void fail_at(const file& source, std::uint64_t offset, std::string_view cause) {
  constexpr std::uint64_t step = 1 << 20;
  std::uint64_t line = 1;
  text_window text;
  for (std::uint64_t start = 0; start < offset; start += step) {
    const std::size_t count = std::min(step, offset - start);
    text.load(source, start, std::min(count + 1, source.size() - start));
    for (const char* at = text.begin(); at < text.begin() + count; ++at) {
      line += at[0] == '\n' || (at[0] == '\r' && at[1] != '\n') ? 1 : 0;
    }
  }
  fail("{}:{}: {}", source.name(), line, cause);
}

}  // namespace distscan::tool
