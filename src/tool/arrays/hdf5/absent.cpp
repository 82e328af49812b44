// Stands in for this folder in a build without HDF5.
#include "arrays/hdf5/hdf5.hpp"

namespace distscan::tool {
namespace {

[[noreturn]] void refuse(const std::string& name) {
  fail("{}: this distscan was built without HDF5; install HDF5 and build it again", name);
}

}  // namespace

void start_hdf5() {}

std::unique_ptr<array_reader> open_hdf5(const file& source, const std::string& /*dataset*/) {
  refuse(source.name());
}

std::uint64_t create_hdf5(const file& target, const array_layout& /*layout*/) {
  refuse(target.name());
}

void check_hdf5_replaceable(const std::string& path, const array_layout& /*layout*/) {
  refuse(path);
}

}  // namespace distscan::tool
