# Each bound in rounding.cpp, weakened in turn, must fail the test of its name in bounds_test.cpp.
set(original ${PROJECT_SOURCE_DIR}/src/kernels/rounding.cpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${original})
file(READ ${original} source)

function(distscan_mutant name bound weakened)
  string(REPLACE "${bound}" "${weakened}" mutated "${source}")
  if(mutated STREQUAL source)
    message(FATAL_ERROR "rounding.cpp no longer contains: ${bound}")
  endif()
  file(GENERATE OUTPUT mutant_${name}.cpp CONTENT "${mutated}")
  distscan_test_program(mutant_${name} LIBRARIES GTest::gtest_main SOURCES
    ${CMAKE_CURRENT_BINARY_DIR}/mutant_${name}.cpp
    "$<FILTER:$<TARGET_OBJECTS:distscan_kernels>,EXCLUDE,rounding.cpp>" $<TARGET_OBJECTS:bounds_tests>)
  add_test(NAME mutant/${name} COMMAND mutant_${name} --gtest_filter=Bound.${name})
  set_tests_properties(mutant/${name} PROPERTIES
    TIMEOUT 300 LABELS build PASS_REGULAR_EXPRESSION "0x[^ ]* should be")
endfunction()

distscan_mutant(scale "4 * power_below(bound)" "power_below(bound) / 2")
distscan_mutant(exact_sums "0x1p53 * grain" "0x1p57 * grain")
distscan_mutant(low_sums "scale * 0x1p-40" "scale * 0x1p-52")
distscan_mutant(grid "size.grain >= fine" "size.grain >= fine * 0x1p-24")
distscan_mutant(sticky "fine / 2, start.rest" "0.0, start.rest")
distscan_mutant(stays_large "carried - local >= fine" "carried + local >= fine")
distscan_mutant(margin_for_rest "fine * (2 +" "fine * (0.125 +")
distscan_mutant(margin_for_sums "count / 4" "count * 0")
