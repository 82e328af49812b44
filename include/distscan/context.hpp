// The first argument of every scan: a communicator, and options if there are any.
#pragma once

#include <mpi.h>

#include <concepts>
#include <cstdint>

#include "distscan/config.h"
#include "distscan/detail/needs_cxx20.hpp"

namespace distscan {

enum class step : std::uint8_t { local_scan, up_sweep, root_reset, down_sweep, add_back };

/// Watches one rank's part in a scan of numbers. It must not throw.
class observer {
 public:
  virtual ~observer() = default;

  /// This rank's place in the tree now holds `*value`, of the output type. In the sweeps, `stride`
  /// is the distance between the siblings that met. `value` is null for a subtotal of no elements
  /// and for one that does not fit. Scans with columns or groups report no values.
  virtual void holds(step /*after*/, int /*stride*/, const void* /*value*/) {}

  /// Called at the end of `local_scan`, `down_sweep` and `add_back`.
  virtual void finished(step /*which*/) {}
};

/// All ranks must pass the same options.
struct options {
  /// Scan from the last element of the last rank. The operator still gets its operands in array
  /// order, and `init` is still rank 0's.
  bool reverse = false;
  /// Children per node of the tree. 0 means 2 for arrays, and 8 or 16 for `prefix` and
  /// `prefix_each`.
  int radix = 0;
  distscan::observer* observer = nullptr;
};

/// Made from `comm` or `{comm, options}`, where comm is an MPI_Comm or a boost::mpi::communicator.
struct context {
  template <std::convertible_to<MPI_Comm> Communicator>
  context(const Communicator& communicator, const distscan::options& chosen = {})
      : comm(communicator), options(chosen) {}

  MPI_Comm comm;
  distscan::options options;
};

}  // namespace distscan
