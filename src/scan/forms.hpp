// What `dynamic_scan` hands a call to, once it is known to be valid.
#pragma once

#include "distscan/detail/block.hpp"

namespace distscan::detail {

/// One scan, groups, or columns that have segments, with a built-in operator. `state` may be null.
void scan_array(const tree& ranks, const block_view& block, scan_state* state);

/// Not collective. The work of `stream_total`.
void write_stream_total(const block_view& block, const scan_state& state);

/// A `rank_value`, with a built-in operator.
void scan_rank_value(const tree& ranks, operation op, const scan_buffers& buffers);

/// A `reduction`, with a built-in operator.
void reduce_array(const tree& ranks, const block_view& block);

/// The same two as `scan_array` and `write_stream_total`, for a block that `is_side_by_side`.
void scan_columns(const tree& ranks, const block_view& block, scan_state* state);
void write_column_totals(const block_view& block, const scan_state& state);

/// Any shape that an `object_operator` serves.
void scan_objects(const tree& ranks, const block_view& block, const object_arithmetic& objects);

}  // namespace distscan::detail
