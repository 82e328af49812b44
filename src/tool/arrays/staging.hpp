// A temporary copy of a file that the scan could not read quickly as it is: one in chunks, each of
// which must be read only once, or one in the other storage order.
#pragma once

#include "arrays/tiled_copy.hpp"
#include "job.hpp"

namespace distscan::tool {

class staged_copy {
 public:
  /// The copy has `layout`, and starts at byte `start` of the spool. Without a `chunk`, the source
  /// has its dimensions in reverse. `files` is the length of the series.
  staged_copy(const job& current, const file& spool, std::uint64_t start, array_layout layout,
              const extents& chunk, std::size_t files);

  std::uint64_t bytes() const { return volume(layout_.shape) * size_of(layout_.type); }

  /// The work comes in shares, which any ranks may `make`.
  std::uint64_t shares() const { return shares_.size(); }
  void make(array_reader& source, std::uint64_t share) const;

  std::unique_ptr<tiled_copy> open() const;

 private:
  const file& spool_;
  std::uint64_t start_;
  array_layout layout_;
  bool turns_;
  std::uint64_t budget_;  // the most elements that are read at once
  tiling shares_;         // of the source
};

}  // namespace distscan::tool
