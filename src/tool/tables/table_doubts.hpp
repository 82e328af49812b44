// Signs that a reading of a table, though it finds numbers, is not what the file means.
#pragma once

#include "tables/table_reading.hpp"

namespace distscan::tool {

/// Fails, and names the option that settles it, if the first rows show such a sign.
void raise_doubts(const table_reading& table);

}  // namespace distscan::tool
