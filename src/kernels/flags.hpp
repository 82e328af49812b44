// Searches in the bytes that mark segment heads.
#pragma once

#include "kernels/tile.hpp"

namespace distscan::kernels {

/// One past the last nonzero byte of `flags`, or 0.
inline std::size_t past_last_set(const std::uint8_t* flags, std::size_t count) {
  constexpr std::size_t stride = 128;
  for (; count >= stride; count -= stride) {
    std::uint64_t any = 0;
    for (std::size_t i = 0; i < stride / 8; ++i) {
      any |= load<std::uint64_t>(flags + count - stride, i);
    }
    if (any != 0) break;
  }
  while (count > 0 && flags[count - 1] == 0) --count;
  return count;
}

}  // namespace distscan::kernels
