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
  bool reaches_all = false;  // it was known at the root
  bool is_total = false;     // the index is of one of several totals

  /// Describes the exception being handled.
  static fault current();

  /// A fault that has no rank yet travels as `sender`'s.
  void pack(writer& message, int sender) const;
  static fault unpack(reader& message);

  /// Throws the `error` that the caller sees.
  [[noreturn]] void raise() const;
};

/// A failure or none. Unlike a std::optional, none is one null pointer to make, copy and test.
class DISTSCAN_EXPORT outcome {
 public:
  outcome() = default;
  outcome(const fault& failure) : failure_(copy_of(failure)) {}
  outcome(const outcome& other) : failure_(other ? copy_of(*other) : nullptr) {}
  outcome(outcome&&) noexcept = default;
  outcome& operator=(outcome other) noexcept {
    failure_.swap(other.failure_);
    return *this;
  }

  explicit operator bool() const { return failure_ != nullptr; }
  fault& operator*() const { return *failure_; }
  fault* operator->() const { return failure_.get(); }

 private:
  static std::unique_ptr<fault> copy_of(const fault& failure);

  std::unique_ptr<fault> failure_;
};

/// Runs `work` unless there is a failure already, and keeps what it throws.
template <class Work>
void attempt(outcome& failure, Work&& work) {
  if (failure) return;
  try {
    work();
  } catch (...) {
    failure = fault::current();
  }
}

}  // namespace distscan::detail
