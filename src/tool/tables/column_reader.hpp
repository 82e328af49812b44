// Turning the cells of one column into numbers.
#pragma once

#include <span>
#include <vector>

#include "numbers/cell_state.hpp"
#include "tables/quick_reader.hpp"
#include "tables/table_layout.hpp"

namespace distscan::tool {

/// One column of a block of rows.
struct column_cells {
  /// Storage for a number of the notation's type in each row.
  std::vector<std::uint64_t> numbers;
  /// One for each row, or none if all are present.
  std::vector<cell_state> states;
  std::uint64_t gaps = 0;

  bool is_gap(std::size_t row) const { return gaps > 0 && states[row] == cell_state::gap; }
};

/// These two are thrown for a cell that is wrong, and for one that needs a wider notation.
struct bad_cell {
  std::string complaint;
  bool is_word = false;
};
struct wider_notation {
  notation written;
  /// The mark is a comma, so nothing that earlier cells showed under a point still holds.
  bool needs_commas = false;
};

class column_reader {
 public:
  column_reader(const table_layout& layout, const notation& written, column_cells& cells);

  const quick_reader& quick() const { return quick_; }

  void make_room(std::size_t rows) {
    cells_.numbers.resize(rows);
    quick_.numbers = cells_.numbers.data();
  }

  /// Stores any cell, of the row that starts at `place` in the file.
  void read(std::string_view text, std::size_t row, std::uint64_t place);

  /// Ends a block of `rows`.
  void finish(std::size_t rows);

 private:
  void spell(std::string_view text);
  bool is_skipped() const;
  void store_number(std::string_view text, std::size_t row, std::uint64_t place);
  void mark(std::size_t row, cell_state state);
  void require(const notation& needed) const;

  const table_layout& layout_;
  const notation written_;
  column_cells& cells_;
  quick_reader quick_;
  spelling number_;
};

}  // namespace distscan::tool
