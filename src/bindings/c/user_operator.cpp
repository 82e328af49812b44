// Operators from MPI_Op_create. They see only copies of the elements, a tile at a time.
#include "bindings/c/image_operator.hpp"

namespace distscan::bindings {
namespace {

void apply(const layout& type, MPI_Op op, const char* earlier, char* later, std::size_t count) {
  type.apply(op, earlier, later, count);
}

std::size_t tile_length(const layout& type, const image_block& block) {
  return std::min(block.count, 1 + 8192 / type.width());
}

std::string local_scan(const layout& type, MPI_Op op, const image_block& block) {
  const std::size_t width = type.width(), length = tile_length(type, block);
  std::string tile((1 + length) * width, '\0');  // the sum so far, then the elements
  char* const elements = &tile[width];
  for (std::size_t first = 0; first < block.count; first += length) {
    const std::size_t count = std::min(length, block.count - first);
    const std::size_t skip = first == 0 ? 1 : 0;  // nothing comes before the first element
    type.load(block.in, first, count, elements);
    for (std::size_t i = skip; i < count; ++i)
      type.apply(op, &tile[i * width], elements + i * width, 1);
    if (block.exclusive) {
      type.store(&tile[skip * width], block.out, first + skip, count - skip);
    } else {
      type.store(elements, block.out, first, count);
    }
    std::copy_n(&tile[count * width], width, tile.begin());
  }
  return tile.substr(0, width);
}

void add_offset(const layout& type, MPI_Op op, const image_block& block,
                const std::string& offset) {
  const std::size_t length = tile_length(type, block);
  std::string offsets;
  for (std::size_t i = 0; i < length; ++i) offsets += offset;
  std::string tile = offsets;
  if (block.exclusive) type.store(offset.data(), block.out, 0, 1);
  for (std::size_t first = block.exclusive ? 1 : 0; first < block.count; first += length) {
    const std::size_t count = std::min(length, block.count - first);
    type.load(block.out, first, count, tile.data());
    type.apply(op, offsets.data(), tile.data(), count);
    type.store(tile.data(), block.out, first, count);
  }
}

}  // namespace

const image_operator user_operator{apply, local_scan, add_offset};

}  // namespace distscan::bindings
