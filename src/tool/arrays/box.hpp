// Rectangular parts of arrays. The last dimension is the one that is contiguous.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <functional>
#include <span>
#include <vector>

namespace distscan::tool {

using extents = std::vector<std::uint64_t>;

inline std::uint64_t volume(std::span<const std::uint64_t> shape) {
  return std::ranges::fold_left(shape, std::uint64_t{1}, std::multiplies<>());
}

inline extents reversed(const extents& shape) { return {shape.rbegin(), shape.rend()}; }

constexpr std::uint64_t divide_up(std::uint64_t count, std::uint64_t by) {
  return (count + by - 1) / by;
}

struct box {
  extents start;
  extents count;
};

inline box whole(const extents& shape) { return {extents(shape.size(), 0), shape}; }

/// Grows `unit` (by default one element) by whole multiples, last dimension first, until it covers
/// `shape` or would pass `budget` elements.
inline extents fit_tile(const extents& shape, std::uint64_t budget, extents unit = {}) {
  unit.resize(shape.size(), 1);
  for (std::size_t d = shape.size(); d-- > 0;) {
    const std::uint64_t grown = unit[d] * std::max<std::uint64_t>(budget / volume(unit), 1);
    unit[d] = std::max<std::uint64_t>(std::min(grown, shape[d]), 1);
  }
  return unit;
}

/// The tiles that cover a box, in storage order. Those at its far edges may be smaller.
struct tiling {
  box area;
  extents tile;

  std::uint64_t size() const {
    std::uint64_t tiles = 1;
    for (std::size_t d = 0; d < tile.size(); ++d) tiles *= divide_up(area.count[d], tile[d]);
    return tiles;
  }

  box operator[](std::uint64_t index) const {
    box part = area;
    for (std::size_t d = tile.size(); d-- > 0;) {
      const std::uint64_t across = divide_up(area.count[d], tile[d]);
      const std::uint64_t skipped = index % across * tile[d];
      part.start[d] += skipped;
      part.count[d] = std::min(tile[d], area.count[d] - skipped);
      index /= across;
    }
    return part;
  }
};

/// Calls `visit(index in the array, index in the part, length)` for each contiguous run of `part`.
void for_each_run(const extents& shape, const box& part, auto visit) {
  std::size_t first = shape.size() - 1;  // of the dimensions that a run spans
  while (first > 0 && part.count[first] == shape[first]) --first;
  const std::uint64_t length = volume(std::span(part.count).subspan(first));
  // The runs along the next dimension out are evenly spaced, and need no divisions.
  const std::uint64_t repeats = first > 0 ? part.count[first - 1] : 1;
  const std::uint64_t spacing = volume(std::span(shape).subspan(first));
  for (std::uint64_t done = 0, all = volume(part.count); done < all;) {
    std::uint64_t index = 0;
    for (std::uint64_t d = shape.size(), rest = done, stride = 1; d-- > 0; stride *= shape[d]) {
      index += (part.start[d] + rest % part.count[d]) * stride;
      rest /= part.count[d];
    }
    for (std::uint64_t run = 0; run < repeats; ++run, done += length)
      visit(index + run * spacing, done, length);
  }
}

/// `part` as seen from the corner of `frame`.
inline box relative(box part, const box& frame) {
  std::ranges::transform(part.start, frame.start, part.start.begin(), std::minus<>());
  return part;
}

/// Has `read(bytes)` fetch the elements of `piece`, and puts them in their places among the
/// `values` of `part`.
void read_piece(const box& piece, const box& part, char* values, std::size_t size, auto read) {
  if (piece.count == part.count) return read(values);
  std::vector<char> bytes(volume(piece.count) * size);
  read(bytes.data());
  for_each_run(part.count, relative(piece, part),
               [&](std::uint64_t to, std::size_t from, std::size_t length) {
                 std::memcpy(values + to * size, &bytes[from * size], length * size);
               });
}

/// Calls `visit(tile, overlap)` for each tile of a whole array that `part` reaches into.
void for_each_overlap(const extents& shape, const extents& tile, const box& part, auto visit) {
  if (volume(part.count) == 0) return;
  tiling reached{part, tile};
  for (std::size_t d = 0; d < shape.size(); ++d) {
    reached.area.start[d] -= part.start[d] % tile[d];
    reached.area.count[d] =
        std::min(divide_up(part.start[d] + part.count[d], tile[d]) * tile[d], shape[d]) -
        reached.area.start[d];
  }
  for (std::uint64_t index = 0, count = reached.size(); index < count; ++index) {
    const box each = reached[index];
    box overlap = each;
    for (std::size_t d = 0; d < shape.size(); ++d) {
      overlap.start[d] = std::max(each.start[d], part.start[d]);
      overlap.count[d] =
          std::min(each.start[d] + each.count[d], part.start[d] + part.count[d]) - overlap.start[d];
    }
    visit(each, overlap);
  }
}

}  // namespace distscan::tool
