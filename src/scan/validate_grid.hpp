// The checks on a block that has extents and strides.
#pragma once

#include "distscan/detail/block.hpp"

namespace distscan::detail {

/// Throws a `fault` unless the block lies within its arrays, and nothing that is written is also
/// read or written at another index.
void check_grid(const shape_facts& shape, const scan_buffers& buffers);

}  // namespace distscan::detail
