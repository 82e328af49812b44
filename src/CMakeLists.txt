configure_file(../include/distscan/config.h.in ${PROJECT_BINARY_DIR}/include/distscan/config.h)

# The kernels' own tests link these objects directly, since the library hides them.
add_library(distscan_kernels OBJECT
  kernels/convert.cpp kernels/plain.cpp kernels/rounding.cpp kernels/scalar.cpp
  kernels/shuffle.cpp kernels/split.cpp)
target_link_libraries(distscan_kernels PRIVATE hwy::hwy)
# The kernels keep vectors in classes, which scalable vectors do not allow.
target_compile_definitions(distscan_kernels PRIVATE
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")

add_library(distscan $<TARGET_OBJECTS:distscan_kernels>
  core/block.cpp core/channel.cpp core/dynamic_stream.cpp core/each.cpp core/fault.cpp
  core/numeric.cpp core/stitch.cpp core/tiler.cpp core/tree.cpp)
add_library(distscan::distscan ALIAS distscan)
target_link_libraries(distscan PUBLIC MPI::MPI_CXX PRIVATE hwy::hwy)
if(DISTSCAN_WITH_BOOST_MPI)
  target_link_libraries(distscan INTERFACE Boost::mpi Boost::serialization)
endif()
set_target_properties(distscan PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

foreach(target distscan distscan_kernels)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PRIVATE . PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>)
  # Exact sums rely on every addition being done as written, whatever a parent project's flags.
  target_compile_options(${target} PRIVATE -fno-fast-math -ffp-contract=off)
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  distscan_warnings(${target})
endforeach()
