// The one rule that accepts or refuses a cue, and its calibration on strangers.
#pragma once

#include "robam/calibration.h"
#include "verdict/views.h"

namespace robam {

// A cue is accepted if `score` is below the model's threshold.
struct Judgement {
  double score = HUGE_VAL;
  const Opinion* best = nullptr;   // That gave the score; null for a blank cue.
  const Opinion* guess = nullptr;  // The likeliest to be right if the cue is refused.
};
// It points into `evidence`.
Judgement JudgementOn(const Evidence& evidence, const Space& space, std::span<const double> limits);
// The score of a cue that lies within the certificate, so far from its pattern.
inline double CoveredScore(double distance) { return -1 / (1 + distance); }

// Runs strangers through the very steps that judge a cue. `own` are the memory's poses.
Calibration Calibrated(const Space& space, PoseRange own, const Strangers& strangers,
                       const Progress& progress);
// How many strangers that tries.
size_t StrangersTried(const Space& space, const Strangers& strangers);
// Throws InputError, with the least share that they can show, if so many are too few.
void RequireShowable(double share, size_t tried, Side side);

}  // namespace robam
