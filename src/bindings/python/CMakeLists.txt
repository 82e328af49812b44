pybind11_add_module(distscan_python NO_EXTRAS core.cpp)
target_link_libraries(distscan_python PRIVATE distscan::distscan)
target_compile_features(distscan_python PRIVATE cxx_std_23)
target_compile_definitions(distscan_python PRIVATE "DISTSCAN_MPI_NAME=\"${DISTSCAN_MPI_NAME}\"")
distscan_warnings(distscan_python)
set_target_properties(distscan_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/python/distscan INSTALL_RPATH_USE_LINK_PATH ON)

if(SKBUILD)
  install(TARGETS distscan_python DESTINATION distscan)
else()
  # The tests and benchmarks import the package from the build folder.
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} distscan/*.py)
  foreach(source ${sources})
    configure_file(${source} ${PROJECT_BINARY_DIR}/python/${source} COPYONLY)
  endforeach()
endif()
