# Sets DISTSCAN_FORTRAN_HEADERS if the Fortran module can be built, and says why if it cannot.
include(CheckLanguage)
check_language(Fortran)
if(CMAKE_Fortran_COMPILER)
  enable_language(Fortran)
  find_package(MPI 3.1 COMPONENTS Fortran)
endif()

# Descriptors differ between compilers, so the header must be this compiler's own.
if(MPI_Fortran_FOUND)
  set(places "")
  if(CMAKE_Fortran_COMPILER_ID STREQUAL GNU)
    execute_process(COMMAND ${CMAKE_Fortran_COMPILER} -print-file-name=include
                    OUTPUT_VARIABLE places OUTPUT_STRIP_TRAILING_WHITESPACE)
  else()
    file(REAL_PATH ${CMAKE_Fortran_COMPILER} compiler)
    cmake_path(GET compiler PARENT_PATH programs)
    list(APPEND places ${programs}/../include/flang ${programs}/../include ${programs}/../opt/compiler/include)
  endif()
  find_file(DISTSCAN_FORTRAN_BINDING ISO_Fortran_binding.h PATHS ${places} NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH)
endif()

if(MPI_Fortran_FOUND AND DISTSCAN_FORTRAN_BINDING)
  # It is copied, since its neighbours may be the C library's headers of another compiler.
  set(DISTSCAN_FORTRAN_HEADERS ${PROJECT_BINARY_DIR}/fortran)
  file(READ ${DISTSCAN_FORTRAN_BINDING} header)
  # flang gives specializations a linkage, which C++23 forbids.
  string(REPLACE [[extern "C++" template <>]] "template <>" header "${header}")
  file(CONFIGURE OUTPUT ${DISTSCAN_FORTRAN_HEADERS}/ISO_Fortran_binding.h CONTENT "@header@" @ONLY)
else()
  message(STATUS "distscan: no Fortran module, which needs a compiler that MPI serves, and its "
                 "ISO_Fortran_binding.h, whose path DISTSCAN_FORTRAN_BINDING can give")
endif()
