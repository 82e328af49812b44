# Compiler flags, each for the compilers that take it.
include(CheckCXXCompilerFlag)

function(distscan_warnings target)
  if(PROJECT_IS_TOP_LEVEL)
    set(common -Wall -Wextra $<$<BOOL:${DISTSCAN_WERROR}>:-Werror>)
    target_compile_options(${target} PRIVATE
      "$<$<COMPILE_LANG_AND_ID:Fortran,GNU>:${common}>"
      "$<$<OR:$<COMPILE_LANG_AND_ID:C,GNU,Clang>,$<COMPILE_LANG_AND_ID:CXX,GNU,Clang>>:${common};-Wpedantic;-Wshadow>")
  endif()
endfunction()

# Sources that share heavy headers compile in half the time together. Their private names must differ.
function(distscan_compile_in_batches target size)
  if(NOT DEFINED CMAKE_UNITY_BUILD)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE ${size})
  endif()
endfunction()

# Sets `result` to those of the flags that the C++ compiler takes.
function(distscan_flags_taken result)
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  set(CMAKE_REQUIRED_QUIET ON)
  set(taken "")
  foreach(flag ${ARGN})
    string(MAKE_C_IDENTIFIER DISTSCAN_TAKES${flag} is_taken)
    check_cxx_compiler_flag(${flag} ${is_taken})
    if(${is_taken})
      list(APPEND taken ${flag})
    endif()
  endforeach()
  set(${result} ${taken} PARENT_SCOPE)
endfunction()

# Exact results rely on every operation being done as written, whatever a parent project's flags.
set(distscan_exact_flags -fno-fast-math -ffp-contract=off)
distscan_flags_taken(taken ${distscan_exact_flags})
if(NOT taken STREQUAL distscan_exact_flags)
  message(FATAL_ERROR "distscan needs a C++ compiler that takes -fno-fast-math and -ffp-contract=off, as GCC "
                      "and Clang do. Programs that use distscan.h or the Fortran module may have any compiler.")
endif()

# A parent that sets no build type has not asked for slow scans.
function(distscan_code_generation target)
  target_compile_options(${target} PRIVATE $<$<CONFIG:>:-O3> ${distscan_exact_flags})
endfunction()
