find_package(CLI11 REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(FastFloat REQUIRED)
find_package(Threads REQUIRED)
set(HDF5_PREFER_PARALLEL ON)
find_package(HDF5 QUIET COMPONENTS C)

# Where Open MPI keeps a site's settings. It stays empty for another MPI.
cmake_path(GET MPIEXEC_EXECUTABLE PARENT_PATH mpi_programs)
execute_process(COMMAND ${mpi_programs}/ompi_info --parsable --path sysconfdir
                OUTPUT_VARIABLE open_mpi_settings OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
string(REPLACE "path:sysconfdir:" "" open_mpi_settings "${open_mpi_settings}")

# All but main(), so that tests can reach the parts.
add_library(distscan_tool_parts STATIC
  array_scan.cpp axis_scan.cpp column_scan.cpp conversion.cpp decoder.cpp file.cpp gaps.cpp
  groups.cpp host_cache.cpp input_file.cpp job.cpp launcher.cpp progress.cpp reporter.cpp request.cpp
  scan_settings.cpp start_up.cpp table_reader.cpp team.cpp temporary.cpp text_scan.cpp trace.cpp
  workspace.cpp
  formats/column_reader.cpp formats/conventions.cpp formats/format.cpp formats/notation.cpp
  formats/npy.cpp formats/raw.cpp formats/scalar.cpp formats/spelling.cpp formats/table_doubts.cpp formats/table_layout.cpp
  formats/table_parser.cpp formats/table_reading.cpp formats/table_sample.cpp
  formats/text_formatter.cpp formats/text_window.cpp formats/tiled_copy.cpp formats/total_rows.cpp)
target_include_directories(distscan_tool_parts PUBLIC .)
target_compile_definitions(distscan_tool_parts
  PUBLIC _FILE_OFFSET_BITS=64
  PRIVATE DISTSCAN_VERSION="${PROJECT_VERSION}" DISTSCAN_OPEN_MPI_SETTINGS="${open_mpi_settings}")
target_link_libraries(distscan_tool_parts
  PUBLIC distscan::distscan Boost::mpi fmt::fmt FastFloat::fast_float
  PRIVATE CLI11::CLI11 Threads::Threads)
distscan_code_generation(distscan_tool_parts)
distscan_warnings(distscan_tool_parts)

if(HDF5_FOUND)
  target_sources(distscan_tool_parts PRIVATE formats/hdf5_description.cpp formats/hdf5_library.cpp
    formats/hdf5_reader.cpp formats/hdf5_writer.cpp)
  target_link_libraries(distscan_tool_parts PUBLIC HDF5::HDF5)
else()
  message(STATUS "distscan: HDF5 was not found, so the tool will not read or write .h5 files")
  target_sources(distscan_tool_parts PRIVATE formats/hdf5_absent.cpp)
endif()
set_target_properties(distscan_tool_parts PROPERTIES DISTSCAN_HAS_HDF5 "${HDF5_FOUND}")

add_executable(distscan_tool main.cpp)
target_link_libraries(distscan_tool PRIVATE distscan_tool_parts)
distscan_warnings(distscan_tool)
file(RELATIVE_PATH to_libraries "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
set_target_properties(distscan_tool PROPERTIES
  OUTPUT_NAME distscan
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin"
  INSTALL_RPATH "$ORIGIN/${to_libraries}"
  INSTALL_RPATH_USE_LINK_PATH ON)
if(DISTSCAN_INSTALL)
  install(TARGETS distscan_tool)
endif()
