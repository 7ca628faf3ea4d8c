// Backpropagation of a squared hinge loss from damaged cues, through any tied network.
#pragma once

#include <cstdint>
#include <vector>

#include "train/deep/noise/damaged_cues.h"
#include "train/deep/noise/mean_damped_adam.h"
#include "train/deep/tied_pass.h"

namespace robam {

class NoiseLearner {
 public:
  // Takes distinct patterns, which must outlive it.
  NoiseLearner(Layers<float> start, const PerSide<Matrix<float>>& patterns,
               const PerSide<CueShifts>& shifts, uint64_t seed);
  NoiseLearner(const NoiseLearner&) = delete;

  // One step on a fresh batch from each side, at `pace` times the usual rate. Returns its loss.
  double Step(double damage, double pace);
  const Layers<float>& layers() const { return layers_; }

 private:
  Layers<float> layers_, gradient_;
  const PerSide<Matrix<float>>& patterns_;
  PerSide<DamagedCues> cues_;
  PerSide<TiedPass<float>> passes_;
  std::vector<MeanDampedAdam> optimisers_;
};

}  // namespace robam
