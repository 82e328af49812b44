// What the channel and its cache ask of MPI's state.
#pragma once

#include <mpi.h>

#include "distscan/detail/fault.hpp"

namespace distscan::detail {

inline void check(int status) {
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(status, text.data(), &length);
  fault{errc::mpi, text.data()}.raise();
}

inline bool has_ended() {
  int ended = 0;
  MPI_Finalized(&ended);
  return ended != 0;
}

}  // namespace distscan::detail
