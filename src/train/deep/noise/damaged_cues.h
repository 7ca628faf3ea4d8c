#pragma once

#include <vector>

#include "core/random.h"
#include "robam/pairs.h"

namespace robam {

// How one side's cues are moved before any other damage.
struct CueShifts {
  int pixels = 0;  // The most along each axis.
  Shape shape;
  float paper = -1;
};

// An endless supply of damaged copies of one side's patterns, which must outlive it.
class DamagedCues {
 public:
  // Few patterns are repeated within a batch, so that its gradient is not too noisy.
  static size_t BatchSize(size_t patterns);

  DamagedCues(const Matrix<float>& patterns, CueShifts shifts, Random random);

  // A fresh batch, in which row r is a copy of pattern r modulo their number. A `strength` of 1 is
  // the full damage, and 0 is none.
  const Matrix<float>& Draw(double strength);

 private:
  void Damage(size_t pattern, double strength, std::span<float> cue);

  const Matrix<float>& patterns_;
  CueShifts shifts_;
  Random random_;
  std::vector<size_t> nearest_;  // Each pattern's nearest other one.
  // A cue takes its random numbers from a window on these, which is far cheaper than drawing them.
  std::vector<float> normals_, uniforms_;
  Matrix<float> batch_;
};

}  // namespace robam
