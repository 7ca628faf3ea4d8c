// The two ways in which `noise-trained` lays out its hidden units.
#pragma once

#include <memory>

#include "train/deep/noise/damaged_cues.h"
#include "train/deep/tied_pass.h"

namespace robam {

class NoiseLearner {
 public:
  virtual ~NoiseLearner() = default;

  // One step on a fresh batch from each side, at `pace` times the usual rate. Returns its loss.
  virtual double Step(double damage, double pace) = 0;
  virtual Layers<float> Network() const = 0;
};

// Both take distinct patterns, which must outlive the learner.

// One hidden unit detects each pair. That needs a bias, which the network can take only from what
// all the patterns of a side have in common. Throws InputError if that is too little.
std::unique_ptr<NoiseLearner> LocalCodeLearner(const PerSide<Matrix<float>>& patterns,
                                               const PerSide<CueShifts>& shifts, uint64_t seed);

// Every hidden unit takes part in every pair; any shape.
std::unique_ptr<NoiseLearner> DistributedCodeLearner(Layers<float> start,
                                                     const PerSide<Matrix<float>>& patterns,
                                                     const PerSide<CueShifts>& shifts,
                                                     uint64_t seed);

}  // namespace robam
