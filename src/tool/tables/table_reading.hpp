// One way to read a table: its header and its columns, given a delimiter.
#pragma once

#include "failure.hpp"
#include "tables/table_sample.hpp"

namespace distscan::tool {

class table_reading : public table_sample {
 public:
  table_reading(const file& source, table_sample sample, const table_hints& hints);

  bool has_header() const { return header && fits(rows[*header]); }

  /// The cells that the results depend on.
  std::vector<std::string> values() const;

  [[noreturn]] void fail_in(std::size_t row, std::string_view cause) const;

  table_layout layout;
  /// Indices of `rows`.
  std::optional<std::size_t> header;
  std::size_t data_row = 0;
  bool has_columns = false;       // those that the user has named, or any that look like numbers
  bool has_numbers = false;       // in those columns
  bool is_flawless = false;       // every row of data fits, and has only numbers and gaps there
  bool mostly_fits = false;       // as do most rows of data
  bool is_most_of_file = false;   // and most of all rows
  bool has_row_of_names = false;  // even if a title with a number in it has hidden the header
  /// What the user must settle before the table can be read this way.
  std::optional<failure> question;

 private:
  bool has_units_row() const { return layout.hints.units_row == true; }
  void weigh();
  void find_header();
  std::optional<std::size_t> header_by_name() const;
  std::optional<std::size_t> header_by_words() const;
  void take_names();
  void choose_columns();
  std::size_t find_column(const std::string& name) const;
  [[noreturn]] void offer(std::string_view problem, std::span<const std::size_t> offered) const;

  const file* source_;
  std::vector<std::string> asked_;  // the columns to scan, and the keys
};

}  // namespace distscan::tool
