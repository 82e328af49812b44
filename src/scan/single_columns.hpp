// The kind of columns that serves any built-in arithmetic, without vectors.
#pragma once

#include "scan/block_accumulator.hpp"
#include "scan/column_bounds.hpp"
#include "scan/panel_cutter.hpp"

namespace distscan::detail {

/// The arithmetic's own carry in each column, and one element at a time: for products, long
/// doubles, and integer totals that may not fit.
template <class Arithmetic>
struct single_columns : carry_columns<Arithmetic> {
  using carry = Arithmetic::carry;
  using cell = carry_columns<Arithmetic>::cell;

  single_columns(const Arithmetic& arithmetic, const block_view& block)
      : carry_columns<Arithmetic>(arithmetic), single(arithmetic, block.op, block.out.type) {}

  static std::size_t cells_for(std::size_t columns) { return columns; }
  cell blank() const { return {single.identity()}; }
  static std::size_t piece_length(int /*ranks*/) { return 32768; }

  static carry get(std::span<const cell> cells, std::size_t column) { return cells[column].carry; }
  static void set(std::span<cell> cells, std::size_t column, const carry& sum) {
    cells[column].carry = sum;
  }
  static void fill(std::span<cell> cells, const carry& sum) { std::ranges::fill(cells, cell{sum}); }
  static void bound(const carry& /*sum*/, bounds& /*largest*/) {}
  static bool is_proven(const bounds& /*largest*/, unsigned /*terms*/) { return false; }

  void reduce(const panel& part, std::span<cell> cells, bounds& /*largest*/,
              std::size_t /*rows*/) const {
    for_each(part, cells, [](const Arithmetic& own, const tile& row, std::size_t i, carry& sum) {
      own.push(sum, own.read(row, i));
      return true;
    });
  }

  spot scan(const panel& part, std::span<cell> cells, bool /*proven*/) const {
    return for_each(part, cells,
                    [](const Arithmetic& own, const tile& row, std::size_t i, carry& sum) {
                      return scan_element(own, row, i, sum);
                    });
  }

  spot write(const panel& row, std::span<cell> cells) const {
    return for_each(row, cells,
                    [](const Arithmetic& own, const tile& out, std::size_t i, carry& sum) {
                      return own.put(sum, out.out, i);
                    });
  }

  block_accumulator<Arithmetic> single;

 private:
  template <class Step>
  spot for_each(const panel part, std::span<cell> cells, Step step) const {
    const Arithmetic arithmetic = this->inner;  // a local, which the stores cannot alias
    spot first;
    for (std::size_t row = 0; row < part.rows; ++row) {
      const tile run{.in = part.in_row(row),
                     .out = part.out_row(row),
                     .in_type = part.in_type,
                     .exclusive = part.exclusive};
      for (std::size_t i = 0; i < part.width; ++i) {
        if (!step(arithmetic, run, i, cells[part.first_column + i].carry) && !first)
          first = {row, i};
      }
    }
    return first;
  }
};

}  // namespace distscan::detail
