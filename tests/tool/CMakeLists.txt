add_executable(tool_tests
  harness.cpp array_test.cpp notation_test.cpp numbers_test.cpp progress_test.cpp safety_test.cpp
  table_test.cpp text_test.cpp)
target_link_libraries(tool_tests PRIVATE distscan_tool_parts GTest::gmock)
target_link_options(tool_tests PRIVATE "LINKER:--wrap=pread64,--wrap=pwrite64,--wrap=fsync")
distscan_compile_in_batches(tool_tests 5)
distscan_test_options(tool_tests)

get_target_property(has_hdf5 distscan_tool_parts DISTSCAN_HAS_HDF5)
get_target_property(has_netcdf distscan_tool_parts DISTSCAN_HAS_NETCDF)
if(has_hdf5)
  target_sources(tool_tests PRIVATE hdf5_test.cpp)
endif()

# Without the last, Open MPI waits for a second or two after every run that fails.
set(environment
  ${DISTSCAN_TEST_ENVIRONMENT} DISTSCAN_HAS_HDF5=${has_hdf5} DISTSCAN_HAS_NETCDF=${has_netcdf}
  OMPI_MCA_odls_base_sigkill_timeout=0)

# add_tool_test(NAME TIMEOUT LABEL COMMAND...). A test that exits with 77 is skipped.
function(add_tool_test name timeout label)
  add_test(NAME tool.${name} COMMAND ${ARGN})
  set_tests_properties(tool.${name} PROPERTIES
    TIMEOUT ${timeout}
    LABELS "tool;${label}"
    SKIP_RETURN_CODE 77
    ENVIRONMENT "${environment}")
endfunction()

function(add_tool_script name timeout label script)
  add_tool_test(${name} ${timeout} "${label}"
    "${CMAKE_CURRENT_SOURCE_DIR}/${script}" $<TARGET_FILE:distscan_tool> ${DISTSCAN_MPIEXEC})
endfunction()

foreach(ranks 1 2 3 4 5 8 13)
  add_tool_test(ranks_${ranks} 300 "" ${DISTSCAN_MPIEXEC} ${ranks} $<TARGET_FILE:tool_tests>)
endforeach()
add_tool_test(dialects 900 long env DISTSCAN_STRESS=1 $<TARGET_FILE:tool_tests> --gtest_filter=*AnyDialect*)
add_tool_script(process 300 "" process_test.sh)
add_tool_script(docs 300 "" docs_test.sh)
add_tool_script(hosts 600 cluster ../cluster/hosts_test.sh)
add_tool_script(slurm 300 cluster ../cluster/slurm_test.sh)
add_tool_script(slurm_nodes 600 long ../cluster/slurm_nodes_test.sh)
add_tool_script(nfs 1800 long ../cluster/nfs_test.sh)
add_tool_script(crowd 900 long crowd_test.sh)
add_tool_script(scale 900 long scale_test.sh)
add_tool_script(fuzz 900 long fuzz_test.sh)

# The system's Python comes first: that is where distributions put NumPy.
find_program(DISTSCAN_PYTHON python3 HINTS /usr/bin DOC "For the cross-check with NumPy")
if(DISTSCAN_PYTHON)
  add_tool_test(numpy 300 "" ${DISTSCAN_PYTHON} "${CMAKE_CURRENT_SOURCE_DIR}/numpy_test.py"
    $<TARGET_FILE:distscan_tool> ${DISTSCAN_MPIEXEC})
  if(has_hdf5)
    add_tool_test(conventions 300 "" ${DISTSCAN_PYTHON} "${CMAKE_CURRENT_SOURCE_DIR}/conventions_test.py"
      $<TARGET_FILE:distscan_tool> ${DISTSCAN_MPIEXEC})
  endif()
  if(has_netcdf)
    add_tool_test(netcdf 300 "" ${DISTSCAN_PYTHON} "${CMAKE_CURRENT_SOURCE_DIR}/netcdf_test.py"
      $<TARGET_FILE:distscan_tool> ${DISTSCAN_MPIEXEC})
  endif()
endif()

# fuzz_test.sh builds these in earnest. Here they are checked to compile.
add_library(tool_fuzzers OBJECT fuzz/npy_fuzzer.cpp fuzz/table_fuzzer.cpp)
target_link_libraries(tool_fuzzers PRIVATE distscan_tool_parts)
distscan_warnings(tool_fuzzers)
