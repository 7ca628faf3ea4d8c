// Kohonen's optimal linear associative memory: in each direction, the least-norm matrix that
// minimises the squared error of the fields. Linearly independent patterns are recalled exactly.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "kernels/lapack/decompositions.h"
#include "kernels/products/multiply.h"
#include "kernels/threads/stop_scope.h"
#include "robam/limits.h"
#include "robam/matrix_memory.h"
#include "robam/train.h"

namespace robam {
namespace {

struct LeastSquaresFit {
  Matrix<double> weights;  // width(A) x width(B)
  size_t rank;
};

// pinv(cues) targets = V diag(1 / sigma) U^T targets, over the singular values above rounding
// error.
LeastSquaresFit FitLeastSquares(const Pairs& pairs, Side from) {
  using kernels::kPlain, kernels::kTransposed;
  const Matrix<int8_t>&cues = pairs.bits(from), &targets = pairs.bits(Opposite(from));
  const kernels::Svd svd = kernels::ThinSvd(Matrix<double>::From(cues));
  const double noise = svd.values.front() * std::numeric_limits<double>::epsilon() *
                       static_cast<double>(std::max(cues.rows(), cues.cols()));
  const size_t rank =
      std::ranges::count_if(svd.values, [&](double value) { return value > noise; });
  Matrix<double> scaled = kernels::Product(svd.u.View().Columns(0, rank), kTransposed,
                                           Matrix<double>::From(targets), kPlain);
  for (size_t r = 0; r < rank; ++r) {
    for (double& value : scaled.Row(r)) value /= svd.values[r];
  }
  const auto basis = svd.vt.Rows(0, rank);
  Matrix<double> weights = from == Side::kA ? kernels::Product(basis, kTransposed, scaled, kPlain)
                                            : kernels::Product(scaled, kTransposed, basis, kPlain);
  // A bit that the cues say nothing about has weights of zero. Left as rounding error, they would
  // give it a sign by luck. No weight can pass sqrt(pairs) / sigma, which sets the error's scale.
  const double dust = noise / svd.values.front() * std::sqrt(cues.rows()) / svd.values[rank - 1];
  for (double& weight : weights.values()) {
    if (std::abs(weight) <= 4 * dust) weight = 0;
  }
  return {std::move(weights), rank};
}

Trained TrainPseudoInverse(const TrainingJob& job) {
  const Pairs& pairs = job.pairs;
  const size_t a = pairs.width(Side::kA), b = pairs.width(Side::kB);
  // Two matrices and their packed copies, and the SVD with its workspace.
  RequireMemory(
      sizeof(double) * (4.0 * a * b + 8.0 * pairs.size() * std::max(a, b)),
      fmt::format("pseudo-inverse with {} pairs and {} x {} weights", pairs.size(), a, b));

  const kernels::StopScope stoppable(job.progress.stop_requested);
  PerSide<LeastSquaresFit> fits;
  for (const Side from : kSides) {
    job.progress.Step("inverting the patterns", from == Side::kA ? 0 : 1, 2);
    fits[from] = FitLeastSquares(pairs, from);
  }
  Summary summary{.facts = {{"rank_a", static_cast<int64_t>(fits.a.rank)},
                            {"rank_b", static_cast<int64_t>(fits.b.rank)}}};
  MatrixMemory::Parts parts{.weights = std::move(fits.a.weights),
                            .backward = std::move(fits.b.weights)};
  return {std::make_shared<MatrixMemory>(std::move(parts)), std::move(summary)};
}

}  // namespace

Method PseudoInverseMethod() {
  return {"pseudo-inverse",
          MemoryKind::kMatrix,
          "Kohonen's optimal linear memory: a least-squares matrix for each direction",
          {},
          TrainPseudoInverse};
}

}  // namespace robam
