// An error on its way to the other ranks. Nothing may be thrown at the caller while a rank still
// waits for one of our messages, so failures are kept as values until then.
#pragma once

#include <cstdint>
#include <memory>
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

  /// A fault that has no rank yet travels as `sender`'s.
  void pack(writer& message, int sender) const;
  static fault unpack(reader& message);

  /// Throws the `error` that the caller sees. A fault that has no rank yet is `own_rank`'s.
  [[noreturn]] void raise(int own_rank = -1) const;
};

/// A failure or none. Making and copying one never throws: where there is no memory to describe the
/// failure, that becomes the failure.
class DISTSCAN_EXPORT outcome {
 public:
  outcome() = default;

  /// Describes the exception being handled.
  static outcome current() noexcept;

  /// It names no rank, so that it reads the same on all without any memory being needed.
  static outcome out_of_memory() noexcept;

  explicit operator bool() const { return failure_ != nullptr; }
  const fault& operator*() const { return *failure_; }
  const fault* operator->() const { return failure_.get(); }

  /// Takes `later` unless there is a failure already.
  void keep_first(const outcome& later) {
    if (later && !*this) *this = later;
  }

 private:
  std::shared_ptr<const fault> failure_;
};

/// Runs `work` unless there is a failure already, and keeps what it throws.
template <class Work>
void attempt(outcome& failure, Work&& work) {
  if (failure) return;
  try {
    work();
  } catch (...) {
    failure = outcome::current();
  }
}

}  // namespace distscan::detail
