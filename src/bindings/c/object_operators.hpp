// The operators of C and Fortran that have no identity, and work on whole elements of an MPI type.
#pragma once

#include <mpi.h>

#include <memory>

#include "distscan/dynamic_scan.hpp"

namespace distscan::bindings {

struct mpi_objects {
  object_arithmetic arithmetic;
  std::size_t stride = 0;                            // of the caller's arrays
  std::unique_ptr<object_operator> owner = nullptr;  // of `arithmetic.op`, unless that is static
};

/// An operator from MPI_Op_create, which only MPI can apply. `comm` is any communicator.
mpi_objects user_operator(MPI_Op op, MPI_Datatype type, MPI_Comm comm);

/// MPI_MAXLOC or MPI_MINLOC. It has no `op` for another operator, or a type that is not a pair.
mpi_objects location_operator(MPI_Op op, MPI_Datatype type);

}  // namespace distscan::bindings
