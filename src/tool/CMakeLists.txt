find_package(CLI11 REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(FastFloat REQUIRED)
find_package(Threads REQUIRED)
set(HDF5_PREFER_PARALLEL ON)
if(DISTSCAN_WITH_HDF5)
  find_package(HDF5 QUIET COMPONENTS C)
endif()
# Debian has a libnetcdf for each of its two HDF5s.
if(HDF5_IS_PARALLEL)
  set(netcdf_name netcdf_mpi)
endif()
find_library(NETCDF_LIBRARY NAMES ${netcdf_name} netcdf)
find_path(NETCDF_INCLUDE_DIR netcdf_filter.h PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/netcdf/mpi/include)

# Where Open MPI keeps a site's settings. It stays empty for another MPI.
cmake_path(GET MPIEXEC_EXECUTABLE PARENT_PATH mpi_programs)
execute_process(COMMAND ${mpi_programs}/ompi_info --parsable --path sysconfdir
                OUTPUT_VARIABLE open_mpi_settings OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
string(REPLACE "path:sysconfdir:" "" open_mpi_settings "${open_mpi_settings}")

# All but main(), so that tests can reach the parts.
add_library(distscan_tool_parts STATIC
  job.cpp request.cpp scan_settings.cpp
  arrays/array.cpp arrays/array_scan.cpp arrays/axis_scan.cpp arrays/conventions.cpp arrays/conversion.cpp
  arrays/decoder.cpp arrays/gaps.cpp arrays/npy.cpp arrays/raw.cpp arrays/series.cpp arrays/series_member.cpp
  arrays/staging.cpp arrays/tiled_copy.cpp
  files/file.cpp files/format.cpp files/host_cache.cpp files/input_file.cpp files/temporary.cpp
  files/workspace.cpp
  numbers/notation.cpp numbers/scalar.cpp numbers/spelling.cpp
  ranks/launcher.cpp ranks/start_up.cpp ranks/team.cpp
  report/progress.cpp report/reporter.cpp report/trace.cpp
  tables/column_reader.cpp tables/column_scan.cpp tables/groups.cpp tables/table_doubts.cpp
  tables/table_layout.cpp tables/table_parser.cpp tables/table_reader.cpp tables/table_reading.cpp
  tables/table_sample.cpp tables/table_scan.cpp tables/text_formatter.cpp tables/text_window.cpp
  tables/total_rows.cpp)
target_compile_features(distscan_tool_parts PUBLIC cxx_std_23)
target_include_directories(distscan_tool_parts PUBLIC .)
target_compile_definitions(distscan_tool_parts
  PUBLIC _FILE_OFFSET_BITS=64
  PRIVATE DISTSCAN_VERSION="${PROJECT_VERSION}" DISTSCAN_OPEN_MPI_SETTINGS="${open_mpi_settings}")
target_link_libraries(distscan_tool_parts
  PUBLIC distscan::distscan Boost::mpi fmt::fmt FastFloat::fast_float
  PRIVATE CLI11::CLI11 Threads::Threads)
distscan_compile_in_batches(distscan_tool_parts 14)
distscan_code_generation(distscan_tool_parts)
distscan_warnings(distscan_tool_parts)

if(HDF5_FOUND)
  target_sources(distscan_tool_parts PRIVATE arrays/hdf5/description.cpp arrays/hdf5/library.cpp
    arrays/hdf5/reader.cpp arrays/hdf5/writer.cpp)
  target_link_libraries(distscan_tool_parts PUBLIC HDF5::HDF5)
else()
  message(STATUS "distscan: HDF5 was not found, so the tool will not read or write .h5 files")
  target_sources(distscan_tool_parts PRIVATE arrays/hdf5/absent.cpp)
endif()

if(DISTSCAN_WITH_NETCDF AND HDF5_FOUND AND NETCDF_LIBRARY AND NETCDF_INCLUDE_DIR)
  set(has_netcdf TRUE)
  target_sources(distscan_tool_parts PRIVATE arrays/netcdf/classic.cpp arrays/netcdf/companions.cpp
    arrays/netcdf/library.cpp arrays/netcdf/reader.cpp arrays/netcdf/twin.cpp arrays/netcdf/values.cpp
    arrays/netcdf/writer.cpp)
  target_include_directories(distscan_tool_parts SYSTEM PRIVATE ${NETCDF_INCLUDE_DIR})
  target_link_libraries(distscan_tool_parts PRIVATE ${NETCDF_LIBRARY})
else()
  set(has_netcdf FALSE)
  message(STATUS "distscan: libnetcdf or HDF5 was not found, so the tool will not read or write .nc files")
  target_sources(distscan_tool_parts PRIVATE arrays/netcdf/absent.cpp)
endif()
set_target_properties(distscan_tool_parts PROPERTIES
  DISTSCAN_HAS_HDF5 "${HDF5_FOUND}" DISTSCAN_HAS_NETCDF ${has_netcdf})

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
