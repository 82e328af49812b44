// Stands in for this folder in a build without NetCDF.
#include "arrays/netcdf/netcdf.hpp"

namespace distscan::tool {
namespace {

[[noreturn]] void refuse(const std::string& name) {
  fail("{}: this distscan was built without NetCDF; install libnetcdf and HDF5, and build it again",
       name);
}

}  // namespace

std::unique_ptr<array_reader> open_netcdf(const file& source, const std::string& /*variable*/) {
  refuse(source.name());
}

std::vector<stretch> create_netcdf(const file& target, const array_layout& /*layout*/,
                                   const provenance& /*origin*/) {
  refuse(target.name());
}

void check_only_variable(const file& source, const std::string& /*variable*/,
                         bool /*keeps_companions*/) {
  refuse(source.name());
}

void check_netcdf_replaceable(const std::string& /*path*/, const array_layout& /*layout*/) {}

}  // namespace distscan::tool
