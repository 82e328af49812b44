#include "arrays/tiled_copy.hpp"

namespace distscan::tool {

tiled_copy::tiled_copy(const file& spool, std::uint64_t start, array_layout stored, extents tile)
    : spool_(spool), tile_(std::move(tile)), size_(size_of(stored.type)), start_(start) {
  layout = std::move(stored);
}

// Before a tile come the whole slabs above it, then the tiles of its slab that are to its left, and
// so on through the dimensions.
std::uint64_t tiled_copy::offset_of(const box& tile) const {
  std::uint64_t before = 0, outer = 1;
  for (std::size_t d = 0; d < tile_.size(); outer *= tile.count[d++]) {
    before += outer * tile.start[d] * volume(std::span(layout.shape).subspan(d + 1));
  }
  return start_ + before * size_;
}

void tiled_copy::write(const box& part, const char* values) const {
  for_each_overlap(layout.shape, tile_, part, [&](const box& tile, const box& overlap) {
    array_writer{spool_, {{0, offset_of(tile)}}, {layout.type, tile.count}}.write(
        relative(overlap, tile), values);
  });
}

void tiled_copy::read(const box& part, char* values) {
  for_each_overlap(layout.shape, tile_, part, [&](const box& tile, const box& overlap) {
    read_piece(overlap, part, values, size_, [&, start = offset_of(tile)](char* piece) {
      for_each_run(tile.count, relative(overlap, tile),
                   [&](std::uint64_t from, std::size_t to, std::size_t length) {
                     spool_.read(start + from * size_, piece + to * size_, length * size_);
                   });
    });
  });
}

}  // namespace distscan::tool
