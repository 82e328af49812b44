find_package(GTest CONFIG REQUIRED)
find_package(rapidcheck CONFIG REQUIRED)
find_package(Boost 1.74 CONFIG REQUIRED)

# Open MPI's variables mean nothing to MPICH, so one environment serves both. Naming the
# transports spares each test a search for network hardware, which takes a second or two.
set(DISTSCAN_MPIEXEC ${MPIEXEC_EXECUTABLE} ${MPIEXEC_PREFLAGS} ${MPIEXEC_NUMPROC_FLAG})
set(DISTSCAN_TEST_ENVIRONMENT
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
  OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader)
set(DISTSCAN_RANK_COUNTS 1 2 3 4 5 8 13)

# Adds the test NAME/N, which runs COMMAND on N ranks, for each of RANKS.
function(distscan_mpi_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "RANKS;COMMAND;PROPERTIES")
  foreach(ranks ${test_RANKS})
    add_test(NAME ${name}/${ranks} COMMAND ${DISTSCAN_MPIEXEC} ${ranks} ${test_COMMAND})
    set_tests_properties(${name}/${ranks} PROPERTIES
      TIMEOUT 300 PROCESSORS ${ranks} ENVIRONMENT "${DISTSCAN_TEST_ENVIRONMENT}" ${test_PROPERTIES})
  endforeach()
endfunction()

# The tests spend their time in the library. They themselves compile faster than they would run.
function(distscan_test_options name)
  target_compile_options(${name} PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
  distscan_warnings(${name})
endfunction()

function(distscan_test_program name)
  cmake_parse_arguments(PARSE_ARGV 1 program "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${program_SOURCES})
  target_include_directories(${name} PRIVATE . ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(${name} PRIVATE distscan::distscan Boost::headers hwy::hwy ${program_LIBRARIES})
  if(program_SOURCES MATCHES "[.]f90$")
    target_link_libraries(${name} PRIVATE distscan_module MPI::MPI_Fortran)
  endif()
  distscan_test_options(${name})
endfunction()

add_library(mpi_main OBJECT support/mpi_main.cpp)
target_link_libraries(mpi_main PUBLIC GTest::gtest MPI::MPI_CXX)
distscan_warnings(mpi_main)

add_library(bounds_tests OBJECT kernels/bounds_test.cpp)
target_include_directories(bounds_tests PRIVATE . ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(bounds_tests PRIVATE distscan::distscan Boost::headers hwy::hwy GTest::gtest)
distscan_warnings(bounds_tests)

distscan_test_program(serial_tests
  SOURCES comm/schedule_test.cpp kernels/columns_test.cpp kernels/exact_scan_test.cpp kernels/plain_test.cpp
  LIBRARIES bounds_tests distscan_kernels GTest::gtest_main rapidcheck)
target_compile_options(serial_tests PRIVATE -O1) # for the oracles; the kernels are compiled apart
target_compile_options(serial_tests PRIVATE -Wno-deprecated-declarations) # RapidCheck's aligned_storage
add_test(NAME serial COMMAND serial_tests)
set_tests_properties(serial PROPERTIES TIMEOUT 900 ENVIRONMENT "RC_PARAMS=seed=1 max_success=1000")

add_test(NAME serial_stress COMMAND env DISTSCAN_STRESS=1 $<TARGET_FILE:serial_tests> --gtest_filter=*Clusters*)
set_tests_properties(serial_stress PROPERTIES TIMEOUT 1800 LABELS long)

# scripts/test compares what this prints in different builds.
distscan_test_program(fingerprint SOURCES kernels/fingerprint.cpp LIBRARIES distscan_kernels)

if(CMAKE_BUILD_TYPE STREQUAL Debug)
  add_test(NAME kernel_targets COMMAND_EXPAND_LISTS
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/kernels/check_targets $<TARGET_OBJECTS:distscan_kernels>)
endif()
if(CMAKE_BUILD_TYPE STREQUAL Release)
  include(kernels/mutants.cmake)
endif()

distscan_test_program(library_tests
  SOURCES arithmetic/checked_test.cpp arithmetic/exact_test.cpp arithmetic/product_test.cpp
          bindings/c_options_test.cpp bindings/c_test.cpp
          bindings/location_test.cpp comm/guest_test.cpp library/along_test.cpp
          library/by_key_test.cpp library/custom_test.cpp
          library/dynamic_scan_test.cpp library/dynamic_stream_test.cpp library/prefix_test.cpp
          library/ranges_test.cpp library/reduce_test.cpp library/scan_test.cpp
  LIBRARIES mpi_main)
distscan_compile_in_batches(library_tests 4)
distscan_mpi_test(library RANKS ${DISTSCAN_RANK_COUNTS} COMMAND $<TARGET_FILE:library_tests>)
distscan_mpi_test(stress RANKS 2 5 PROPERTIES LABELS long TIMEOUT 1800
  COMMAND env DISTSCAN_STRESS=1 $<TARGET_FILE:library_tests> --gtest_filter=Guest.*)

# These replace MPI_Isend and operator new.
distscan_test_program(resource_tests
  SOURCES comm/signature_test.cpp comm/traffic_test.cpp library/memory_test.cpp support/calls.cpp support/heap.cpp
  LIBRARIES mpi_main)
distscan_mpi_test(resources RANKS ${DISTSCAN_RANK_COUNTS} COMMAND $<TARGET_FILE:resource_tests>)
distscan_mpi_test(starved RANKS 3 5 8 PROPERTIES LABELS long TIMEOUT 1800
  COMMAND env DISTSCAN_STRESS=1 $<TARGET_FILE:resource_tests> --gtest_filter=Memory.ARankThatRunsOut*)

distscan_test_program(fast_math_tests SOURCES arithmetic/fast_math_test.cpp LIBRARIES mpi_main -ffast-math)
target_compile_options(fast_math_tests PRIVATE -ffast-math)
distscan_mpi_test(fast_math RANKS 1 3 COMMAND $<TARGET_FILE:fast_math_tests>)

distscan_test_program(huge_tests SOURCES library/huge_test.cpp LIBRARIES mpi_main)
distscan_mpi_test(huge RANKS 2 COMMAND $<TARGET_FILE:huge_tests> PROPERTIES LABELS long)

distscan_test_program(last_rank_fails SOURCES support/last_rank_fails.cpp LIBRARIES mpi_main)
distscan_mpi_test(harness_status RANKS 3 COMMAND $<TARGET_FILE:last_rank_fails> PROPERTIES WILL_FAIL ON)
distscan_mpi_test(harness_report RANKS 3 COMMAND $<TARGET_FILE:last_rank_fails>
  PROPERTIES PASS_REGULAR_EXPRESSION "rank 2, line.*FAILED")

distscan_test_program(lifetime_test SOURCES bindings/lifetime_test.c)
distscan_mpi_test(lifetime RANKS 1 3 COMMAND $<TARGET_FILE:lifetime_test>)

distscan_test_program(session_test SOURCES bindings/session_test.c)
distscan_mpi_test(session RANKS 1 3 COMMAND $<TARGET_FILE:session_test> PROPERTIES SKIP_RETURN_CODE 77)

set(examples column_mass.cpp file_offsets.c partition.cpp summed_area.cpp)
if(DISTSCAN_WITH_BOOST_MPI)
  list(APPEND examples compaction.cpp csr.cpp radix_sort.cpp recurrence.cpp resampling.cpp)
endif()
if(TARGET distscan_module AND MPI_Fortran_HAVE_F08_MODULE)
  list(APPEND examples layers.f90)
  distscan_test_program(fortran_test SOURCES bindings/fortran_test.f90)
  distscan_mpi_test(fortran RANKS ${DISTSCAN_RANK_COUNTS} COMMAND $<TARGET_FILE:fortran_test>)
  distscan_test_program(fortran_forms SOURCES bindings/forms_test.f90)
  distscan_mpi_test(fortran_forms RANKS ${DISTSCAN_RANK_COUNTS} COMMAND $<TARGET_FILE:fortran_forms>)
  target_compile_options(fortran_forms PRIVATE -w) # for mpif.h
  distscan_mpi_test(fortran_stops RANKS 2 COMMAND $<TARGET_FILE:fortran_test> fail PROPERTIES WILL_FAIL ON)
  distscan_mpi_test(fortran_says_why RANKS 2 COMMAND $<TARGET_FILE:fortran_test> fail
    PROPERTIES PASS_REGULAR_EXPRESSION "index 1 does not fit int32")
  foreach(case 0 1 2)
    add_test(NAME fortran_misuse/${case} COMMAND_EXPAND_LISTS COMMAND
      ${CMAKE_Fortran_COMPILER} -fsyntax-only -DMISUSE=${case}
      "-I$<JOIN:$<TARGET_PROPERTY:fortran_test,INCLUDE_DIRECTORIES>,;-I>"
      ${CMAKE_CURRENT_SOURCE_DIR}/bindings/misuse.F90)
    set_tests_properties(fortran_misuse/${case} PROPERTIES LABELS build)
  endforeach()
  set_tests_properties(fortran_misuse/1 PROPERTIES PASS_REGULAR_EXPRESSION "no specific subroutine")
  set_tests_properties(fortran_misuse/2 PROPERTIES PASS_REGULAR_EXPRESSION "no specific subroutine|assumed.size")
endif()
foreach(file ${examples})
  cmake_path(GET file STEM name)
  distscan_test_program(${name} SOURCES ${PROJECT_SOURCE_DIR}/docs/examples/${file})
  distscan_mpi_test(example/${name} RANKS 1 3 13 COMMAND $<TARGET_FILE:${name}>)
endforeach()

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
add_custom_command(OUTPUT snippets.cpp DEPENDS snippets.awk ${pages}
  COMMAND awk -f ${CMAKE_CURRENT_SOURCE_DIR}/snippets.awk ${pages} > snippets.cpp)
if(DISTSCAN_WITH_BOOST_MPI)
  distscan_test_program(snippet_tests SOURCES snippets.cpp LIBRARIES mpi_main)
  distscan_mpi_test(snippets RANKS 1 3 13 COMMAND $<TARGET_FILE:snippet_tests>)
endif()

# The label `build` marks tests of how distscan is compiled and linked, rather than of what it does.
foreach(what installed archives fetched older_cxx cuda other_mpi fetched_by_c_and_fortran flang subdirectory static pip)
  add_test(NAME package/${what} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/check
    ${what} ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR} ${DISTSCAN_MPIEXEC})
  set_tests_properties(package/${what} PROPERTIES
    TIMEOUT 900 PROCESSORS 2 SKIP_RETURN_CODE 77 LABELS build ENVIRONMENT "${DISTSCAN_TEST_ENVIRONMENT}")
endforeach()
set_tests_properties(package/cuda package/fetched package/fetched_by_c_and_fortran package/flang
  package/other_mpi package/pip package/subdirectory package/static PROPERTIES LABELS "build;long")

add_test(NAME package/fresh_debian
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/fresh_debian ${PROJECT_SOURCE_DIR})
set_tests_properties(package/fresh_debian PROPERTIES
  TIMEOUT 3600 RUN_SERIAL ON LABELS "build;long" SKIP_RETURN_CODE 77)

set(case 0)
foreach(message "floats cannot go into an integer output" "needs an init" "bitwise operators need"
                "must be writable" "at least bidirectional" "needs serialization" "comes before init"
                "write distscan::plus" "write std::span" "write prefix_each" "use std::string" "comes before init")
  math(EXPR case "${case} + 1")
  add_test(NAME misuse/${case} COMMAND_EXPAND_LISTS COMMAND
    ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -Wfatal-errors -DMISUSE=${case} -DOMPI_SKIP_MPICXX
    "-I$<JOIN:$<TARGET_PROPERTY:huge_tests,INCLUDE_DIRECTORIES>,;-I>"
    ${CMAKE_CURRENT_SOURCE_DIR}/library/misuse.cpp)
  set_tests_properties(misuse/${case} PROPERTIES LABELS build
    PASS_REGULAR_EXPRESSION "distscan: [^\n]*${message}")
endforeach()

add_test(NAME mpi_without_fortran COMMAND_EXPAND_LISTS COMMAND
  ${CMAKE_CXX_COMPILER} -std=c++23 -fsyntax-only -DOMPI_SKIP_MPICXX
  -I${CMAKE_CURRENT_SOURCE_DIR}/bindings/without_fortran
  "-I$<JOIN:$<TARGET_PROPERTY:huge_tests,INCLUDE_DIRECTORIES>,;-I>"
  "$<FILTER:$<TARGET_PROPERTY:distscan,SOURCES>,INCLUDE,^bindings/c/>"
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/src)
set_tests_properties(mpi_without_fortran PROPERTIES LABELS build)

if(TARGET distscan_python)
  add_subdirectory(python)
endif()
if(DISTSCAN_BUILD_TOOL)
  add_subdirectory(tool)
endif()
