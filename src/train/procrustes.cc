#include "train/procrustes.h"

#include <algorithm>

#include "kernels/decompositions.h"
#include "kernels/multiply.h"

namespace robam {
namespace {

// Singular values this far below the largest are rounding errors of zeros.
constexpr double kProcrustesRankTolerance = 1e-11;

}  // namespace

ThinRotation BestRotation(MatrixView<const float> targets, MatrixView<const float> sources) {
  using kernels::kPlain, kernels::kTransposed, kernels::Multiply, kernels::Product;
  const size_t count = targets.rows();
  Matrix<double> both(2 * count, targets.cols());
  for (size_t row = 0; row < count; ++row) {
    std::copy_n(&targets(row, 0), both.cols(), &both(row, 0));
    std::copy_n(&sources(row, 0), both.cols(), &both(count + row, 0));
  }
  auto [coordinates, basis] = kernels::LqDecomposition(both);
  // The targets come first, so they use only the first coordinates.
  const size_t size = basis.rows(), used = std::min(count, size);
  const kernels::Svd svd =
      kernels::ThinSvd(Product(coordinates.Rows(0, count).Columns(0, used), kTransposed,
                               coordinates.Rows(count, count), kPlain));
  const size_t rank = std::ranges::count_if(
      svd.values, [&](double value) { return value > kProcrustesRankTolerance * svd.values[0]; });
  const MatrixView<const double> u = svd.u.View().Columns(0, rank), vt = svd.vt.Rows(0, rank);

  // The data fix only U V^T. The completion that disturbs the rest of the weights least turns each
  // principal vector q of span(V) onto its partner p in span(U), within their plane. That takes an
  // x orthogonal to V to x - (p + q) (p . x) / (1 + cos), summed over the planes, and so
  //   R - I = U V^T - V V^T - sum (p + q) (p - cos q)^T / (1 + cos).
  const kernels::Svd angles =
      kernels::ThinSvd(Product(u, kTransposed, vt.Columns(0, used), kTransposed));
  Matrix<double> sums = Product(angles.vt, kPlain, vt, kPlain);  // Starts as q, one to a row.
  Matrix<double> gaps(rank, size);                               // Starts as p.
  Multiply(angles.u, kTransposed, u, kTransposed, gaps.View().Columns(0, used));
  for (size_t plane = 0; plane < rank; ++plane) {
    const double cosine = angles.values[plane];
    for (size_t i = 0; i < size; ++i) {
      const double p = gaps(plane, i), q = sums(plane, i);
      sums(plane, i) = (p + q) / (1 + cosine);
      gaps(plane, i) = p - cosine * q;
    }
  }
  Matrix<double> turn(size, size);
  Multiply(u, kPlain, vt, kPlain, turn.Rows(0, used));
  Multiply(vt, kTransposed, vt, kPlain, turn, -1, 1);
  Multiply(sums, kTransposed, gaps, kPlain, turn, -1, 1);
  return {std::move(basis), std::move(turn)};
}

}  // namespace robam
