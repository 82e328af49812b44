// Makes each rank's last offset the very bits of the next rank's first.
#pragma once

#include "distscan/detail/comm/tree.hpp"

namespace distscan::detail {

/// Collective, for operators whose results depend on the grouping. `first` is this rank's first
/// entry, or null if it has no elements. Sets `last` to the next such entry on a later rank, or
/// else to the highest rank's `last`. Both are `size` bytes. All ranks throw any rank's `failure`.
void join_offsets(const tree& ranks, const void* first, void* last, std::size_t size,
                  outcome failure = {});

}  // namespace distscan::detail
