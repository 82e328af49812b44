// The library hides every symbol that is not marked with this.
#pragma once

#define DISTSCAN_EXPORT __attribute__((visibility("default")))
