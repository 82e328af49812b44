// Moving arrays between formats. Every function is collective.
#pragma once

#include "job.hpp"

namespace distscan::tool {

/// Writes the output's header. --variable, if given, replaces the name in `layout`. `axis` is that
/// of the scan.
array_writer open_writer(job& current, array_layout layout, std::size_t axis = 0);

/// Writes the raw elements in `spool` to the output, which is an array.
void deliver(job& current, const file& spool, const array_layout& layout);

/// The same for text. `states`, unless it is null, has a `cell_state` for each element.
void print(job& current, const file& spool, const file* states, const array_layout& layout);

}  // namespace distscan::tool
