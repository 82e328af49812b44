#include "support/heap.hpp"

#include <malloc.h>

#include <algorithm>
#include <cstdlib>
#include <new>

namespace {

using support::watched_heap;

void* take(std::size_t size, std::size_t alignment = alignof(std::max_align_t)) {
  if (watched_heap != nullptr) {
    const std::size_t number = watched_heap->allocations++;
    if (number >= watched_heap->first_to_fail && number <= watched_heap->last_to_fail)
      throw std::bad_alloc();
  }
  void* memory = nullptr;
  if (posix_memalign(&memory, alignment, size) != 0) throw std::bad_alloc();
  if (watched_heap != nullptr) {
    watched_heap->bytes_allocated += size;
    watched_heap->bytes_held += malloc_usable_size(memory);
    watched_heap->most_held = std::max(watched_heap->most_held, watched_heap->bytes_held);
  }
  return memory;
}

void give(void* memory) {
  if (watched_heap != nullptr) watched_heap->bytes_held -= malloc_usable_size(memory);
  std::free(memory);
}

}  // namespace

void* operator new(std::size_t size) { return take(size); }
void* operator new[](std::size_t size) { return take(size); }
void* operator new(std::size_t size, std::align_val_t to) {
  return take(size, static_cast<std::size_t>(to));
}
void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return std::malloc(size);
}
void operator delete(void* memory) noexcept { give(memory); }
void operator delete[](void* memory) noexcept { give(memory); }
void operator delete(void* memory, std::size_t /*size*/) noexcept { give(memory); }
void operator delete[](void* memory, std::size_t /*size*/) noexcept { give(memory); }
void operator delete(void* memory, std::align_val_t /*to*/) noexcept { give(memory); }
void operator delete(void* memory, std::size_t /*size*/, std::align_val_t /*to*/) noexcept {
  give(memory);
}
