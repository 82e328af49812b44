// NumPy's .npy format, versions 1 to 3, and NumPy's names for types.
#pragma once

#include <string_view>

#include "arrays/array.hpp"

namespace distscan::tool {

/// Takes a name such as `int32`, or a code such as `>f8`.
std::optional<stored_type> parse_type(std::string_view name);

std::unique_ptr<array_reader> open_npy(const file& source);

/// The header of any array of one or two dimensions has the same size.
std::string npy_header_for(const array_layout& layout);
std::uint64_t write_npy_header(const file& target, const array_layout& layout);

}  // namespace distscan::tool
