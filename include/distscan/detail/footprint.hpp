// Checks on the lengths and the places of the caller's ranges.
#pragma once

#include "distscan/detail/sequence.hpp"

namespace distscan::detail {

/// Where a range lies. `data` is null if it is not contiguous.
struct footprint {
  const char* name;
  std::size_t count;
  const void* data;
  std::size_t element_size;
};

template <class Range>
footprint footprint_of(const char* name, const cursor<Range>& range) {
  return {name, range.size(), range.data(), sizeof(element_of<Range>)};
}

/// Sets `failure`, unless it is set, if `other` does not have `extra` more elements than `in`.
DISTSCAN_EXPORT void check_length(outcome& failure, const footprint& in, const footprint& other,
                                  std::size_t extra = 0);

/// Sets `failure`, unless it is set, if the two share memory other than element for element.
DISTSCAN_EXPORT void check_overlap(outcome& failure, const footprint& first,
                                   const footprint& second, bool may_coincide = true);

}  // namespace distscan::detail
