// Replaces operator new, so that a test can watch the heap and make it run out.
#pragma once

#include <cstddef>
#include <limits>

namespace support {

struct heap_watch {
  std::size_t allocations = 0;
  std::size_t bytes_allocated = 0;
  std::ptrdiff_t bytes_held = 0, most_held = 0;
  /// The allocations with these numbers throw. The first is number 0.
  std::size_t first_to_fail = std::numeric_limits<std::size_t>::max(), last_to_fail = 0;
};

/// Where this thread's allocations are counted, or null.
inline thread_local heap_watch* watched_heap = nullptr;

}  // namespace support
