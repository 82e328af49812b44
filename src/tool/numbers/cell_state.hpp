// What becomes of each cell of the input.
#pragma once

#include <cstdint>
#include <span>

namespace distscan::tool {

/// The last two count as the identity. A skipped cell gets the running result, and a gap gets none.
enum class cell_state : std::uint8_t { present, skipped, gap };

/// For `scan_buffers::skipped`. No states means that all cells are present.
inline const std::uint8_t* as_flags(std::span<const cell_state> states) {
  return states.empty() ? nullptr : reinterpret_cast<const std::uint8_t*>(states.data());
}

}  // namespace distscan::tool
