#include "train/margin/projection.h"

#include <algorithm>

#include "kernels/lapack/decompositions.h"
#include "kernels/products/multiply.h"

namespace robam::margin {
namespace {

// The stiffness, in units of one over a typical squared singular value. A stiffer one is slow to
// start, and a softer one slow to finish.
constexpr double kRelativeStiffness = 1;

std::vector<double> MeanRow(const Matrix<float>& matrix) {
  std::vector<double> mean(matrix.cols());
  for (size_t i = 0; i < matrix.rows(); ++i) {
    for (size_t k = 0; k < mean.size(); ++k) mean[k] += matrix(i, k);
  }
  for (double& value : mean) value /= static_cast<double>(matrix.rows());
  return mean;
}

template <typename T>
void AddToEachRow(const std::vector<double>& row, double factor, Matrix<T>& matrix) {
  for (size_t i = 0; i < matrix.rows(); ++i) {
    for (size_t k = 0; k < row.size(); ++k) matrix(i, k) += static_cast<T>(factor * row[k]);
  }
}

std::vector<double> Powers(const std::vector<float>& copies, double power) {
  std::vector<double> powers(copies.begin(), copies.end());
  for (double& value : powers) value = std::pow(value, power);
  return powers;
}

// The mean squared singular value once the mean pattern, which would swamp it, is taken out.
double TypicalSquaredValue(const Problem& problem, Side side) {
  const auto count = static_cast<double>(problem.size());
  const auto width = static_cast<double>(problem.unmerged_width(side));
  double variance = 0;
  for (size_t k = 0; const double mean : MeanRow(problem.targets(Opposite(side)))) {
    variance += problem.copies(side)[k++] * (1 - mean * mean);
  }
  return variance > 0 ? variance * count / std::min(count, width) : width;
}

}  // namespace

Projection::Projection(const Problem& problem) : problem_(problem) {
  double log_typical = 0;
  for (const Side side : kSides) {
    const Matrix<float>& patterns = problem.targets(Opposite(side));
    log_typical += std::log(TypicalSquaredValue(problem, side));

    auto rows = Matrix<double>::From(patterns);
    if (problem.fit_thresholds()) AddToEachRow(MeanRow(patterns), -1, rows);
    const std::vector<float>& copies = problem.copies(side);
    const kernels::Svd svd = kernels::ThinSvd(ScaleColumns(std::move(rows), Powers(copies, 0.5)));
    RowSpace& space = spaces_[side];
    space.basis = Matrix<float>::From(ScaleColumns(svd.vt, Powers(copies, -0.5)));
    space.counted_basis = Matrix<float>::From(ScaleColumns(svd.vt, Powers(copies, 0.5)));
    space.coordinates = Matrix<float>::From(ScaleColumns(svd.u, svd.values));
    for (const double value : svd.values) {
      space.squared_values.push_back(static_cast<float>(value * value));
    }
  }
  stiffness_ = static_cast<float>(kRelativeStiffness / std::exp(log_typical / 2));
}

// With s the stiffness, V the bases and D = M - W, the normal equations are
//
//   D + s A^T A D + s D B^T B = V_A^T R_A + R_B^T V_B,     R = s coordinates^T (Y - fields of W).
//
// Where D lies in the row space of one side alone, that side's 1 + s sigma^2 divides the right-hand
// side. The core V_A D V_B^T lies in both, and is divided by 1 + s sigma_A^2 + s sigma_B^2.
PerConstraint Projection::Apply(const Matrix<float>& weights, const PerConstraint& wished,
                                float step, Matrix<float>& sum) const {
  using kernels::kPlain, kernels::kTransposed, kernels::Multiply, kernels::Product;
  const RowSpace &a = spaces_.a, &b = spaces_.b;

  PerConstraint fields = problem_.Fields(weights);
  PerSide<Matrix<float>> alone;  // R / (1 + s sigma^2)
  for (const Side from : kSides) {
    Matrix<float> residual = wished[from];
    for (size_t n = 0; n < residual.size(); ++n) residual.data()[n] -= fields[from].data()[n];
    // Thresholds take up the mean residual; centred coordinates are blind to it.
    if (problem_.fit_thresholds()) AddToEachRow(MeanRow(residual), 1, fields[from]);
    alone[from] = Product(spaces_[from].coordinates, kTransposed, residual, kPlain);
    for (size_t r = 0; r < alone[from].rows(); ++r) {
      const float factor = stiffness_ / (1 + stiffness_ * spaces_[from].squared_values[r]);
      for (float& value : alone[from].Row(r)) value *= factor;
    }
  }

  // D = V_A^T alone_A + alone_B^T V_B + V_A^T correction V_B, where the correction replaces what
  // the first two terms put in the core by its true value.
  Matrix<float> core_a = Product(alone.a, kPlain, b.counted_basis, kTransposed);
  Matrix<float> core_b = Product(a.counted_basis, kPlain, alone.b, kTransposed);
  Matrix<float> correction(core_a.rows(), core_a.cols());
  for (size_t r = 0; r < correction.rows(); ++r) {
    for (size_t c = 0; c < correction.cols(); ++c) {
      const float on_a = stiffness_ * a.squared_values[r], on_b = stiffness_ * b.squared_values[c];
      correction(r, c) = -(on_b * core_a(r, c) + on_a * core_b(r, c)) / (1 + on_a + on_b);
      core_a(r, c) += correction(r, c);
    }
  }
  Multiply(correction, kPlain, b.basis, kPlain, alone.a, 1, 1);
  Multiply(a.basis, kTransposed, alone.a, kPlain, sum, step, 1);
  Multiply(alone.b, kTransposed, b.basis, kPlain, sum, step, 1);

  // V_A D and V_B D^T, which the coordinates turn into the change in the fields.
  Multiply(core_b, kPlain, b.basis, kPlain, alone.a, 1, 1);
  Multiply(core_a, kTransposed, a.basis, kPlain, alone.b, 1, 1);
  for (const Side from : kSides) {
    Multiply(spaces_[from].coordinates, kPlain, alone[from], kPlain, fields[from], 1, 1);
  }
  return fields;
}

}  // namespace robam::margin
