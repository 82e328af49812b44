// Scans that start again at each segment of the array.
#pragma once

#include "distscan/scan.hpp"

namespace distscan {

/// Collective. Like `inclusive_scan`, but starts again from `init` wherever `heads[i]` is true.
/// Segments may span ranks. Returns the total of the last segment.
///
/// `heads` marks the same segments in a reverse scan, which runs through each from its end, and
/// returns the total of the first.
template <class In, class Heads, class Out, class Op = plus, class Init = default_init>
auto segmented_inclusive_scan(const context& where, In&& in, Heads&& heads, Out&& out, Op op = {},
                              const Init& init = {}) {
  return detail::scan(where, shapes::segments{scan_kind::inclusive}, in, out, op, init, nullptr,
                      heads);
}

/// Like `segmented_inclusive_scan`, but each segment's first result is `init`.
template <class In, class Heads, class Out, class Op = plus, class Init = default_init>
auto segmented_exclusive_scan(const context& where, In&& in, Heads&& heads, Out&& out, Op op = {},
                              const Init& init = {}) {
  return detail::scan(where, shapes::segments{scan_kind::exclusive}, in, out, op, init, nullptr,
                      heads);
}

}  // namespace distscan
