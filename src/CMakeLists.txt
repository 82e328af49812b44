configure_file(../include/distscan/config.h.in ${PROJECT_BINARY_DIR}/include/distscan/config.h)

# The kernels' own tests link these objects directly, since the library hides them.
add_library(distscan_kernels OBJECT
  kernels/bundle.cpp kernels/convert.cpp kernels/exact_columns.cpp kernels/exact_scan.cpp kernels/plain.cpp
  kernels/plain_columns.cpp kernels/product.cpp kernels/rounding.cpp kernels/scalar.cpp kernels/shuffle.cpp
  kernels/special.cpp kernels/split.cpp kernels/stripes.cpp)
target_link_libraries(distscan_kernels PRIVATE hwy::hwy)
# The kernels keep vectors in classes, which scalable vectors do not allow. They use nothing that
# came after AVX-512, so later targets would only lengthen the build.
target_compile_definitions(distscan_kernels PRIVATE
  "HWY_DISABLED_TARGETS=((HWY_AVX3-1)|HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")
# GCC would keep the column kernels' pointers in a vector register.
distscan_flags_taken(no_vector_pairs -fno-tree-slp-vectorize)
set_source_files_properties(kernels/exact_columns.cpp kernels/plain_columns.cpp
  PROPERTIES COMPILE_OPTIONS "${no_vector_pairs}")
# Otherwise a sanitized build of the unrolled loops takes many times as long. ASan still sees every access.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize" AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  target_compile_options(distscan_kernels PRIVATE -fno-sanitize-address-use-after-scope
    -fno-sanitize=null,object-size,pointer-overflow,vptr --param=asan-instrumentation-with-call-threshold=0)
endif()

add_library(distscan $<TARGET_OBJECTS:distscan_kernels>
  arithmetic/types.cpp
  comm/channel.cpp comm/channel_cache.cpp comm/fault.cpp comm/signature.cpp comm/tree.cpp
  scan/array_scan.cpp scan/block.cpp scan/column_scan.cpp scan/dynamic_scan.cpp scan/dynamic_stream.cpp
  scan/join_offsets.cpp scan/lines.cpp scan/object_scan.cpp scan/panel_cutter.cpp scan/rank_value.cpp
  scan/steps_apart.cpp scan/tile_cutter.cpp scan/validate.cpp scan/validate_grid.cpp
  bindings/c/functions.cpp bindings/c/handles.cpp bindings/c/layout.cpp bindings/c/mpi_call.cpp
  bindings/c/location_operator.cpp bindings/c/user_operator.cpp)
set_target_properties(distscan PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  INSTALL_RPATH_USE_LINK_PATH ON)
include(CheckLinkerFlag)
set(exports LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
if(BUILD_SHARED_LIBS)
  check_linker_flag(CXX ${exports} DISTSCAN_TAKES_VERSION_SCRIPT)
  target_link_options(distscan PRIVATE $<$<BOOL:${DISTSCAN_TAKES_VERSION_SCRIPT}>:${exports}>)
endif()

# A short scan is a hundred small functions, so calls matter. And GCC would move 128-bit integers
# through vector registers, which stalls on the stores before.
distscan_flags_taken(direct_calls -fno-plt -fno-semantic-interposition)
target_compile_options(distscan PRIVATE ${direct_calls} ${no_vector_pairs}
  $<$<AND:$<CXX_COMPILER_ID:GNU>,$<OR:$<CONFIG:Release>,$<CONFIG:>>>:--param=inline-unit-growth=150>)

# The library itself is distscan::c, and distscan::distscan adds what the C++ headers need. The installed
# package adds MPI and the rest for itself, according to the consumer's languages.
target_link_libraries(distscan PUBLIC $<BUILD_INTERFACE:MPI::MPI_CXX> PRIVATE hwy::hwy)
add_library(distscan_cxx INTERFACE)
target_link_libraries(distscan_cxx INTERFACE distscan)
set_target_properties(distscan PROPERTIES EXPORT_NAME c)
set_target_properties(distscan_cxx PROPERTIES EXPORT_NAME distscan)
add_library(distscan::c ALIAS distscan)
add_library(distscan::distscan ALIAS distscan_cxx)
if(parent_has_cxx)
  include(../scripts/cmake/cxx20.cmake)
  distscan_ask_for_cxx20(distscan_cxx)
else()
  target_link_libraries(distscan INTERFACE "$<BUILD_INTERFACE:${runtime_libraries}>")
endif()
if(DISTSCAN_WITH_BOOST_MPI)
  target_link_libraries(distscan_cxx INTERFACE "$<BUILD_INTERFACE:Boost::mpi;Boost::serialization>")
endif()

foreach(target distscan distscan_kernels)
  target_compile_features(${target} PRIVATE cxx_std_23)
  target_include_directories(${target} PRIVATE . PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>)
  distscan_code_generation(${target})
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  distscan_warnings(${target})
endforeach()

if(DISTSCAN_FORTRAN_HEADERS)
  include(bindings/fortran/module.cmake)
  if(NOT PROJECT_IS_TOP_LEVEL AND parent_has_fortran)
    target_link_libraries(distscan INTERFACE $<BUILD_INTERFACE:MPI::MPI_Fortran>)
  endif()
endif()
