#include "kernels/passes/level_sums.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/passes/level_sums.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace robam::kernels::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

void SumRowsOutside(const uint16_t* lowest, const uint16_t* highest,
                    MatrixView<const uint16_t> patterns, LevelSums* sums) {
  const hn::ScalableTag<uint16_t> d;
  const size_t lanes = hn::Lanes(d), whole = patterns.cols() - patterns.cols() % lanes;
  // So many differences cannot overflow when the lanes are added up.
  const size_t stretch = 256 / lanes * lanes;
  for (size_t row = 0; row < patterns.rows(); ++row) {
    const uint16_t* levels = &patterns(row, 0);
    LevelSums sum;
    for (size_t first = 0; first < whole; first += stretch) {
      auto below = hn::Zero(d), above = below;
      for (size_t k = first; k < std::min(whole, first + stretch); k += lanes) {
        const auto level = hn::LoadU(d, levels + k);
        below = hn::Add(below, hn::SaturatedSub(hn::LoadU(d, lowest + k), level));
        above = hn::Add(above, hn::SaturatedSub(level, hn::LoadU(d, highest + k)));
      }
      sum.below += hn::GetLane(hn::SumOfLanes(d, below));
      sum.above += hn::GetLane(hn::SumOfLanes(d, above));
    }
    for (size_t k = whole; k < patterns.cols(); ++k) {
      sum.below += std::max(0, lowest[k] - levels[k]);
      sum.above += std::max(0, levels[k] - highest[k]);
    }
    sums[row] = sum;
  }
}

}  // namespace robam::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace robam::kernels {

HWY_EXPORT(SumRowsOutside);

void SumLevelsOutside(std::span<const uint16_t> lowest, std::span<const uint16_t> highest,
                      MatrixView<const uint16_t> patterns, std::span<LevelSums> sums) {
  HWY_DYNAMIC_DISPATCH(SumRowsOutside)(lowest.data(), highest.data(), patterns, sums.data());
}

}  // namespace robam::kernels
#endif
