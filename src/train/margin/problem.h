// The linear programme behind max-margin. With A and B holding one pattern a row, it is
//
//   maximise g   subject to   B o (A M) >= g,   A o (B M^T) >= g,   |M| <= 1,
//
// where o multiplies entry by entry. Each entry on the left is the margin of one bit of one pair.
#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "memory/matrix/bit_groups.h"
#include "robam/matrix.h"
#include "robam/pairs.h"

namespace robam::margin {

// One number for each constraint: entry `from` is pairs x width(Opposite(from)).
using PerConstraint = PerSide<Matrix<float>>;

class Problem {
 public:
  // The problem of the pairs listed in `chosen`. `stuck` is as from CheckFaultMap(), and must
  // outlive the problem.
  Problem(const Pairs& pairs, std::span<const size_t> chosen, bool fit_thresholds,
          const Matrix<double>& stuck);

  // The same problem with one bit for each group, which votes as often as the group has bits. No
  // cell may be stuck.
  Problem Merged(const PerSide<BitGroups>& groups) const;

  size_t size() const { return patterns_.a.rows(); }
  size_t width(Side side) const { return patterns_[side].cols(); }
  size_t unmerged_width(Side side) const { return unmerged_width_[side]; }
  // How many bits each stands for. The patterns hold that number, with the bit's sign.
  const std::vector<float>& copies(Side side) const { return copies_[side]; }
  const Matrix<float>& patterns(Side side) const { return patterns_[side]; }
  // The signs that a pass from `from` should give.
  const Matrix<float>& targets(Side from) const { return signs_[Opposite(from)]; }
  bool fit_thresholds() const { return fit_thresholds_; }

  // The value of each stuck cell and NaN elsewhere; empty if every cell is healthy.
  const Matrix<double>& stuck() const { return *stuck_; }
  bool IsStuck(size_t row, size_t col) const {
    return !stuck_->empty() && !std::isnan((*stuck_)(row, col));
  }
  // Gives the stuck ones among the cells from `begin` up to `end` their values.
  void RestoreStuck(Matrix<float>& weights, size_t begin, size_t end) const;

  PerConstraint Zeros() const;

  // A M and B M^T.
  PerConstraint Fields(const Matrix<float>& weights) const;

  // For each bit across from `from`, the threshold midway between the fields that should give +1
  // and those that should give -1, which is the best one. It is whole if the weights are.
  // `full_scale` is the size of the largest weight.
  std::vector<double> Thresholds(Side from, const Matrix<float>& fields, double full_scale) const;

  // The margins that `weights` give, at the best thresholds if those are fitted.
  PerConstraint Margins(const Matrix<float>& weights, double full_scale) const;

 private:
  PerSide<Matrix<float>> patterns_, signs_;
  PerSide<std::vector<float>> copies_;
  PerSide<size_t> unmerged_width_;
  bool fit_thresholds_;
  const Matrix<double>* stuck_;
};

float Least(const PerConstraint& values);

// own += share (other - own)
void Blend(const Matrix<float>& other, float share, Matrix<float>& own);

// Column k times factors[k].
template <typename T, typename Factor>
Matrix<T> ScaleColumns(Matrix<T> matrix, const std::vector<Factor>& factors) {
  for (size_t i = 0; i < matrix.rows(); ++i) {
    for (size_t k = 0; k < factors.size(); ++k) matrix(i, k) *= factors[k];
  }
  return matrix;
}

}  // namespace robam::margin
