// A temporary copy of an array that keeps each tile in one piece. Whatever the tiles' shape, it is
// written in long runs.
#pragma once

#include "arrays/array.hpp"

namespace distscan::tool {

class tiled_copy final : public array_reader {
 public:
  /// The copy starts at byte `start` of the spool.
  tiled_copy(const file& spool, std::uint64_t start, array_layout stored, extents tile);

  /// `part` lies within one tile.
  void write(const box& part, const char* values) const;
  void read(const box& part, char* values) override;

 private:
  /// Where a tile starts in the file.
  std::uint64_t offset_of(const box& tile) const;

  const file& spool_;
  extents tile_;
  std::size_t size_;
  std::uint64_t start_;
};

}  // namespace distscan::tool
