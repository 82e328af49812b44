// The operators of C and Fortran that have no identity, and work on whole elements of an MPI type.
#pragma once

#include <string>

#include "bindings/c/layout.hpp"
#include "distscan/detail/block.hpp"

namespace distscan::bindings {

struct image_block : detail::block_shape {
  const void* in = nullptr;
  void* out = nullptr;
};

/// The functions' arrays of images are laid out as `type` says. Holes in a block are never written.
struct image_operator {
  /// `later[i] = earlier[i] op later[i]`, for `count` images.
  void (*apply)(const layout& type, MPI_Op op, const char* earlier, char* later, std::size_t count);
  /// Step 1, which returns the image of the block's total. An exclusive scan leaves the first
  /// result.
  std::string (*local_scan)(const layout& type, MPI_Op op, const image_block& block);
  /// Step 3.
  void (*add_offset)(const layout& type, MPI_Op op, const image_block& block,
                     const std::string& offset);
};

/// For operators from MPI_Op_create, which only MPI can apply.
extern const image_operator user_operator;

/// MPI_MAXLOC or MPI_MINLOC. It is null for another operator, or a type that is not a pair.
const image_operator* location_operator(MPI_Op op, MPI_Datatype type);

}  // namespace distscan::bindings
