find_package(GTest CONFIG REQUIRED)

# Open MPI's variables mean nothing to MPICH, so one environment serves both.
set(DISTSCAN_MPIEXEC ${MPIEXEC_EXECUTABLE} ${MPIEXEC_PREFLAGS} ${MPIEXEC_NUMPROC_FLAG})
set(DISTSCAN_TEST_ENVIRONMENT
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
  OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_pml=ob1)

if(DISTSCAN_BUILD_TOOL AND EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/tool/CMakeLists.txt)
  add_subdirectory(tool)
endif()
