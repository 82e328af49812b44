// The scan of one column of a table, in the notation that the column is taken to have.
#pragma once

#include "scan_settings.hpp"
#include "tables/text_formatter.hpp"

namespace distscan::tool {

/// What a column is taken for before any of it is read.
notation first_guess(const request& asked, const table_layout& layout);

/// The type of the array that holds the results of all `columns`.
dtype array_type(const job& current, std::span<const notation> columns);

class column_scan {
 public:
  /// `array` is the type of the output, unless that is text. Decimals whose scale cannot hold
  /// --init become floats.
  column_scan(job& current, notation& written, std::optional<dtype> array);

  /// Collective. There is a `group_count` under --by. Throws the library's error if a result does
  /// not fit.
  void scan(const table_block& block, const column_cells& cells, const std::uint32_t* groups,
            std::optional<std::size_t> group_count);

  /// Takes the initial value as the only result, as --offsets needs.
  void start();

  /// The results of the last block.
  printed_column results() const { return {style_, results_.data()}; }

  /// Turns them into the array's type, with NaN in the gaps. Fails on this rank alone.
  void make_array(std::size_t count, std::span<const cell_state> states);

  /// Fails if it does not fit.
  std::string total() const { return to_text(style_, settings_.total(rounds_).bytes.data()); }

  const scan_settings& settings() const { return settings_; }

 private:
  const job& job_;
  std::optional<dtype> array_;
  scan_settings settings_;
  number_style style_;
  scan_state rounds_;
  std::vector<char> results_;
  bool may_round_ = false;  // integers are going into floats that the user has not asked for
};

}  // namespace distscan::tool
