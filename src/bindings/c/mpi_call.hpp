// A call from C or Fortran.
#pragma once

#include <mpi.h>

#include <cstdint>

#include "bindings/c/image_operator.hpp"
#include "distscan/detail/comm/sweep.hpp"

namespace distscan::bindings {

enum class procedure : std::uint8_t { inclusive_scan, exclusive_scan, offsets, prefix };

struct mpi_call {
  procedure what;
  const void* in;
  MPI_Datatype in_type;
  void* out;
  MPI_Datatype out_type;
  std::int64_t count;
  MPI_Op op;
  const void* init;
  void* total;
  MPI_Comm comm;
  MPI_Datatype init_type = out_type;
  bool init_per_column = what == procedure::prefix;
  detail::outcome failure{};  // what the caller's side already knows to be wrong

  bool is_exclusive() const { return what != procedure::inclusive_scan; }
};

/// Collective. Returns an error code, and keeps the message for `distscan_last_error`.
int serve(mpi_call call) noexcept;

/// Collective. The part of `serve` for operators that have no identity.
void serve_with_mpi_operator(const detail::tree& ranks, const mpi_call& call,
                             const image_operator& functions);

}  // namespace distscan::bindings
