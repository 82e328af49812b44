// Correctly rounded sums of a tile at vector speed, where that can be proved right.
#pragma once

#include "kernels/exact_sum.hpp"
#include "kernels/tile.hpp"

namespace distscan::kernels {

/// Adds a tile of floats or doubles to `sum` exactly. Returns false, and changes nothing, if the
/// sum of their magnitudes is not finite.
bool try_exact_reduce(const tile& run, exact_sum& sum);

/// How a tile was scanned. After either of the last two, `running` and the input are as they were,
/// and a separate output is unspecified.
enum class scan_path : std::uint8_t {
  exact,         // no addition but the last rounded
  sticky,        // the same, with the carry's lowest bits standing as one
  tested,        // both ends of the error interval rounded alike
  ambiguous,     // they did not
  out_of_range,  // something is not finite, or is near the largest finite result
};

constexpr bool succeeded(scan_path path) { return path <= scan_path::tested; }

/// Writes a tile's correctly rounded results, and advances `running` over it.
scan_path try_exact_scan(const tile& run, exact_sum& running, const exact_sum* restart);

}  // namespace distscan::kernels
