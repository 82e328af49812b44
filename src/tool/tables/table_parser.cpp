#include "tables/table_parser.hpp"

#include <cctype>

#include "failure.hpp"
#include "tables/total_rows.hpp"

namespace distscan::tool {
namespace {

/// A row runs out of the window, so the block must be read again through a longer one.
struct window_too_short {};

/// The label of a total is in one of a row's first cells.
constexpr std::size_t label_columns = 3;

[[noreturn]] void reject(std::string complaint) { throw bad_cell{std::move(complaint)}; }

}  // namespace

/// Fills the block from the window as it is now.
class table_parser::row_reader {
 public:
  row_reader(table_parser& parser, std::span<const notation> written)
      : parser_(parser),
        block_(parser.block),
        layout_(parser.layout_),
        end_(parser.window_.end()),
        reaches_end_(parser.window_.offset_of(end_) == layout_.body_end),
        capacity_(block_.columns[0].numbers.size()),
        keys_(layout_.keys.size()),
        values_(written.size()) {
    for (std::size_t index = 0; index < written.size(); ++index) {
      columns_.emplace_back(layout_, written[index], block_.columns[index]);
    }
  }

  void read_rows(const char* first, const char* limit, std::uint64_t most) {
    first_ = row_ = first;
    try {
      if (layout_.is_one_row) {
        while (row_ < limit && block_.rows < most) row_ = read_list_cell();
      } else if (!layout_.is_list) {
        read_rows(limit, most);
      } else if (const fast_path path = columns_[0].quick().path; path == fast_path::integer) {
        read_lines(limit, most, std::integral_constant<fast_path, fast_path::integer>());
      } else if (path == fast_path::decimal) {
        read_lines(limit, most, std::integral_constant<fast_path, fast_path::decimal>());
      } else {
        read_lines(limit, most, path);
      }
      row_ = std::min(row_, end_);
      for (column_reader& column : columns_) column.finish(block_.rows);
      for (const column_cells& column : block_.columns) block_.gaps += column.gaps;
      block_.outcome = ending::complete;
    } catch (const wider_notation& wanted) {
      block_.outcome = ending::needs_widening;
      block_.wanted = wanted;
    } catch (bad_cell& bad) {
      block_.outcome = ending::bad_row;
      block_.complaint = std::move(bad.complaint);
      if (bad.is_word && !layout_.is_one_row) block_.complaint += hint_for_words();
    }
    block_.text = {first, row_};
    block_.end = place();
  }

 private:
  std::uint64_t place() const { return parser_.window_.offset_of(row_); }

  /// To be called before anything is concluded from the text up to `reached`.
  void check_extent(const char* reached, bool broken = false) const {
    if (static_cast<std::size_t>(reached - row_) > longest_row) {
      reject(broken ? "a quote in this row is not closed within 16 MiB"
                    : "this row is over the limit of 16 MiB");
    }
    if (reached >= end_ && !reaches_end_) throw window_too_short{};
    if (broken) reject("a quote in this row is not closed");
  }

  bool at_comment() const {
    return layout_.comments && *row_ <= '#' &&
           starts_comment(skip_padding(row_, layout_.delimiter));
  }

  row_cursor cursor() const { return {row_, end_, layout_.delimiter, layout_.comments}; }

  /// Words near the top may be a header or units, which the first rows did not show.
  std::string_view hint_for_words() const {
    if (place() == layout_.first_row && !layout_.names.empty())
      return "; if this row holds units, pass --units-row";
    if (place() > layout_.first_row + 1000 || !layout_.names.empty()) return {};
    return "; if this row is the header, pass --column with its name";
  }

  /// Returns the index of the row being read.
  std::size_t make_room() {
    if (block_.rows == capacity_) [[unlikely]] {
      capacity_ += capacity_ / 2 + 16;
      for (column_reader& column : columns_) column.make_room(capacity_);
    }
    return block_.rows;
  }

  const char* next_row(const char* line_end, const char* limit) const {
    return line_end + (line_end + 1 < limit && line_end[1] == '\n' ? 2 : 1);
  }

  /// Ordinary rows stay within these two functions. The `read_plain` functions do what `read_row`
  /// would, or else nothing, and return null.
  [[gnu::flatten]] void read_rows(const char* limit, std::uint64_t most) {
    while (row_ < limit && block_.rows < most) {
      const char* line_end = read_plain_row();
      row_ = next_row(line_end != nullptr ? line_end : read_row(), limit);
    }
  }

  /// `path` is a constant where that pays. The state is in locals, which the stores cannot alias.
  [[gnu::flatten]] void read_lines(const char* limit, std::uint64_t most, auto path) {
    while (row_ < limit && block_.rows < most) {
      std::size_t row = make_room();
      const quick_reader column = columns_[0].quick();
      const char* const window_end = end_;
      const char* at = row_;
      for (const std::size_t last = std::min<std::uint64_t>(most, capacity_);
           at < limit && row < last; ++row) {
        const char* end = column.read(path, at, window_end, row);
        if (end == nullptr || !is_line_end(*end) || end >= window_end || end - at > 1000) break;
        at = next_row(end, limit);
      }
      row_ = row == std::exchange(block_.rows, row) ? next_row(read_row(), limit) : at;
    }
  }

  bool is_within_limits(const char* reached) const {
    return reached < end_ && static_cast<std::size_t>(reached - row_) <= longest_row;
  }

  const char* read_plain_row() {
    if (at_comment()) return nullptr;
    const std::size_t row = make_room();
    row_cursor cells = cursor();
    for (const role& use : parser_.roles_) {
      if (!cells.more) return nullptr;
      if (use.scanned >= 0) {
        const quick_reader& column = columns_[use.scanned].quick();
        const char* end = column.read(column.path, cells.at, end_, row);
        if (end == nullptr || use.key >= 0 || !cells.skip_to(end)) return nullptr;
      } else if (const cell found = cells.next();
                 is_total(use, found) || is_loose_sign(use, found)) {
        return nullptr;
      } else if (use.key >= 0) {
        keys_[use.key] = found;
      }
    }
    if (cells.more || cells.broken || !is_within_limits(cells.at)) return nullptr;
    end_row(cells.cell_end);
    return cells.at;
  }

  static bool is_total(const role& use, const cell& found) {
    return use.may_be_label && marks_total(found.text);
  }

  /// Between blanks, `- 5` and `-$ 5` would lose their signs.
  static bool is_loose_sign(const role& use, const cell& found) {
    const std::string_view text = found.text;
    const auto is_alphanumeric = [](unsigned char letter) { return std::isalnum(letter) != 0; };
    if (!use.may_be_sign || text.empty() || text.size() > 8) return false;
    if (is_alphanumeric(text.front()) && is_alphanumeric(text.back())) return false;
    return std::ranges::none_of(text, is_digit) && spelling().read(std::string(text) + " 0");
  }

  void end_row(const char* last_cell_end) {
    ++block_.rows;
    if (!layout_.is_list) block_.row_ends.push_back(last_cell_end - first_);
    if (keys_.empty()) return;
    block_.keys.push_back(keys_.size() == 1 && !keys_[0].escaped ? keys_[0].text : build_key());
  }

  /// Each part but the last has its length in front, so that no two lists of cells make one key.
  [[gnu::noinline]] std::string_view build_key() {
    std::deque<std::string>& built = parser_.built_keys_;
    std::size_t room = 0;
    for (const cell& part : keys_) room += 1 + sizeof(std::uint32_t) + part.text.size();
    if (built.empty() || built.back().capacity() - built.back().size() < room) {
      built.emplace_back().reserve(std::max<std::size_t>(room, 64 << 10));
    }
    std::string& text = built.back();
    const std::size_t start = text.size();
    for (const cell& part : keys_) {
      const std::string unescaped = part.escaped ? part.unescaped() : std::string();
      const std::string_view unquoted = part.escaped ? unescaped : part.text;
      if (const std::uint32_t length = unquoted.size(); &part != &keys_.back()) {
        text += static_cast<char>(std::min(length, 255U));
        if (length >= 255) text.append(reinterpret_cast<const char*>(&length), sizeof length);
      }
      text += unquoted;
    }
    return std::string_view(text).substr(start);
  }

  /// Returns the row's line end.
  [[gnu::noinline]] const char* read_row() {
    if (at_comment()) return read_comment();
    row_cursor cells = cursor();
    std::size_t count = 0;
    bool has_label = false;
    std::string_view sign;
    for (; cells.more && count < layout_.columns; ++count) {
      const cell found = cells.next();
      const role& use = parser_.roles_[count];
      if (use.scanned >= 0) values_[use.scanned] = found.trimmed().text;
      if (use.key >= 0) keys_[use.key] = found;
      has_label = has_label || is_total(use, found);
      if (cells.more && is_loose_sign(use, found)) sign = found.text;
    }
    const char* last_cell_end = cells.cell_end;
    // Empty cells past the last column are a trailing delimiter.
    for (std::size_t seen = count + 1; cells.more; ++seen) {
      if (!cells.next().text.empty()) count = seen;
    }
    check_extent(cells.at, cells.broken);
    const bool is_subtotal = has_label && layout_.hints.subtotals;
    block_.subtotals += is_subtotal ? 1 : 0;
    if (is_subtotal || is_blank({row_, cells.at}, layout_.delimiter)) return cells.at;
    if (!sign.empty())
      reject(fmt::format(
          "{} could be part of the number after it; pass --delimiter space if it is not",
          excerpt(sign)));
    if (count != layout_.columns) reject_width(count, {row_, cells.at});
    if (has_label && !std::ranges::all_of(values_, &std::string_view::empty)) {
      reject(
          "this looks like a row of totals; pass over such rows with --subtotals, or count them "
          "with --no-subtotals");
    }
    const std::size_t row = make_room();
    for (block_.column = 0; block_.column < columns_.size(); ++block_.column) {
      columns_[block_.column].read(values_[block_.column], row, place());
    }
    end_row(last_cell_end);
    return cells.at;
  }

  [[noreturn]] void reject_width(std::size_t count, std::string_view row) const {
    const bool may_be_named =
        count == layout_.columns + 1 && place() == layout_.first_row && !layout_.names.empty();
    reject(fmt::format(
        "this row has {} cell{}, but the table has {} column{}: {}{}", count, count == 1 ? "" : "s",
        layout_.columns, layout_.columns == 1 ? "" : "s", excerpt(row),
        may_be_named ? "; if rows start with a name that the header lacks, pass --row-names" : ""));
  }

  const char* read_comment() const {
    const char* line_end = find_line_end(row_);
    check_extent(line_end);
    if (layout_.hints.comments || layout_.delimiter == blanks || layout_.columns == 1)
      return line_end;
    row_cursor cells(row_, line_end, layout_.delimiter, false);
    std::size_t count = 0;
    bool has_value = false;
    for (; cells.more; ++count) {
      const std::string_view text = cells.next().trimmed().text;
      // A spreadsheet writes #### for a number that is too wide.
      has_value = has_value || (count < layout_.columns && parser_.roles_[count].scanned >= 0 &&
                                (spelling().read(text) || text.ends_with('#')));
    }
    if (has_value && count == layout_.columns) {
      reject("this line could be a comment or data; say which with --comments or --no-comments");
    }
    return line_end;
  }

  /// Returns the start of the next cell or, after the last, the end of the file.
  const char* read_list_cell() {
    row_cursor cells = cursor();
    column_reader& column = columns_[0];
    const std::size_t row = make_room();
    const char* quick_end = column.quick().read(column.quick().path, row_, end_, row);
    const bool is_plain = quick_end != nullptr && cells.skip_to(quick_end);
    const std::string_view text =
        is_plain ? std::string_view(row_, quick_end) : cells.next().trimmed().text;
    check_extent(cells.at, cells.broken);
    if (cells.more || !text.empty()) {
      if (!is_plain) column.read(text, row, place());
      ++block_.rows;
    }
    if (cells.more) return cells.at;
    if (!reaches_end_ && static_cast<std::size_t>(end_ - row_) <= longest_row)
      throw window_too_short{};
    for (row_ = cells.at + 1; row_ < end_; row_ = find_line_end(row_) + 1) {
      if (!at_comment() && !is_blank({row_, find_line_end(row_)}, layout_.delimiter)) break;
    }
    if (row_ >= end_ && reaches_end_) return end_;
    reject(
        "the row above is over a table's limits of 16 MiB and 1,000,000 cells, and a list has only "
        "one row");
  }

  table_parser& parser_;
  table_block& block_;
  const table_layout& layout_;
  const char* const end_;
  const bool reaches_end_;
  std::size_t capacity_;  // in rows
  std::vector<column_reader> columns_;
  /// The cells of the row being read.
  std::vector<cell> keys_;
  std::vector<std::string_view> values_;
  const char* first_ = nullptr;
  const char* row_ = nullptr;
};

table_parser::table_parser(const file& source, const table_layout& layout)
    : source_(source), layout_(layout), roles_(layout.is_one_row ? 1 : layout.columns) {
  block.columns.resize(layout.scanned.size());
  for (std::int32_t index = 0; const std::size_t column : layout.scanned) {
    if (std::exchange(roles_[column].scanned, index++) >= 0)
      misuse("--column names column {} twice", column + 1);
    if (column > 0)
      roles_[column - 1].may_be_sign = layout.delimiter == blanks && !layout.hints.delimiter;
  }
  for (std::int32_t index = 0; const std::size_t column : layout.keys) roles_[column].key = index++;
  if (!layout.hints.subtotals.value_or(layout.hints.last_row_is_total != false)) return;
  for (role& use : std::span(roles_).first(std::min(roles_.size(), label_columns))) {
    // Under --by, rows with such a key are a group of their own, and count towards no other.
    use.may_be_label = use.scanned < 0 && (use.key < 0 || layout.hints.subtotals);
  }
}

void table_parser::parse(std::span<const notation> written, std::uint64_t start, bool at_row,
                         std::uint64_t limit, std::uint64_t most) {
  limit = std::max(start, limit);
  overhang_ = std::clamp<std::uint64_t>(overhang_, 4096, limit - start + 4096);
  for (;;) {
    static_cast<findings&>(block) = {};
    block.keys.clear();
    block.row_ends.clear();
    built_keys_.clear();

    const std::uint64_t from = at_row ? start : start - 1;
    const std::uint64_t to =
        std::min(limit + std::min(overhang_, longest_row + 1), layout_.body_end);
    window_.load(source_, from, to - from);
    const char* first = window_.begin();
    if (!at_row) {
      first = find_stop(first, layout_.is_one_row ? layout_.delimiter : '\n') + 1;
      if (layout_.is_one_row && layout_.delimiter == blanks) first = skip_padding(first, blanks);
      first = std::min(first, window_.end());
    }
    block.start = window_.offset_of(first);
    try {
      return row_reader(*this, written).read_rows(first, window_.at(limit), most);
    } catch (const window_too_short&) {
      overhang_ *= 4;
    }
  }
}

}  // namespace distscan::tool
