// Reads the stored values of a variable of any plain type, in bounded memory.
#pragma once

#include "arrays/netcdf/library.hpp"

namespace distscan::tool::nc {

class value_reader {
 public:
  explicit value_reader(const variable& source);

  /// Stores the elements of `part` contiguously. Strings come as pointers that the caller must
  /// free.
  void read(const box& part, char* values);

  /// Calls `use(part, values)` on all of the variable, in storage order.
  void for_each_part(auto use) {
    const tiling parts{whole(shape), fit_tile(shape, 1 << 18)};
    std::vector<char> values(volume(parts.tile) * size_);
    for (std::uint64_t index = 0; index < parts.size(); ++index) {
      read(parts[index], values.data());
      use(parts[index], values.data());
    }
    if (!chunk.empty()) empty_cache();
  }

  const extents shape;
  /// As in `array_reader`.
  extents chunk;

 private:
  void empty_cache() const;
  void read_within_batch(const box& part, char* values) const;

  variable source_;
  std::size_t size_ = 0;
  extents batch_;  // the most that one read takes
  extents cached_chunk_;
  extents written_;  // how far HDF5 has the variable, if that may be less than its shape
};

}  // namespace distscan::tool::nc
