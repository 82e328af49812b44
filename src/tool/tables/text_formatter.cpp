#include "tables/text_formatter.hpp"

#include <functional>
#include <iomanip>
#include <sstream>
#include <unordered_set>

namespace distscan::tool {
namespace {

/// With its quotes and the delimiter after it.
std::size_t longest_cell(const number_style& style) {
  return 3 +
         (is_complex(style.type) ? longest_number<std::complex<double>> : longest_number<double>);
}

/// Returns `body(print)`, where `print(out, index)` writes a value and returns its end.
template <class Body>
auto with_printer(const printed_column& column, char delimiter, Body body) {
  const number_style style = column.style;
  const auto with_mark = [&](auto print) {
    return body([print, mark = style.mark, delimiter] [[gnu::always_inline]] (char* out,
                                                                              std::size_t index) {
      if (mark == delimiter) *out++ = '"';
      char* end = print(out, index);
      if (mark == '.') return end;
      std::replace(out, end, '.', mark);
      if (mark == delimiter) *end++ = '"';
      return end;
    });
  };
  if (style.scale) {
    return with_mark([values = reinterpret_cast<const std::int64_t*>(column.values),
                      style] [[gnu::always_inline]] (char* out, std::size_t index) {
      const std::int64_t value = values[index];
      if (style.has_infinities && (value == INT64_MAX || value == INT64_MIN)) [[unlikely]]
        return print_number(out, std::copysign(INFINITY, static_cast<float>(value)));
      return print_decimal(out, value, *style.scale, style.places);
    });
  }
  return visit_type(style.type, [&]<class T>(std::type_identity<T>) {
    const auto print = [values = reinterpret_cast<const T*>(column.values)](char* out,
                                                                            std::size_t index) {
      return print_number(out, values[index]);
    };
    if constexpr (std::integral<T>) {
      return body(print);
    } else {
      return with_mark(print);
    }
  });
}

}  // namespace

std::string to_text(const number_style& style, const void* value) {
  text_formatter formatter(blanks);
  const std::string_view line =
      formatter.array({style, static_cast<const char*>(value)}, {}, 1, 0, 1);
  return std::string(line.substr(0, line.size() - 1));
}

std::string table_head(const file& source, const table_layout& layout, char delimiter,
                       std::string_view suffix) {
  std::string head = source.read(0, layout.body_start);
  if (layout.names.empty()) return head;
  std::unordered_set<std::string_view> taken(layout.names.begin(), layout.names.end());
  std::deque<std::string> added;
  std::string cells;
  for (const std::size_t column : layout.scanned) {
    std::string stem = fmt::format("{}_{}", layout.names[column], suffix);
    if (stem.find_first_of("=+-@\t\r") == 0)
      stem.insert(stem.begin(), '\'');  // or spreadsheets would run it
    std::string& name = added.emplace_back(stem);
    for (int copy = 2; !taken.insert(name).second; ++copy) name = fmt::format("{}_{}", stem, copy);
    const bool needs_quotes =
        name.find_first_of(std::string("\"\r\n\t#") + delimiter) != std::string::npos ||
        head[layout.header_end - 1] == '"';
    cells += delimiter +
             (needs_quotes ? (std::ostringstream() << std::quoted(name, '"', '"')).str() : name);
  }
  return head.insert(layout.header_end, cells);
}

// Pages that are never touched cost no memory.
char* text_formatter::room(std::size_t bytes) {
  if (bytes + 64 > capacity_) {
    bytes_.reset();
    bytes_ = std::make_unique_for_overwrite<char[]>(capacity_ = bytes + 64 + bytes / 8);
  }
  return bytes_.get();
}

// Blanks cannot delimit an empty cell.
char* text_formatter::print_gap(char* out) const {
  return delimiter_ == blanks ? std::copy_n("NA", 2, out) : out;
}

std::string_view text_formatter::array(const printed_column& results,
                                       std::span<const cell_state> states, std::size_t count,
                                       std::uint64_t first, std::uint64_t per_line) {
  char* const start = room(count * longest_cell(results.style));
  return with_printer(results, delimiter_, [=, this](auto print) {
    char* out = start;
    const char delimiter = delimiter_;
    std::uint64_t left = per_line - first % per_line;
    for (std::size_t index = 0; index < count; ++index) {
      if (states.empty() || states[index] != cell_state::gap) [[likely]] {
        out = print(out, index);
      } else if (per_line > 1) {
        out = print_gap(out);
      }
      *out++ = --left == 0 ? '\n' : delimiter;
      if (left == 0) left = per_line;
    }
    return std::string_view(start, out);
  });
}

std::string_view text_formatter::table(const table_block& block,
                                       std::span<const printed_column> results) {
  char* const start =
      room(block.text.size() + block.rows * results.size() * longest_cell(results[0].style));
  const auto copy_rows = [&](auto print_cells) {
    char* out = start;
    const char* const text = block.text.data();
    const char* copied = text;
    for (std::size_t row = 0; const std::uint32_t row_end : block.row_ends) {
      out =
          print_cells(std::copy(std::exchange(copied, text + row_end), text + row_end, out), row++);
    }
    return std::string_view(start, std::copy(copied, text + block.text.size(), out));
  };
  const auto cell_printer = [this](const column_cells& cells, auto print) {
    return [this, &cells, print, delimiter = delimiter_](char* out, std::size_t row) {
      *out++ = delimiter;
      return cells.is_gap(row) ? print_gap(out) : print(out, row);
    };
  };
  if (results.size() == 1) {  // which is worth a loop with no indirect calls
    return with_printer(results[0], delimiter_, [&](auto print) {
      return copy_rows(cell_printer(block.columns[0], print));
    });
  }
  std::vector<std::function<char*(char*, std::size_t)>> printers(results.size());
  for (std::size_t index = 0; index < results.size(); ++index) {
    with_printer(results[index], delimiter_,
                 [&](auto print) { printers[index] = cell_printer(block.columns[index], print); });
  }
  return copy_rows([&](char* out, std::size_t row) {
    for (const auto& print : printers) out = print(out, row);
    return out;
  });
}

}  // namespace distscan::tool
