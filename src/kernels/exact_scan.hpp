// Exact sums and correctly rounded scans of a tile of floats or doubles, of at most `tile_bytes`.
#pragma once

#include "kernels/exact_sum.hpp"

namespace distscan::kernels {

void exact_reduce(const tile& run, exact_sum& sum);

/// How a tile was scanned, for the tests. Each member counts elements.
struct scan_record {
  /// By the count of levels less one, and by `proof`: the elements whose results stood.
  std::array<std::array<std::size_t, 4>, 3> by_vectors{};
  std::size_t in_stripes = 0;
  std::size_t one_by_one = 0;
  std::size_t overlaid = 0;  // in a tile with infinities or NaN
  std::size_t filled = 0;    // after an infinity or a NaN
};

/// Writes a tile's correctly rounded results, and advances `running` over it.
void exact_scan(const tile& run, exact_sum& running, const exact_sum* restart,
                scan_record* record = nullptr);

}  // namespace distscan::kernels
