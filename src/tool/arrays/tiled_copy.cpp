#include "arrays/tiled_copy.hpp"

namespace distscan::tool {

tiled_copy::tiled_copy(const file& spool, array_layout stored, extents tile)
    : spool_(spool), tile_(std::move(tile)), size_(size_of(stored.type)) {
  layout = std::move(stored);
}

// Before a tile come the whole slabs above it, then the tiles of its slab that are to its left, and
// so on through the dimensions.
std::uint64_t tiled_copy::offset_of(const box& tile) const {
  std::uint64_t before = 0, outer = 1;
  for (std::size_t d = 0; d < tile_.size(); outer *= tile.count[d++]) {
    before += outer * tile.start[d] * volume(std::span(layout.shape).subspan(d + 1));
  }
  return before * size_;
}

void tiled_copy::write(const box& part, const char* values) const {
  for_each_overlap(layout.shape, tile_, part, [&](const box& tile, const box& overlap) {
    array_writer{spool_, offset_of(tile), {layout.type, tile.count}}.write(relative(overlap, tile),
                                                                           values);
  });
}

void tiled_copy::read(const box& part, char* values) {
  for_each_overlap(layout.shape, tile_, part, [&](const box& tile, const box& overlap) {
    const bool is_all = overlap.count == part.count;
    if (!is_all) piece_.resize(std::max(piece_.size(), volume(overlap.count) * size_));
    char* const piece = is_all ? values : piece_.data();
    const std::uint64_t start = offset_of(tile);
    for_each_run(tile.count, relative(overlap, tile),
                 [&](std::uint64_t from, std::size_t to, std::size_t length) {
                   spool_.read(start + from * size_, piece + to * size_, length * size_);
                 });
    if (is_all) return;
    for_each_run(part.count, relative(overlap, part),
                 [&](std::uint64_t to, std::size_t from, std::size_t length) {
                   std::memcpy(values + to * size_, piece + from * size_, length * size_);
                 });
  });
}

}  // namespace distscan::tool
