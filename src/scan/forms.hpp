// What `dynamic_scan` hands a call to, once it is known to be valid.
#pragma once

#include "distscan/detail/block.hpp"

namespace distscan::detail {

/// Any shape of array, with a built-in operator. `state` may be null.
void scan_array(const tree& ranks, const block_view& block, scan_state* state);

/// Not collective. The work of `stream_total`.
void write_stream_total(const block_view& block, const scan_state& state);

/// A `rank_value`, with a built-in operator.
void scan_rank_value(const tree& ranks, const block_view& block);

/// A `rank_vector`, with a built-in operator.
void scan_rank_vector(const tree& ranks, const block_view& block);

/// Any shape that an `object_operator` serves.
void scan_objects(const tree& ranks, const block_view& block, const object_arithmetic& objects);

}  // namespace distscan::detail
