#pragma once

#include <cstdint>
#include <ostream>
#include <random>
#include <vector>

namespace support {

/// x -> scale x + shift, modulo 2^32. It has no default value, and composing does not commute.
struct affine {
  affine(std::uint32_t a, std::uint32_t b) : scale(a), shift(b) {}
  bool operator==(const affine&) const = default;

  std::uint32_t scale;
  std::uint32_t shift;
};

struct then {
  affine operator()(const affine& first, const affine& second) const noexcept {
    return {second.scale * first.scale, second.scale * first.shift + second.shift};
  }
};

inline std::vector<affine> make_maps(std::size_t count, std::mt19937_64& random) {
  std::vector<affine> maps;
  while (maps.size() < count) {
    const std::uint64_t bits = random();
    maps.emplace_back(static_cast<std::uint32_t>(bits) | 1, static_cast<std::uint32_t>(bits >> 32));
  }
  return maps;
}

}  // namespace support
