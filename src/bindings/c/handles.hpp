// What MPI's predefined datatypes and operators mean to us.
#pragma once

#include <mpi.h>

#include <optional>

#include "distscan/dtype.hpp"

namespace distscan::bindings {

/// None for a derived type, a pair, text, and Fortran's quadruple precision.
std::optional<dtype> dtype_of_handle(MPI_Datatype type);

struct predefined_operator {
  operation op;
  bool is_logical;  // it works on whether each value is nonzero
};

/// None for an operator that has no counterpart here.
std::optional<predefined_operator> operator_of_handle(MPI_Op op);

/// Whether the type is C's bool or Fortran's logical.
bool holds_truth_values(MPI_Datatype type);

/// Whether `op` comes from MPI_Op_create.
bool is_user_operator(MPI_Op op);

}  // namespace distscan::bindings
