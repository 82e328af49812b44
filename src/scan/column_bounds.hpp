// What the ranks tell one another about their columns, besides the totals.
#pragma once

#include "distscan/detail/comm/column_sweep.hpp"

namespace distscan::detail {

/// What the `bounds` are of. The last two say that some rank visits its lines in that order.
enum bound_index : std::uint8_t { of_magnitude, of_fineness, of_c_order, of_fortran_order };

/// A magnitude that proves nothing.
inline constexpr int unbounded = 10000;

inline void raise_bound(bounds& largest, bound_index which, std::size_t value) {
  largest[which] = std::max(largest[which], static_cast<std::uint16_t>(value));
}

}  // namespace distscan::detail
