// The one thing that libnetcdf does not check in the classic formats.
#pragma once

#include "files/file.hpp"

namespace distscan::tool::nc {

/// Fails if a classic file, whose header libnetcdf has accepted, ends before its last value.
/// libnetcdf would quietly read zeros there.
void check_not_cut_short(const file& source);

}  // namespace distscan::tool::nc
