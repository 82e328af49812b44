// One rank's part of a scan.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "distscan/detail/sequence.hpp"

namespace distscan::detail {

/// What every block has, whatever its elements. Positions count in the order of the scan.
struct DISTSCAN_EXPORT block_shape {
  std::size_t count = 0;
  bool exclusive = false;
  bool reverse = false;
  bool streamed = false;
  sequence heads;  // one byte for each row, if the scan is segmented
  std::size_t row_length = 1;
  outcome failure;  // what is wrong with the ranges

  /// One byte for each of `length` positions from `first`: nonzero where a segment starts in the
  /// order of the scan. In reverse that is the row before a head. The bytes may be in `buffer`.
  const std::uint8_t* restarts(std::size_t first, std::size_t length, std::uint8_t* buffer) const;

  /// The position of the last segment's first element, if one starts in this block.
  std::optional<std::size_t> last_restart() const;

  /// Whether the next block in the order of the scan starts a segment because of this one.
  bool ends_segment() const;
};

}  // namespace distscan::detail
