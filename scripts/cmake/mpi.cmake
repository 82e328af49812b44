# Finds MPI, and which family it is of. The families' handles differ, so programs must have the same.
include(CheckCXXSymbolExists)

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI 3.1 REQUIRED COMPONENTS CXX)

function(distscan_mpi_defines macro result)
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  set(CMAKE_REQUIRED_QUIET ON)
  set(CMAKE_REQUIRED_LIBRARIES MPI::MPI_CXX)
  check_cxx_symbol_exists(${macro} mpi.h ${result})
endfunction()

distscan_mpi_defines(OPEN_MPI DISTSCAN_BUILT_WITH_OPEN_MPI)
distscan_mpi_defines(MPICH_NAME DISTSCAN_BUILT_WITH_MPICH)
set(DISTSCAN_MPI_NAME "neither Open MPI nor MPICH")
if(DISTSCAN_BUILT_WITH_OPEN_MPI)
  set(DISTSCAN_MPI_NAME "Open MPI")
elseif(DISTSCAN_BUILT_WITH_MPICH)
  set(DISTSCAN_MPI_NAME "MPICH")
endif()
