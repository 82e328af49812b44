// Where the bytes of an MPI datatype lie.
#pragma once

#include <mpi.h>

#include <cstddef>
#include <utility>
#include <vector>

namespace distscan::bindings {

/// An image is our copy of one element: `width` bytes, laid out as in the caller's array. Operators
/// see only images, so whatever they do, the holes in the caller's elements are never written.
class layout {
 public:
  /// `comm` is any communicator: a program that uses only MPI sessions has no MPI_COMM_SELF.
  layout(MPI_Datatype type, MPI_Comm comm);

  std::size_t width() const { return width_; }
  std::ptrdiff_t extent() const { return extent_; }
  bool is_dense() const {
    return pieces_.size() == 1 && start_ == 0 && pieces_[0].length == width_ &&
           std::cmp_equal(width_, extent_);
  }

  void load(const void* array, std::size_t first, std::size_t count, char* images) const;
  void store(const char* images, void* array, std::size_t first, std::size_t count) const;

  /// `later[i] = earlier[i] op later[i]`, for `count` images.
  void apply(MPI_Op op, const char* earlier, char* later, std::size_t count) const;

 private:
  struct piece {
    std::ptrdiff_t start;  // from the element's address
    std::size_t length;
  };

  void find_pieces(MPI_Comm comm);

  MPI_Datatype type_;
  std::ptrdiff_t extent_ = 0;
  std::ptrdiff_t start_ = 0;  // of the image, from the element's address
  std::size_t width_ = 0;
  std::vector<piece> pieces_;
};

}  // namespace distscan::bindings
