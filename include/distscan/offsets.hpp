// Where each item starts, and where the last one ends: row pointers, displacements, a CDF.
#pragma once

#include "distscan/scan.hpp"

namespace distscan {

/// Collective. An exclusive sum with one more entry: `out` holds n + 1 on a rank with n `counts`.
/// A rank's last entry equals the next rank's first, bit for bit, empty ranks included. Returns the
/// total. `counts` may be the first n entries of `out`.
template <class In, class Out, class Init = default_init>
auto offsets(const context& where, In&& counts, Out&& out, const Init& init = {}) {
  static_assert(number<detail::element_of<Out>>, "distscan: offsets must be numbers");
  plus op;
  return detail::scan(where, shapes::offsets{}, counts, out, op, init);
}

}  // namespace distscan
