// Moving results and arrays between formats. Every function is collective.
#pragma once

#include "job.hpp"

namespace distscan::tool {

/// Writes each rank's bytes at `end`, in rank order, and moves `end` past them all. Returns where
/// this rank's went. The bytes must last until the next `team::agree` or `team::share`.
std::uint64_t append(job& run, const file& target, std::uint64_t& end, std::string_view bytes);

/// Starts the output as an array file.
array_writer open_writer(job& run, const array_layout& layout);

/// Copies an array into `spool` and returns its reader: unpacked, and in C order if `transposing`.
std::unique_ptr<array_reader> restage(job& run, array_reader& source, const file& spool,
                                      bool transposing);

/// Writes the raw elements in `spool` to the output, in its format.
void deliver(job& run, const file& spool, const array_layout& layout);

}  // namespace distscan::tool
