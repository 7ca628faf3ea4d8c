#pragma once

#include <gtest/gtest.h>
#include <hwy/targets.h>

namespace robam::test {

// Runs `check` on each instruction set that this machine has.
template <typename Check>
void OnEveryTarget(const Check& check) {
  const int64_t supported = hwy::SupportedTargets();
  for (int bit = 0; bit < 63; ++bit) {
    const int64_t target = int64_t{1} << bit;
    if ((supported & target) == 0) continue;
    // Higher bits are older targets, which stand in for one that was not compiled.
    hwy::SetSupportedTargetsForTest(supported & -target);
    SCOPED_TRACE(hwy::TargetName(target));
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace robam::test
