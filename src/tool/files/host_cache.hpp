// Each host keeps a cache of a shared file. These functions stop the caches from spoiling a file
// that several hosts write, on file systems that leave that to the program.
#pragma once

#include "files/file.hpp"

namespace distscan::tool {

/// Opens an existing file so that this host's writes change no bytes but their own.
file open_beside_other_hosts(const std::string& path, const std::string& name);

/// Lets other hosts see what this process wrote.
void send_writes(const file& written);

/// Lets this host see what the others have sent.
void forget_cache(const file& written);

}  // namespace distscan::tool
