#include "tables/total_rows.hpp"

#include <algorithm>

#include "numbers/spelling.hpp"

namespace distscan::tool {

bool is_total_label(std::string_view text) {
  constexpr std::string_view breaks = " :-";
  text = text.substr(0, text.find_last_not_of(breaks) + 1);
  text.remove_prefix(std::min(text.find_first_not_of(breaks), text.size()));
  const std::string_view first = text.substr(0, text.find_first_of(breaks));
  const std::string_view last = text.substr(text.find_last_of(breaks) + 1);
  const auto matches = [](char c, char lower) {
    return c == lower || (c >= 'A' && c <= 'Z' && c + 32 == lower);
  };
  return std::ranges::any_of(total_labels, [&](std::string_view label) {
    return std::ranges::equal(first, label, matches) || std::ranges::equal(last, label, matches);
  });
}

void settle_last_row(const file& source, const table_reading& reading, table_layout& layout) {
  const std::optional<bool> is_total = layout.hints.last_row_is_total;
  const std::span data = std::span(reading.rows).subspan(reading.data_row);
  if (layout.is_one_row || !is_total.value_or(data.size() > 1 && layout.columns > 1)) return;
  const std::uint64_t size =
      std::min(layout.body_end - layout.body_start, is_total ? longest_row : 64 << 10);
  text_window tail;
  tail.load(source, layout.body_end - size, size);
  constexpr std::ptrdiff_t footer_size = 4096;
  const auto is_number = [](const std::string& text) { return spelling().read(text); };
  const char *last = nullptr, *last_numeric = nullptr;  // which differ if there is a footer
  for (const char *row = tail.begin(), *end; row < tail.end(); row = end + 1) {
    end = find_line_end(row);
    const bool is_comment = layout.comments && starts_comment(skip_padding(row, layout.delimiter));
    if (is_comment || is_blank({row, end}, layout.delimiter)) continue;
    last = row;
    if (tail.end() - end < footer_size && std::ranges::any_of(reading.cells(row, &tail), is_number))
      last_numeric = row;
  }

  // Its label says so, or it lacks the label that the rows above all have.
  const auto looks_like_totals = [&](const char* row) {
    const std::vector<std::string> cells = reading.cells(row, &tail);
    const auto has_word = [&](const sampled_row& other) {
      return other.count(sampled_row::word) > 0 ||
             reading.head->offset_of(other.start) == tail.offset_of(row);
    };
    const auto is_word = [&](const std::string& text) {
      return !layout.hints.is_gap(text) && !is_number(text);
    };
    const bool is_labelled = !layout.hints.subtotals.has_value() && layout.keys.empty() &&
                             std::ranges::any_of(cells, is_total_label);
    return is_labelled ||
           (data.size() > 2 && cells[0].empty() && std::ranges::none_of(cells, is_word) &&
            std::ranges::all_of(data, has_word));
  };
  if (last == nullptr) return;
  if (last_numeric != nullptr && !looks_like_totals(last) && looks_like_totals(last_numeric))
    last = last_numeric;
  if (is_total) {
    layout.body_end = tail.offset_of(last);
  } else if (looks_like_totals(last)) {
    fail_at(source, tail.offset_of(last),
            "this looks like a row of totals; say which with --total-row or --no-total-row");
  }
}

}  // namespace distscan::tool
