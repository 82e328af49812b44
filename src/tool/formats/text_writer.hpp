// Turning blocks of results into the bytes of the output. Each result lasts until the next call.
#pragma once

#include "formats/array.hpp"
#include "formats/table_parser.hpp"

namespace distscan::tool {

std::string to_text(dtype type, const void* value);

/// Everything above a table's rows, with one more name in its header.
std::string table_head(const file& source, const table_layout& layout, char delimiter,
                       std::string_view suffix);

class text_writer {
 public:
  text_writer(dtype type, char delimiter, char decimal_mark = '.')
      : type_(type), delimiter_(delimiter), decimal_mark_(decimal_mark) {}

  /// Values that start at index `first` of an array that has `per_line` in each line.
  std::string_view array(const char* values, std::size_t count, std::uint64_t first,
                         std::uint64_t per_line);

  /// One line for each row of `block`. A gap's is empty.
  std::string_view list(const table_block& block, const char* values);

  /// The text of `block`, with one more cell in each row.
  std::string_view table(const table_block& block, const char* values);

 private:
  template <class Body>
  std::string_view write(std::size_t count, std::size_t other_bytes, const char* values, Body body);

  dtype type_;
  char delimiter_;
  char decimal_mark_;
  std::unique_ptr<char[]> bytes_;
  std::size_t capacity_ = 0;
};

/// Calls `visit(row, whether it has a value)` for each row of `block`.
void for_each_row(const table_block& block, auto visit) {
  std::size_t row = 0;
  for (const std::size_t gap : block.gap_rows) {
    while (row < gap) visit(row++, true);
    visit(row++, false);
  }
  for (const std::size_t rows = block.values + block.gaps; row < rows;) visit(row++, true);
}

}  // namespace distscan::tool
