// Stops an older compiler with one error, where `#error` would let hundreds more follow.
#pragma once

#if __cplusplus < 202002L
#include "distscan: this header needs C++20; from older C++, include distscan/distscan.h and link distscan::c"
#endif
