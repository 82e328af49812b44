// Turning blocks of results into the bytes of the output.
#pragma once

#include <memory>

#include "formats/table_parser.hpp"

namespace distscan::tool {

std::string to_text(dtype type, const void* value);

/// Everything above a table's rows, with one more name in its header.
std::string table_head(const file& source, const table_layout& layout, char delimiter,
                       std::string_view suffix);

/// The text that a call returns lasts until the next call.
class text_formatter {
 public:
  text_formatter(dtype type, char delimiter, char decimal_mark = '.')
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
  std::string_view fill(std::size_t count, std::size_t other_bytes, const char* values, Body body);

  dtype type_;
  char delimiter_;
  char decimal_mark_;
  std::unique_ptr<char[]> bytes_;
  std::size_t capacity_ = 0;
};

}  // namespace distscan::tool
