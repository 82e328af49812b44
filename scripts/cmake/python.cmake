# Finds what the Python module needs. For pip, this also chooses the MPI that mpi4py has.
if(SKBUILD)
  set(need REQUIRED)
else()
  set(need QUIET)
  # The system's Python comes first: that is where distributions put NumPy and mpi4py.
  find_program(Python_EXECUTABLE python3 HINTS /usr/bin)
endif()
find_package(Python 3.10 ${need} COMPONENTS Interpreter Development.Module)
if(Python_FOUND)
  find_package(pybind11 CONFIG ${need})
endif()
if(NOT pybind11_FOUND)
  message(STATUS "distscan: no Python module, which needs Python's headers and pybind11")
endif()

# pip hides the installed packages from an isolated build by means of these two variables.
foreach(environment "" "--unset=PYTHONPATH;--unset=PYTHONNOUSERSITE")
  if(SKBUILD AND NOT MPI_CXX_COMPILER AND NOT MPI_HOME)
    execute_process(COMMAND ${CMAKE_COMMAND} -E env ${environment}
                            ${Python_EXECUTABLE} ${CMAKE_CURRENT_LIST_DIR}/mpi_of_mpi4py.py
                    OUTPUT_VARIABLE wrapper ERROR_QUIET)
    if(wrapper)
      set(MPI_CXX_COMPILER ${wrapper} CACHE FILEPATH "The compiler wrapper of mpi4py's MPI" FORCE)
    endif()
  endif()
endforeach()
