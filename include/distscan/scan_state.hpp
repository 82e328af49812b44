// What a stream keeps from one round to the next. Only the library looks inside.
#pragma once

#include <memory>
#include <optional>

#include "distscan/detail/comm/signature.hpp"

namespace distscan {

struct scan_state {
  std::shared_ptr<void> total;            // copies of a state share it until one of them scans
  std::optional<detail::signature> call;  // of the last round
  /// Ranks may disagree on what a failed round added, so none may follow it.
  bool has_failed = false;
};

}  // namespace distscan
