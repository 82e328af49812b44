// A call from C or Fortran, in MPI's terms.
#pragma once

#include <mpi.h>

#include <exception>
#include <optional>
#include <span>

#include "distscan/distscan.h"
#include "distscan/error.hpp"
#include "distscan/scan_spec.hpp"

namespace distscan::bindings {

enum class procedure : std::uint8_t { inclusive_scan, exclusive_scan, offsets, prefix, reduce };

struct mpi_buffer {
  const void* data = nullptr;
  MPI_Datatype type = MPI_DATATYPE_NULL;
  std::int64_t count = 0;
  std::span<const std::ptrdiff_t> strides{};  // along an axis, where `data` is at the indices 0
};

/// What a call may have beyond a plain one. Few have any of it.
struct call_options {
  bool reverse = false, fast = false, inclusive = false;
  int radix = 0;
  std::optional<mpi_buffer> heads{}, keys{};
  std::optional<shapes::lines> grid{};
  distscan_stream* stream = nullptr;
};

struct mpi_call {
  procedure what;
  /// The last two may have no data. A reduction's `out` has only a type.
  mpi_buffer in, out, init, total;
  MPI_Op op;
  MPI_Comm comm;
  const call_options* options = nullptr;
  std::exception_ptr flaw = nullptr;  // what the caller's side already knows to be wrong
};

inline void require(bool holds, const char* cause, errc code = errc::invalid_argument) {
  if (!holds) throw error(code, cause);
}

/// Collective. Returns an error code, and keeps the message for `distscan_last_error`.
int serve(const mpi_call& call) noexcept;

}  // namespace distscan::bindings
