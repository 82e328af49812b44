// A correctly rounded scan whose speed does not depend on the magnitudes in a tile.
#pragma once

#include "kernels/doubts.hpp"
#include "kernels/exact_sum.hpp"

namespace distscan::kernels {

struct stripe_buffers {
  static constexpr std::size_t stripes = 8;

  alignas(64) std::array<std::byte, tile_bytes> in, out;   // a row has an element of each stripe
  std::array<std::uint8_t, largest_tile / stripes> heads;  // a row has a bit for each
};

/// Writes a tile's results, and returns those that may be wrong or unwritten. The inputs and the
/// carries are finite, and their magnitudes come to less than `largest_bound`.
doubts scan_in_stripes(const tile& run, const exact_sum& running, const exact_sum* restart,
                       stripe_buffers& room);

}  // namespace distscan::kernels
