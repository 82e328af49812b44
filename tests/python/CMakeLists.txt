# With `-m mpi4py`, a rank that fails ends the job.
set(python env PYTHONPATH=${PROJECT_BINARY_DIR}/python PYTHONDONTWRITEBYTECODE=1 PYTEST_DISABLE_PLUGIN_AUTOLOAD=1)
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=address")
  # The interpreter is not instrumented, so the sanitizer, and the `throw` that it wraps, must be loaded first.
  list(APPEND python "LD_PRELOAD=libasan.so.8 libstdc++.so.6")
endif()
list(APPEND python ${Python_EXECUTABLE} -m mpi4py)
distscan_mpi_test(python RANKS ${DISTSCAN_RANK_COUNTS}
  COMMAND ${python} -m pytest -xq -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
