// An error on its way to the other ranks. Nothing may be thrown at the caller while a rank still
// waits for one of our messages, so failures are kept as values until then.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <utility>

#include "distscan/detail/comm/wire.hpp"
#include "distscan/error.hpp"

namespace distscan::detail {

struct DISTSCAN_EXPORT fault {
  errc code;
  std::string cause;        // with an index, this follows "the result at index 5 "
  std::int64_t index = -1;  // within the block where it is thrown, and global once it travels
  int rank = -1;
  bool is_total = false;  // the index is of one of several totals
  bool is_out_of_memory = false;

  /// A fault that has no rank yet travels as `sender`'s.
  void pack(writer& message, int sender) const;

  /// Throws the `error` that the caller sees. A fault that has no rank yet is `own_rank`'s.
  [[noreturn]] void raise(int own_rank = -1) const;
};

/// A failure or none. Making and copying one never throws: where there is no memory to describe the
/// failure, that becomes the failure.
class DISTSCAN_EXPORT outcome {
 public:
  outcome() = default;
  outcome(const outcome& other) noexcept { keep_first(other); }
  outcome& operator=(outcome other) noexcept {
    std::swap(shared_, other.shared_);
    return *this;
  }
  ~outcome() {
    if (shared_ != nullptr) release();
  }

  /// Describes the exception being handled.
  static outcome current() noexcept;

  /// It names no rank, so that it reads the same on all without any memory being needed.
  static outcome out_of_memory() noexcept;

  /// Reads what `fault::pack` wrote.
  static outcome unpack(reader& message) noexcept;

  explicit operator bool() const { return shared_ != nullptr; }
  const fault& operator*() const { return shared_->failure; }
  const fault* operator->() const { return &shared_->failure; }

  /// Takes `later` unless there is a failure already.
  void keep_first(const outcome& later) noexcept {
    if (later && !*this) share(later.shared_);
  }

 private:
  // With std::shared_ptr, the code for failures would slow every call that has none.
  struct counted {
    fault failure;
    std::atomic<int> owners = 0;
  };

  [[gnu::cold]] void share(counted* other) noexcept;
  [[gnu::cold]] void release() noexcept;

  counted* shared_ = nullptr;
};

/// Runs `work` unless there is a failure already, and keeps what it throws.
template <class Work>
[[gnu::always_inline]] inline void attempt(outcome& failure, Work&& work) {
  if (failure) return;
  try {
    work();
  } catch (...) {
    failure = outcome::current();
  }
}

}  // namespace distscan::detail
