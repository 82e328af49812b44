// All of distscan's C++ interface.
#pragma once

#include "distscan/along.hpp"
#include "distscan/by_key.hpp"
#include "distscan/config.h"
#include "distscan/dynamic_scan.hpp"
#include "distscan/dynamic_stream.hpp"
#include "distscan/offsets.hpp"
#include "distscan/prefix.hpp"
#include "distscan/reduce.hpp"
#include "distscan/scan.hpp"
#include "distscan/segmented.hpp"
#include "distscan/steps.hpp"
#include "distscan/stream.hpp"

#if DISTSCAN_WITH_BOOST_MPI
#include "distscan/serialization.hpp"
#endif
