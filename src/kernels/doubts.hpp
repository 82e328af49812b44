// The results of a tile that a vector kernel could not prove right.
#pragma once

#include <bit>

#include "kernels/tile.hpp"

namespace distscan::kernels {

/// One bit for each position of a tile.
struct doubts {
  std::array<std::uint64_t, largest_tile / 64> words;

  void mark(std::size_t position) { words[position / 64] |= 1ULL << position % 64; }

  std::size_t count() const {
    std::size_t marked = 0;
    for (const std::uint64_t word : words) marked += word != 0 ? std::popcount(word) : 0;
    return marked;
  }

  /// One past the last marked position, of which there must be one.
  std::size_t end() const {
    std::size_t last = words.size() - 1;
    while (words[last] == 0) --last;
    return 64 * last + std::bit_width(words[last]);
  }

  /// The first marked position at or after `from`, or `largest_tile`.
  std::size_t next(std::size_t from) const {
    for (; from < largest_tile; from += 64 - from % 64) {
      if (const std::uint64_t later = words[from / 64] >> from % 64)
        return from + std::countr_zero(later);
    }
    return largest_tile;
  }

  /// The end of the marks that start at `from` and leave no aligned group of eight positions
  /// unmarked.
  std::size_t end_of_cluster(std::size_t from) const {
    const auto group = [&](std::size_t index) {
      return static_cast<std::uint8_t>(words[index / 8] >> index % 8 * 8);
    };
    std::size_t last = from / 8;
    while (last + 1 < largest_tile / 8 && group(last + 1) != 0) ++last;
    return 8 * last + std::bit_width(group(last));
  }
};

}  // namespace distscan::kernels
