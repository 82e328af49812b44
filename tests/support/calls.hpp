// One call of each form, type and operator, which checks its own results.
#pragma once

#include <array>
#include <complex>
#include <cstdint>
#include <string>
#include <vector>

#include "distscan/distscan.hpp"

namespace support {

struct sample_call {
  std::string name;
  /// Calls with equal trees exchange messages between the same ranks.
  enum : std::uint8_t { binary, wide, reversed, rooted } tree;
  /// Collective. Returns whether this rank's results are right. It throws only `distscan::error`,
  /// and it allocates nothing outside the library.
  bool (*run)(MPI_Comm comm);
  /// Whether a failure always reaches all ranks, which is not so with the caller's own types.
  bool fails_together = true;
};

/// No two have the same signature.
const std::vector<sample_call>& sample_calls();

}  // namespace support
