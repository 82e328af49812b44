// An error on its way to the other ranks. Nothing may be thrown at the caller while a rank still
// waits for one of our messages, so failures are kept as values until then.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "distscan/detail/wire.hpp"
#include "distscan/error.hpp"

namespace distscan::detail {

struct DISTSCAN_EXPORT fault {
  errc code;
  std::string cause;        // with an index, this follows "the result at index 5 "
  std::int64_t index = -1;  // within the block where it is thrown, and global once it travels
  int rank = -1;
  bool reaches_all = false;  // it was known at the root

  /// Describes the exception being handled.
  static fault current();

  void pack(writer& message) const;
  static fault unpack(reader& message);

  /// Throws the `error` that the caller sees.
  [[noreturn]] void raise() const;
};

using outcome = std::optional<fault>;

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
