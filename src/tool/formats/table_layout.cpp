#include "formats/table_layout.hpp"

#include <fmt/ranges.h>

#include <numeric>

#include "failure.hpp"
#include "formats/numbers.hpp"
#include "formats/table_header.hpp"

namespace distscan::tool {
namespace {

using column_list = std::vector<std::size_t>;

/// As do `12 kg`, `1O` and `$5`.
bool resembles_number(std::string_view text) {
  const std::size_t digit = text.find_first_of("0123456789");
  return digit <= 3 && std::ranges::none_of(text.substr(0, digit),
                                            [](unsigned char c) { return std::isalpha(c); });
}

class detector {
 public:
  detector(const file& source, const table_hints& hints)
      : source_(source), hints_(hints), sample_(sample_table(source, hints, head_)) {
    layout.delimiter = sample_.delimiter;
    layout.comments = sample_.comments;
    layout.columns = sample_.columns;
    layout.body_start = head_.offset_of(head_.begin());
    layout.body_end = source.size();
    if (rows_.empty()) {
      if (hints.column || hints.key) fail("{}: the file has no rows", source.name());
      return;
    }
    top_ = find_header(sample_, hints);
    if (top_.is_doubtful) ask_if_header(rows_[top_.data_row], "this row could be a header or data");
    if (top_.data_row > 0) layout.body_start = head_.offset_of(rows_[top_.data_row - 1].end);
    top_.has_header ? take_names(rows_[top_.data_row - 1]) : take_names_from_comment();

    const bool is_bare = layout.names.empty() && !hints.key;
    layout.is_one_row =
        is_bare && !hints.column && layout.columns > 1 && top_.data_row + 1 == rows_.size();
    layout.is_list = layout.is_one_row || (is_bare && layout.columns == 1);
    if (layout.is_one_row) {
      if (rows_.back().count(sampled_row::word) == layout.columns)
        fail_in(rows_.back(), "this row has no numbers, and no rows follow it");
      layout.body_start = head_.offset_of(rows_.back().start);
      return;
    }
    choose_columns();
    find_total_row();
  }

  table_layout layout;

 private:
  [[noreturn]] void fail_in(const sampled_row& row, std::string_view cause) const {
    fail_at(source_, head_.offset_of(row.start), cause);
  }

  [[noreturn]] void ask_if_header(const sampled_row& row, const std::string& doubt) const {
    fail_in(row, doubt + "; say which with --header or --no-header");
  }

  void check_limits(const sampled_row& row) const {
    if (row.kinds.size() > most_columns)
      fail_in(row, "this row is over the limit of 1,000,000 cells");
    if (std::cmp_greater(row.end - row.start, longest_row))
      fail_in(row, "this row is over the limit of 16 MiB");
  }

  void take_names(const sampled_row& header) {
    row_cursor cursor(header.start, head_.end(), layout.delimiter, layout.comments);
    while (cursor.more) cursor.next();
    if (cursor.broken) fail_in(header, "a quote in this row is not closed");
    check_limits(header);
    layout.names = sample_.cells(header.start);
    layout.columns = layout.names.size();
    layout.header_end = head_.offset_of(cursor.cell_end);
  }

  /// As `numpy.savetxt` writes them, or as in `#id,value`.
  void take_names_from_comment() {
    const char* hash = rows_[top_.data_row].comment;
    if (hash == nullptr || hints_.header == false || layout.columns == 1) return;
    std::vector<std::string> cells = sample_.cells(hash + 1);
    const bool is_used =
        !matches(cells, hints_.column).empty() || !matches(cells, hints_.key).empty();
    const bool has_numbers = std::ranges::any_of(
        cells, [](const std::string& text) { return decimal_mark_of(text).has_value(); });
    if (cells.size() != layout.columns || has_numbers) return;
    if (!is_used && (hash[1] == ' ' || layout.delimiter == blanks)) return;
    layout.names = std::move(cells);
    layout.body_start = layout.header_end = head_.offset_of(find_line_end(hash));
  }

  column_list all_columns() const {
    column_list columns(layout.columns);
    std::iota(columns.begin(), columns.end(), 0);
    return columns;
  }

  [[noreturn]] void offer(std::string_view problem, const column_list& columns) const {
    constexpr std::size_t most_shown = 20;
    std::vector<std::string> shown;
    for (const std::size_t column :
         std::span(columns).first(std::min(columns.size(), most_shown))) {
      shown.push_back(layout.names.empty()
                          ? std::to_string(column + 1)
                          : fmt::format("{} ({})", excerpt(layout.names[column]), column + 1));
    }
    misuse("{}: {} {}{}", source_.name(), problem, fmt::join(shown, ", "),
           columns.size() > most_shown ? ", ..." : "");
  }

  std::size_t find_column(const std::string& name) const {
    const column_list found = matches(layout.names, name);
    if (found.size() == 1) return found[0];
    if (found.size() > 1) offer("several columns match; choose one by its number:", found);
    if (const std::size_t column = counting_number(name) - 1; column < layout.columns)
      return column;
    offer(fmt::format("there is no column {}; the columns are", excerpt(name)), all_columns());
  }

  std::size_t only_numeric_column() const {
    column_list others = all_columns();
    std::erase(others, layout.key);
    if (others.size() == 1) return others[0];
    column_list numeric = others;
    std::erase_if(numeric, [&](std::size_t column) {
      return sample_.count(sampled_row::number, column, top_.data_row) == 0;
    });
    if (numeric.size() == 1) return numeric[0];
    if (numeric.empty())
      offer("the first rows have no plain numbers; choose one with --column:", all_columns());
    offer("several columns hold numbers; choose one with --column:", numeric);
  }

  void choose_columns() {
    if (layout.columns > most_columns) check_limits(rows_[sample_.first_numeric]);
    if (hints_.key) layout.key = find_column(*hints_.key);
    layout.column = hints_.column ? find_column(*hints_.column) : only_numeric_column();
    const bool is_named = !matches(layout.names, hints_.column).empty();
    if (top_.has_header && !hints_.header && !is_named &&
        resembles_number(layout.names[layout.column])) {
      ask_if_header(rows_[top_.data_row - 1],
                    excerpt(layout.names[layout.column]) + " could be a column's name or a value");
    }
    layout.hash_may_be_data = !hints_.comments && layout.delimiter != blanks && layout.columns > 1;
    layout.commas_may_delimit =
        layout.columns == 1 && layout.delimiter != ',' && !hints_.delimiter && !is_named;
  }

  /// The start of the last row in `tail` that is neither blank nor a comment, or null.
  const char* last_row(const text_window& tail) const {
    const char* last = nullptr;
    for (const char *row = tail.begin(), *end; row < tail.end(); row = end + 1) {
      end = find_line_end(row);
      const bool is_comment =
          layout.comments && starts_comment(skip_padding(row, layout.delimiter));
      if (!is_comment && !is_blank({row, end}, layout.delimiter)) last = row;
    }
    return last;
  }

  /// A last row of totals would be counted twice.
  void find_total_row() {
    const std::optional<bool> is_total = hints_.last_row_is_total;
    if (!is_total.value_or(top_.data_row + 1 < rows_.size() && layout.columns > 1)) return;
    const std::uint64_t size =
        std::min(layout.body_end - layout.body_start, is_total ? longest_row : 64 << 10);
    text_window tail;
    tail.load(source_, layout.body_end - size, size);
    const char* row = last_row(tail);
    if (row == nullptr) return;
    if (is_total) {
      layout.body_end = tail.offset_of(row);
      return;
    }
    const std::vector<std::string> cells = sample_.cells(row, &tail);
    for (const char* label : {"total", "totals", "total:", "grand total", "sum"}) {
      const auto shares_label = [&](const sampled_row& other) {
        return head_.offset_of(other.start) != tail.offset_of(row) &&
               !matches(sample_.cells(other.start), label).empty();
      };
      if (!matches(cells, label).empty() &&
          std::none_of(rows_.begin() + top_.data_row, rows_.end(), shares_label)) {
        fail_at(source_, tail.offset_of(row),
                "this looks like a row of totals; say which with --total-row or --no-total-row");
      }
    }
  }

  const file& source_;
  const table_hints& hints_;
  text_window head_;
  const table_sample sample_;
  const std::vector<sampled_row>& rows_ = sample_.rows;
  table_top top_;
};

}  // namespace

table_layout detect_layout(const file& source, const table_hints& hints) {
  return detector(source, hints).layout;
}

}  // namespace distscan::tool
