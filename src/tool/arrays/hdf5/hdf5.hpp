// HDF5 datasets of numbers.
#pragma once

#include "arrays/array.hpp"

namespace distscan::tool {

/// Call this first, and before MPI starts. Otherwise HDF5 cleans up when MPI ends, and crashes
/// there if a file has failed to close.
void start_hdf5();

/// HDF5 takes some kilobytes for each chunk that one read touches.
constexpr std::uint64_t most_chunks_at_once = 512;

/// Plain chunks of whole rows can be read in long runs where they lie.
inline bool needs_whole_chunks(const extents& shape, const extents& chunk, bool has_filters) {
  return has_filters || !std::equal(chunk.begin() + 1, chunk.end(), shape.begin() + 1);
}

/// Fails if another program has HDF5's lock on the file.
void check_no_writer(const file& source);

/// `dataset` may be empty if the file has only one.
std::unique_ptr<array_reader> open_hdf5(const file& source, const std::string& dataset);

/// Makes `target` a file of one contiguous dataset, and returns where its elements go.
std::uint64_t create_hdf5(const file& target, const array_layout& layout);

struct hdf5_outline {
  extents shape;
  bool has_fixed_text;
};

/// What libnetcdf does not tell of a dataset. `name` stands for the file in messages.
hdf5_outline outline_hdf5(const std::string& path, const std::string& dataset,
                          std::string_view name);

/// Where the elements of a dataset lie. It has been allocated, has no filters, and each of its
/// chunks holds consecutive elements.
std::vector<stretch> locate_hdf5(const file& target, const std::string& dataset);

/// Fails if a file at `path` holds anything that a new dataset would not stand in for.
void check_hdf5_replaceable(const std::string& path, const array_layout& layout);

}  // namespace distscan::tool
