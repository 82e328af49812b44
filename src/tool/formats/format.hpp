// The list of formats, and the way to each.
#pragma once

#include "formats/array.hpp"

namespace distscan::tool {

enum class format : std::uint8_t { text, npy, raw, hdf5 };

/// Goes by the extension, and refuses those of formats that the tool lacks.
format format_of(const std::string& path);

/// The delimiter that a file's extension suggests.
char delimiter_for(const std::string& path, char otherwise);

/// `raw_type` serves raw files, and `dataset`, which may be empty, HDF5.
std::unique_ptr<array_reader> open_array(format kind, const file& source,
                                         const std::optional<stored_type>& raw_type,
                                         const std::string& dataset);

/// Writes all but the elements, and returns where they start. One rank calls it.
std::uint64_t write_header(format kind, const file& target, const array_layout& layout);

}  // namespace distscan::tool
