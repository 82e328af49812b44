// Buffers that are too large for the stack of a thread or a coroutine.
#pragma once

#include <utility>

namespace distscan::kernels {

/// An uninitialized T, which its thread keeps for the next borrower. Step 1 borrows all that step 3
/// will, so a rank that has no memory for it fails while all ranks can still hear of that.
template <class T>
class borrowed {
 public:
  borrowed() : held_(std::exchange(spare, nullptr)) {
    if (held_ != nullptr) return;
    thread_local const cleaner at_thread_exit;
    held_ = new T;
  }
  borrowed(const borrowed&) = delete;
  ~borrowed() { delete std::exchange(spare, held_); }

  T& operator*() const { return *held_; }
  T* operator->() const { return held_; }

 private:
  struct cleaner {
    ~cleaner() { delete std::exchange(spare, nullptr); }
  };

  // A plain pointer stays usable for a scan that runs at exit, after the cleaner.
  static inline thread_local T* spare = nullptr;
  T* held_;
};

}  // namespace distscan::kernels
