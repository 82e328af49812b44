// NetCDF variables of numbers, through libnetcdf. `start_hdf5` must have been called.
#pragma once

#include "files/format.hpp"

namespace distscan::tool {

/// `variable` may be empty if the file has only one that holds data.
std::unique_ptr<array_reader> open_netcdf(const file& source, const std::string& variable);

/// Makes `target` a NetCDF-4 file, with all that describes the result if the inputs are NetCDF too.
std::vector<stretch> create_netcdf(const file& target, const array_layout& layout,
                                   const provenance& origin);

/// Fails if the file holds anything but this variable and, if they are to be kept, its companions.
void check_only_variable(const file& source, const std::string& variable, bool keeps_companions);

/// Fails if a file at `path` holds several variables of data, as no output of the tool does.
void check_netcdf_replaceable(const std::string& path, const array_layout& layout);

}  // namespace distscan::tool
