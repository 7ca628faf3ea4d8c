// The linear step of the solver: from any weights W and any wished-for fields Y, the matrix M that
// minimises
//
//   |M - W|^2 + stiffness (|A M - Y_A|^2 + |B M^T - Y_B|^2).
//
// Its normal equations are a Sylvester equation, which the singular vectors of A and B diagonalise.
// Solving it exactly is what makes the solver indifferent to the large mean that pictures share,
// and to how the patterns correlate. It costs four products of size pairs x width(A) x width(B).
//
// A merged bit counts in every norm as often as it has copies, so merging changes no step.
#pragma once

#include <vector>

#include "train/margin/problem.h"

namespace robam::margin {

class Projection {
 public:
  explicit Projection(const Problem& problem);

  float stiffness() const { return stiffness_; }

  // Adds step (M - W) to `sum`, and returns the fields of M. Fitted thresholds are free variables
  // of the minimisation, and the fields are net of them.
  PerConstraint Apply(const Matrix<float>& weights, const PerConstraint& wished, float step,
                      Matrix<float>& sum) const;

 private:
  // patterns = coordinates x basis, less their mean if thresholds are fitted.
  struct RowSpace {
    Matrix<float> coordinates, basis;
    Matrix<float> counted_basis;  // Each bit times its copies, for sums over the bits.
    std::vector<float> squared_values;
  };

  const Problem& problem_;
  PerSide<RowSpace> spaces_;
  float stiffness_;
};

}  // namespace robam::margin
