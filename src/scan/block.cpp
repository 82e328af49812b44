#include "distscan/detail/block.hpp"

#include <algorithm>
#include <array>

#include "kernels/flags.hpp"

namespace distscan::detail {
namespace {

using flag_buffer = std::array<std::uint8_t, kernels::largest_tile>;

const std::uint8_t* read_flags(const elements& heads, std::size_t first, std::size_t count,
                               std::uint8_t* buffer) {
  return reinterpret_cast<const std::uint8_t*>(heads.read(first, count, buffer));
}

// `block_view::restarts` for rows. `buffer` has room for a tile.
const std::uint8_t* row_restarts(const block_view& block, std::size_t first, std::size_t length,
                                 std::uint8_t* buffer) {
  if (!block.reverse) return read_flags(block.buffers.heads, first, length, buffer);
  // Position j restarts if row `rows - j` is a head. That row is on the next rank for j = 0.
  const std::size_t rows = block.count / block.row_length;
  const std::size_t ours = first == 0 ? length - 1 : length;
  flag_buffer forward;
  const auto* heads =
      read_flags(block.buffers.heads, rows + 1 - first - length, ours, forward.data());
  buffer[0] = 0;
  std::reverse_copy(heads, heads + ours, buffer + (length - ours));
  return buffer;
}

}  // namespace

const std::uint8_t* block_view::restarts(std::size_t first, std::size_t length,
                                         std::uint8_t* buffer) const {
  if (row_length == 1) return row_restarts(*this, first, length, buffer);
  const std::size_t first_row = first / row_length;
  const std::size_t rows = (first + length - 1) / row_length + 1 - first_row;
  flag_buffer by_row;
  const std::uint8_t* flags = row_restarts(*this, first_row, rows, by_row.data());
  std::size_t column = first % row_length;
  for (std::size_t i = 0; i < length; ++i) {
    buffer[i] = *flags;
    if (++column == row_length) column = 0, ++flags;
  }
  return buffer;
}

std::optional<std::size_t> block_view::last_restart() const {
  flag_buffer buffer;
  for (std::size_t end = count / row_length; end > 0;) {
    const std::size_t length = std::min(end, buffer.size());
    end -= length;
    const std::size_t past =
        kernels::past_last_set(row_restarts(*this, end, length, buffer.data()), length);
    if (past > 0) return (end + past - 1) * row_length;
  }
  return std::nullopt;
}

bool block_view::ends_segment() const {
  std::uint8_t flag = 0;
  return reverse && *read_flags(buffers.heads, 0, 1, &flag) != 0;
}

}  // namespace distscan::detail
