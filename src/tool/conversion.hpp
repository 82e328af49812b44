// Moving arrays between formats. Every function is collective.
#pragma once

#include "job.hpp"

namespace distscan::tool {

/// Writes the output's header. --dataset, if given, replaces the name in `layout`.
array_writer open_writer(job& run, array_layout layout);

/// Copies an array into `spool` and returns its reader: unpacked, and in C order if `transposing`.
std::unique_ptr<array_reader> restage(job& run, array_reader& source, const file& spool,
                                      bool transposing);

/// Writes the raw elements in `spool` to the output, in its format.
void deliver(job& run, const file& spool, const array_layout& layout);

}  // namespace distscan::tool
