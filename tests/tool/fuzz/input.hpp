// The fuzzer's bytes as a file.
#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "failure.hpp"
#include "files/file.hpp"

namespace distscan::tool {

inline file file_of(const std::uint8_t* bytes, std::size_t size) {
  static const int memory = memfd_create("input", 0);
  file input(fmt::format("/proc/self/fd/{}", memory), "input", O_RDWR | O_TRUNC);
  input.write(0, bytes, size);
  return input;
}

inline void require(bool holds) {
  if (!holds) std::abort();
}

}  // namespace distscan::tool
