// What an HDF5 dataset says about itself.
#pragma once

#include "arrays/hdf5/library.hpp"

namespace distscan::tool::h5 {

/// Nothing if the object lacks it. One that holds neither numbers nor one string comes back empty.
std::optional<attribute> read_attribute(hid_t object, const char* name);

/// The fill value that the writer has set for the storage, if any.
std::optional<attribute> read_storage_fill(hid_t creation, dtype type);

bool is_from_netcdf(hid_t root, hid_t dataset);

/// Fails unless each source of a virtual dataset in the file at `path` can be opened. HDF5 would
/// quietly read fill values in its place.
void check_sources(hid_t dataset, const std::string& path, std::string_view name, int depth = 0);

/// Fails with the name of a filter that the dataset needs and HDF5 lacks, if there is one.
void check_filters(hid_t creation, std::string_view name);

}  // namespace distscan::tool::h5
