// HDF5 datasets of numbers.
#pragma once

#include "arrays/array.hpp"

namespace distscan::tool {

/// Call this first, and before MPI starts. Otherwise HDF5 cleans up when MPI ends, and crashes
/// there if a file has failed to close.
void start_hdf5();

/// `dataset` may be empty if the file has only one.
std::unique_ptr<array_reader> open_hdf5(const file& source, const std::string& dataset);

/// Makes `target` a file of one contiguous dataset, and returns where its elements go.
std::uint64_t create_hdf5(const file& target, const array_layout& layout);

/// Fails if a file at `path` holds anything that a new dataset would not stand in for.
void check_hdf5_replaceable(const std::string& path, const array_layout& layout);

}  // namespace distscan::tool
