// Elements that lie one after another in a file.
#pragma once

#include "arrays/array.hpp"

namespace distscan::tool {

/// Reads a file that holds nothing but elements.
std::unique_ptr<array_reader> open_raw(const file& source, stored_type stored);

/// Reads elements that start at `offset`.
std::unique_ptr<array_reader> open_raw(const file& source, stored_type stored, array_layout layout,
                                       std::uint64_t offset = 0);

}  // namespace distscan::tool
