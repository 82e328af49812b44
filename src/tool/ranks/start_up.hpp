// Spares Open MPI work at start-up that a job on one host does not need.
#pragma once

#include "ranks/launcher.hpp"

namespace distscan::tool {

/// Call this before MPI starts. It never goes against a setting of the user's or the site's.
void shorten_start_up(const launcher& launched);

}  // namespace distscan::tool
