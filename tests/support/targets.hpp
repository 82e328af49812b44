#pragma once

#include <gtest/gtest.h>
#include <hwy/targets.h>

namespace support {

/// Runs `work` with each instruction set that this processor has as the best one allowed.
template <class Work>
void on_every_target(Work work) {
  const std::int64_t supported = hwy::SupportedTargets();
  for (std::int64_t left = supported; left != 0; left &= left - 1) {
    SCOPED_TRACE(hwy::TargetName(left & -left));
    hwy::SetSupportedTargetsForTest(left);
    work();
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace support
