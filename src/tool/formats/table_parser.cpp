#include "formats/table_parser.hpp"

#include "failure.hpp"
#include "formats/numbers.hpp"

namespace distscan::tool {
namespace {

using ending = findings::ending;

/// Ends the block at the current row.
struct stop {
  ending outcome;
  std::string complaint = {};
};

/// A row runs out of the window, so the block must be read again through a longer one.
struct window_too_short {};

[[noreturn]] void reject(std::string complaint) {
  throw stop{ending::bad_row, std::move(complaint)};
}

}  // namespace

/// Fills the block from the window as it is now, with numbers of type T.
template <class T>
class table_parser::row_reader {
 public:
  row_reader(table_parser& parser, const notation& written)
      : parser_(parser),
        block_(parser.block),
        layout_(parser.layout_),
        written_(written),
        end_(parser.window_.end()),
        reaches_end_(parser.window_.offset_of(end_) == layout_.body_end) {
    // Programs write lists, comma-separated and blank-separated text, and always mean a point.
    const bool may_be_localised = layout_.columns == 1
                                      ? !layout_.is_list
                                      : layout_.delimiter != ',' && layout_.delimiter != blanks;
    mark_needs_proof_ = !written.mark_is_fixed && (written.decimal_mark == ',' || may_be_localised);
    visit_type(written.type, [&]<class Declared>(std::type_identity<Declared>) {
      if constexpr (std::integral<T> && std::integral<Declared>) {
        least_ = static_cast<T>(std::numeric_limits<Declared>::min());
        greatest_ = static_cast<T>(std::numeric_limits<Declared>::max());
      }
    });
  }

  void run(const char* first, const char* limit, std::uint64_t most) {
    first_ = row_ = first;
    try {
      if (layout_.is_one_row) {
        while (row_ < limit && block_.values < most) row_ = read_list_cell();
      } else {
        read_rows(limit, most);
      }
      row_ = std::min(row_, end_);
      block_.outcome = ending::complete;
    } catch (stop& stopped) {
      block_.outcome = stopped.outcome;
      block_.complaint = std::move(stopped.complaint);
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

  /// Ordinary rows stay within this function, with its state in registers.
  [[gnu::flatten]] void read_rows(const char* limit, std::uint64_t most) {
    const bool is_list = layout_.is_list;
    while (row_ < limit && block_.values < most) {
      const char* line_end = is_list ? read_plain_line() : read_plain_row();
      if (line_end == nullptr) line_end = read_row();
      row_ = line_end + (line_end + 1 < limit && line_end[1] == '\n' ? 2 : 1);
    }
  }

  const char* read_plain(const char* at, T& value) const {
    const char* end = read_plain_number(at, end_, value, written_.decimal_mark);
    const bool is_ordinary = std::integral<T>
                                 ? value >= least_ && value <= greatest_
                                 : !mark_needs_proof_ && written_.decimal_mark != layout_.delimiter;
    return is_ordinary ? end : nullptr;
  }

  bool is_within_limits(const char* reached) const {
    return reached < end_ && static_cast<std::size_t>(reached - row_) <= longest_row;
  }

  /// These two do what `read_row` would, or else nothing, and return null.
  const char* read_plain_line() {
    T value{};
    const char* end = read_plain(row_, value);
    if (end == nullptr || !is_line_end(*end) || !is_within_limits(end)) return nullptr;
    store(value);
    return end;
  }

  const char* read_plain_row() {
    if (at_comment() || layout_.key == layout_.column) return nullptr;
    row_cursor cells = cursor();
    T value{};
    cell key;
    for (std::size_t index = 0; index < layout_.columns; ++index) {
      if (!cells.more) return nullptr;
      if (index == layout_.column) {
        const char* end = read_plain(cells.at, value);
        if (end == nullptr || !cells.skip_to(end)) return nullptr;
      } else if (const cell found = cells.next(); index == layout_.key) {
        key = found;
      }
    }
    if (cells.more || cells.broken || key.escaped || !is_within_limits(cells.at)) return nullptr;
    store(value);
    block_.row_ends.push_back(cells.cell_end - first_);
    if (layout_.key) block_.keys.push_back(key.text);
    return cells.at;
  }

  /// Returns the row's line end.
  [[gnu::noinline]] const char* read_row() {
    if (at_comment()) return read_comment();
    row_cursor cells = cursor();
    cell value, key;
    std::size_t count = 0;
    for (; cells.more && count < layout_.columns; ++count) {
      const cell found = cells.next();
      if (count == layout_.column) value = found.trimmed();
      if (count == layout_.key) key = found;
    }
    const char* last_cell_end = cells.cell_end;
    // Empty cells past the last column are a trailing delimiter.
    for (std::size_t seen = count + 1; cells.more; ++seen) {
      if (!cells.next().text.empty()) count = seen;
    }
    check_extent(cells.at, cells.broken);
    if (value.text.empty() && is_blank({row_, cells.at}, layout_.delimiter)) return cells.at;
    if (count != layout_.columns) {
      reject(fmt::format("this row has {} cell{}, but the table has {} column{}: {}", count,
                         count == 1 ? "" : "s", layout_.columns, layout_.columns == 1 ? "" : "s",
                         excerpt({row_, cells.at})));
    }
    if (!layout_.is_list) block_.row_ends.push_back(last_cell_end - first_);
    if (take(value.text) && layout_.key) {
      block_.keys.push_back(key.escaped ? parser_.unescaped_keys_.emplace_back(key.unescaped())
                                        : key.text);
    }
    return cells.at;
  }

  const char* read_comment() const {
    const char* line_end = find_line_end(row_);
    check_extent(line_end);
    if (!layout_.hash_may_be_data || (row_[0] == '#' && row_[1] == ' ')) return line_end;
    row_cursor cells(row_, line_end, layout_.delimiter, false);
    std::size_t count = 0;
    bool has_value = false;
    for (; cells.more; ++count) {
      const std::string_view text = cells.next().trimmed().text;
      has_value = has_value || (count == layout_.column && decimal_mark_of(text));
    }
    if (has_value && count == layout_.columns) {
      reject("this line could be a comment or data; say which with --comments or --no-comments");
    }
    return line_end;
  }

  /// Returns the start of the next cell or, after the last, the end of the file.
  const char* read_list_cell() {
    row_cursor cells = cursor();
    const std::string_view text = cells.next().trimmed().text;
    check_extent(cells.at, cells.broken);
    if (cells.more || !text.empty()) take(text);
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

  /// Returns false for a gap.
  bool take(std::string_view text) {
    T value{};
    const reading result = read_number(text, value, written_.decimal_mark);
    if (result == reading::other && is_gap(text)) {
      block_.gap_rows.push_back(block_.values + block_.gaps++);
      return false;
    }
    if (result == reading::other) reject_or_widen(text);
    if constexpr (std::integral<T>) {
      if (result == reading::too_large || value < least_ || value > greatest_) {
        block_.too_large = std::min(block_.too_large, place());
      }
    } else {
      if (result == reading::too_large)
        reject(fmt::format("{} does not fit {}", excerpt(text), name_of(written_.type)));
      if (mark_needs_proof_) weigh_mark(text);
    }
    store(value);
    return true;
  }

  void store(T value) {
    if (block_.values == block_.numbers.size()) block_.numbers.resize(block_.values * 3 / 2 + 1024);
    std::memcpy(reinterpret_cast<char*>(block_.numbers.data()) + block_.values++ * sizeof(T),
                &value, sizeof(T));
  }

  void weigh_mark(std::string_view text) {
    const char mark = written_.decimal_mark;
    if (text.find(mark) == std::string_view::npos) {
      block_.has_whole_numbers =
          block_.has_whole_numbers || (text.size() <= 4 && is_digit(text.back()));
    } else if ((mark == ',' && layout_.commas_may_delimit) || may_group_thousands(text, mark)) {
      block_.doubtful = std::min(block_.doubtful, place());
    } else {
      block_.mark_is_proven = true;
      mark_needs_proof_ = false;
    }
  }

  [[noreturn]] void reject_or_widen(std::string_view text) const {
    const std::optional<char> mark = decimal_mark_of(text);
    if (!mark) {
      reject(excerpt(text) + " is not a number; write it plainly, or leave the cell empty");
    }
    if (std::integral<T> && written_.type_is_fixed) {
      reject(fmt::format("{} is not of type {}; check --dtype", excerpt(text),
                         name_of(written_.type)));
    }
    if (*mark == ',' && !written_.mark_is_fixed) throw stop{ending::needs_commas};
    if (std::integral<T>) throw stop{ending::needs_floats};
    reject(fmt::format(
        "{} has a {}, but {}; use one decimal mark, and no thousands separator", excerpt(text),
        *mark == ',' ? "comma" : "point",
        written_.mark_is_fixed ? "--decimal says otherwise" : "other numbers have commas"));
  }

  table_parser& parser_;
  table_block& block_;
  const table_layout& layout_;
  const notation written_;
  const char* const end_;
  const bool reaches_end_;
  bool mark_needs_proof_;
  T least_{}, greatest_{};
  const char* first_ = nullptr;
  const char* row_ = nullptr;
};

void table_parser::parse(const notation& written, std::uint64_t start, bool at_row,
                         std::uint64_t limit, std::uint64_t most) {
  limit = std::max(start, limit);
  overhang_ = std::clamp<std::uint64_t>(overhang_, 4096, limit - start + 4096);
  for (;;) {
    static_cast<findings&>(block) = {};
    block.keys.clear();
    block.gap_rows.clear();
    block.row_ends.clear();
    unescaped_keys_.clear();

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
      const auto run = [&](auto each) { each.run(first, window_.at(limit), most); };
      switch (written.delivered()) {
        case dtype::int64: return run(row_reader<std::int64_t>(*this, written));
        case dtype::uint64: return run(row_reader<std::uint64_t>(*this, written));
        case dtype::float32: return run(row_reader<float>(*this, written));
        default: return run(row_reader<double>(*this, written));
      }
    } catch (const window_too_short&) {
      overhang_ *= 4;
    }
  }
}

}  // namespace distscan::tool
