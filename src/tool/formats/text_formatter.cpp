#include "formats/text_formatter.hpp"

#include <iomanip>
#include <sstream>

#include "formats/numbers.hpp"

namespace distscan::tool {
namespace {

/// Calls `visit(row, whether it has a value)` for each row of `block`.
void for_each_row(const table_block& block, auto visit) {
  std::size_t row = 0;
  for (const std::size_t gap : block.gap_rows) {
    while (row < gap) visit(row++, true);
    visit(row++, false);
  }
  for (const std::size_t rows = block.values + block.gaps; row < rows;) visit(row++, true);
}

}  // namespace

std::string to_text(dtype type, const void* value) {
  text_formatter formatter(type, blanks);
  const std::string_view line = formatter.array(static_cast<const char*>(value), 1, 0, 1);
  return std::string(line.substr(0, line.size() - 1));
}

std::string table_head(const file& source, const table_layout& layout, char delimiter,
                       std::string_view suffix) {
  std::string head = source.read(0, layout.body_start);
  if (layout.names.empty()) return head;
  std::string stem = fmt::format("{}_{}", layout.names[layout.column], suffix);
  if (stem.find_first_of("=+-@\t\r") == 0)
    stem.insert(stem.begin(), '\'');  // or spreadsheets would run it
  std::string name = stem;
  for (int copy = 2; std::ranges::count(layout.names, name) > 0; ++copy)
    name = fmt::format("{}_{}", stem, copy);
  if (name.find_first_of(std::string("\"\r\n\t#") + delimiter) != std::string::npos ||
      head[layout.header_end - 1] == '"') {
    name = (std::ostringstream() << std::quoted(name, '"', '"')).str();
  }
  return head.insert(layout.header_end, delimiter + name);
}

/// Calls `body(out, print)`, where `print(out)` writes the next value. Both return the new end.
template <class Body>
std::string_view text_formatter::fill(std::size_t count, std::size_t other_bytes,
                                      const char* values, Body body) {
  return visit_type(type_, [&]<class T>(std::type_identity<T>) {
    // Pages that are never touched cost no memory.
    if (const std::size_t needed = count * (longest_number<T> + 3) + other_bytes + 64;
        needed > capacity_) {
      bytes_.reset();
      bytes_ = std::make_unique_for_overwrite<char[]>(capacity_ = needed + needed / 8);
    }
    const auto* next = reinterpret_cast<const T*>(values);
    const auto print = [next, mark = decimal_mark_, delimiter = delimiter_](char* out) mutable {
      if (std::integral<T> || mark == '.') return print_number(out, *next++);
      if (mark == delimiter) *out++ = '"';
      char* end = print_number(out, *next++);
      std::replace(out, end, '.', mark);
      if (mark == delimiter) *end++ = '"';
      return end;
    };
    return std::string_view(bytes_.get(), body(bytes_.get(), print));
  });
}

std::string_view text_formatter::array(const char* values, std::size_t count, std::uint64_t first,
                                       std::uint64_t per_line) {
  return fill(count, 0, values, [&](char* out, auto print) {
    std::uint64_t left = per_line - first % per_line;
    for (std::size_t index = 0; index < count; ++index) {
      out = print(out);
      *out++ = --left == 0 ? '\n' : delimiter_;
      if (left == 0) left = per_line;
    }
    return out;
  });
}

std::string_view text_formatter::list(const table_block& block, const char* values) {
  return fill(block.values, block.gaps, values, [&](char* out, auto print) {
    for_each_row(block, [&](std::size_t, bool has_value) {
      if (has_value) out = print(out);
      *out++ = '\n';
    });
    return out;
  });
}

std::string_view text_formatter::table(const table_block& block, const char* values) {
  return fill(block.values, block.text.size() + 3 * block.gaps, values, [&](char* out, auto print) {
    const char* copied = block.text.data();
    for_each_row(block, [&](std::size_t row, bool has_value) {
      const char* row_end = block.text.data() + block.row_ends[row];
      out = std::copy(std::exchange(copied, row_end), row_end, out);
      *out++ = delimiter_;
      if (has_value) {
        out = print(out);
      } else if (delimiter_ == blanks) {
        out = std::copy_n("NA", 2, out);  // blanks cannot delimit an empty cell
      }
    });
    return std::copy(copied, block.text.data() + block.text.size(), out);
  });
}

}  // namespace distscan::tool
