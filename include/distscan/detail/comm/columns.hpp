// Vectors in which each index is a column with a scan of its own across the ranks.
//
// A `Columns` type has the arithmetic for runs of columns, each of `width` cells:
//
//   combine(earlier, later, result)   on spans of cells
//   prepare_whole(ranks, cells)       takes the memory for sending so many cells whole
//   spare(ranks, count, values)       takes that for halving, and returns `count` cells
//   copy(cells), pack(writer, cells)  make a `buffer`, and a message
//   unpack(reader, count)             makes a `buffer`
//   unpack_over(reader, cells)        is needed unless the cells are chars
//
// `result` is one of the two operands, unless the values lie apart from the totals. Cells of type
// char travel as they are.
#pragma once

#include <span>
#include <vector>

#include "distscan/detail/comm/cell_pool.hpp"
#include "distscan/detail/comm/envelope.hpp"

namespace distscan::detail {

/// One carry of an accumulator in each column.
template <accumulator Inner>
struct carry_columns {
  struct cell {  // a struct, so that neither bool nor char is a special case
    Inner::carry carry;
  };
  using buffer = std::vector<cell>;
  static constexpr std::size_t width = 1;

  explicit carry_columns(Inner wrapped) : inner(std::move(wrapped)) {}

  void combine(std::span<const cell> earlier, std::span<const cell> later, std::span<cell> result) {
    for (std::size_t i = 0; i < result.size(); ++i) {
      if (result.data() == earlier.data()) {
        inner.combine(result[i].carry, later[i].carry);
      } else {
        cell sum = earlier[i];
        inner.combine(sum.carry, later[i].carry);
        result[i] = std::move(sum);
      }
    }
  }

  void pack(writer& message, std::span<const cell> cells) {
    for (const cell& column : cells) inner.pack(message, column.carry);
  }

  buffer unpack(reader& message, std::size_t count) {
    buffer cells;
    cells.reserve(count);
    for (std::size_t i = 0; i < count; ++i) cells.push_back({inner.unpack(message)});
    return cells;
  }

  void unpack_over(reader& message, std::span<cell> cells) {
    for (cell& column : cells) column.carry = inner.unpack(message);
  }

  static void prepare_whole(const tree& /*ranks*/, std::size_t /*cells*/) {}
  static buffer copy(std::span<const cell> cells) { return {cells.begin(), cells.end()}; }

  std::span<cell> spare(const tree& /*ranks*/, std::size_t count, std::span<const cell> values) {
    spare_cells.assign(count, values[0]);
    return spare_cells;
  }

  Inner inner;
  buffer spare_cells;
};

/// Columns that are plain bytes, for a derived class to give a `combine`. Once prepared, they need
/// no more memory, so no rank can fail in the middle of a sweep.
struct byte_columns {
  using cell = char;
  using buffer = byte_pool::cells;

  explicit byte_columns(std::size_t bytes) : width(bytes) {}

  void prepare_whole(const tree& ranks, std::size_t cells) { pool.emplace(ranks, cells); }
  buffer copy(std::span<const char> cells) { return {*pool, cells.data()}; }

  static std::span<char> spare(const tree& ranks, std::size_t count,
                               std::span<const char> /*values*/) {
    return ranks.link().scratch(channel::area::carries, count);
  }

  static void pack(writer& message, std::span<const char> cells) {
    message.append(cells.data(), cells.size());
  }
  buffer unpack(reader& message, std::size_t count) { return {*pool, message.take(count)}; }

  std::size_t width;
  std::optional<byte_pool> pool;
};

}  // namespace distscan::detail
