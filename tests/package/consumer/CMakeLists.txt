# Someone else's project. It builds EXAMPLE in LANGUAGE alone, and gets LINKED in the way HOW.
cmake_minimum_required(VERSION 4.4)
project(consumer LANGUAGES ${LANGUAGE})
enable_testing()
set(BUILD_TESTING ON)
set(LINKED distscan::distscan CACHE STRING "")

if(HOW STREQUAL package)
  find_package(distscan 0.1 REQUIRED)
else()
  if(HOW STREQUAL subdirectory)
    add_subdirectory(${FROM} distscan)
  else()
    set(distscan_repository ${FROM})
    include(fetch.cmake) # which `check` takes from the manual
  endif()
  if(TARGET distscan_tool OR TARGET library_tests OR CMAKE_BUILD_TYPE OR DEFINED BUILD_SHARED_LIBS)
    message(FATAL_ERROR "distscan's tool, tests or settings leaked into the parent")
  endif()
endif()

add_executable(example ${EXAMPLE})
target_link_libraries(example PRIVATE ${LINKED})
file(GENERATE OUTPUT options.txt CONTENT "$<TARGET_PROPERTY:example,COMPILE_OPTIONS>"
     CONDITION $<NOT:$<COMPILE_LANGUAGE:CUDA>>)
