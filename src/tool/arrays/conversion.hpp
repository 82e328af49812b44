// Moving arrays between formats. Every function is collective.
#pragma once

#include "job.hpp"

namespace distscan::tool {

/// Writes the output's header. --dataset, if given, replaces the name in `layout`.
array_writer open_writer(job& current, array_layout layout);

/// These two copy an array into `spool`, and return its reader. The first reads each chunk once,
/// and the second turns Fortran order into C order.
std::unique_ptr<array_reader> unchunk(job& current, array_reader& source, const file& spool);
std::unique_ptr<array_reader> transpose(job& current, array_reader& source, const file& spool);

/// Writes the raw elements in `spool` to the output, which is an array.
void deliver(job& current, const file& spool, const array_layout& layout);

/// The same for text. `states`, unless it is null, has a `cell_state` for each element.
void print(job& current, const file& spool, const file* states, const array_layout& layout);

}  // namespace distscan::tool
