# Sets DISTSCAN_FORTRAN_HEADERS if the Fortran module can be built, and says why if it cannot.
include(CheckLanguage)
check_language(Fortran)
if(CMAKE_Fortran_COMPILER)
  enable_language(Fortran)
  find_package(MPI 3.1 COMPONENTS Fortran)
endif()

# Descriptors differ between compilers, and the binding knows gfortran's type codes.
if(CMAKE_Fortran_COMPILER_ID STREQUAL GNU AND MPI_Fortran_HAVE_F08_MODULE)
  execute_process(COMMAND ${CMAKE_Fortran_COMPILER} -print-file-name=include/ISO_Fortran_binding.h
                  OUTPUT_VARIABLE header OUTPUT_STRIP_TRAILING_WHITESPACE)
  set(DISTSCAN_FORTRAN_HEADERS ${PROJECT_BINARY_DIR}/fortran)
  configure_file(${header} ${DISTSCAN_FORTRAN_HEADERS}/ISO_Fortran_binding.h COPYONLY)
else()
  message(STATUS "distscan: no Fortran module, which needs gfortran and an MPI with mpi_f08")
endif()
