// The changes to cues that aimed attacks are made of. None passes the job's limit.
#pragma once

#include <vector>

#include "attack/attack.h"

namespace robam {

// For each cue, the stored pattern on its side that is its nearest rival; with no rival, its own
// negative.
Matrix<float> RivalPatterns(const AttackJob& job);

// Moves each value by `step` (for each cue) in the direction of its sign in `directions`, and then
// back to within eps of the clean cue.
void StepWithinEps(const AttackJob& job, const Matrix<float>& directions,
                   const std::vector<double>& step, Matrix<float>& cues);

// Flips the still clean bits that `directions` pulls hardest against their value, until each cue
// has its entry of `totals` flipped. A bit that is not pulled that way is left.
void FlipUpTo(const AttackJob& job, const Matrix<float>& directions,
              const std::vector<double>& totals, Matrix<float>& cues);

// Spends the whole budget, of either unit, on one move from the clean cues.
Matrix<float> MoveAlong(const AttackJob& job, const Matrix<float>& directions);

// A gradient of zero must not pass for robustness, so wherever it vanishes this makes it point, as
// faintly as a float can, to `rivals`.
Matrix<float> AscentDirections(Matrix<float> gradient, const Matrix<float>& rivals);

// The clean cues, after `damage` has had each one with its own stream of random numbers.
Matrix<float> DamagedAtRandom(const AttackJob& job,
                              const std::function<void(Random&, std::span<float> cue)>& damage);
// Makes `count` random flips, steps or changes of a character in each cue, or as many as it allows.
Matrix<float> FlipAtRandom(const AttackJob& job, size_t count);

}  // namespace robam
