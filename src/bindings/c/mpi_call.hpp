// A call from C or Fortran, in MPI's terms.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <exception>

namespace distscan::bindings {

enum class procedure : std::uint8_t { inclusive_scan, exclusive_scan, offsets, prefix };

struct mpi_buffer {
  const void* data;
  MPI_Datatype type;
  std::int64_t count;
};

struct mpi_call {
  procedure what;
  mpi_buffer in, out, init, total;  // the last two may have no data
  MPI_Op op;
  MPI_Comm comm;
  std::exception_ptr flaw = nullptr;  // what the caller's side already knows to be wrong
};

/// Collective. Returns an error code, and keeps the message for `distscan_last_error`.
int serve(const mpi_call& call) noexcept;

}  // namespace distscan::bindings
