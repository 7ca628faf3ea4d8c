#include "train/deep/rotation/procrustes.h"

#include <algorithm>

#include "kernels/lapack/decompositions.h"
#include "kernels/products/multiply.h"
#include "kernels/threads/parallel.h"

namespace robam {
namespace {

// Singular values this far below the largest are rounding errors of zeros.
constexpr double kProcrustesRankTolerance = 1e-11;

Matrix<double> IdentityMatrix(size_t size) {
  Matrix<double> identity(size, size);
  for (size_t i = 0; i < size; ++i) identity(i, i) = 1;
  return identity;
}

// Orthonormal columns u and rows vt whose product is the polar factor of `cross`, less the
// directions in which `cross` is zero.
std::pair<Matrix<double>, Matrix<double>> MatchedDirections(const Matrix<double>& cross) {
  if (auto polar = kernels::PolarFactor(cross)) {
    return {IdentityMatrix(cross.rows()), std::move(*polar)};
  }
  const kernels::Svd svd = kernels::ThinSvd(cross);
  const size_t rank = std::ranges::count_if(
      svd.values, [&](double value) { return value > kProcrustesRankTolerance * svd.values[0]; });
  return {Matrix<double>::From(svd.u.View().Columns(0, rank)),
          Matrix<double>::From(svd.vt.Rows(0, rank))};
}

Matrix<double> NearestOrthogonal(const Matrix<double>& square) {
  if (auto polar = kernels::PolarFactor(square)) return std::move(*polar);
  const kernels::Svd svd = kernels::ThinSvd(square);
  return kernels::Product(svd.u, kernels::kPlain, svd.vt, kernels::kPlain);
}

// From the coordinates of the targets, and below them those of the sources.
Matrix<double> BestTurn(const Matrix<double>& coordinates) {
  using kernels::kPlain, kernels::kTransposed, kernels::Multiply, kernels::Product;
  // The targets come first, so they use only the first coordinates.
  const size_t count = coordinates.rows() / 2, size = coordinates.cols(),
               used = std::min(count, size);
  const auto [u, vt] =
      MatchedDirections(Product(coordinates.Rows(0, count).Columns(0, used), kTransposed,
                                coordinates.Rows(count, count), kPlain));
  const size_t rank = vt.rows();

  // The data fix only U V^T. The completion that disturbs the rest of the weights least turns each
  // principal vector q of span(V) onto its partner p in span(U), within their plane. That takes an
  // x orthogonal to V to x - (p + q) (p . x) / (1 + cos), summed over the planes. With C = U^T V,
  // whose singular values are those cosines, and W its polar factor,
  //   R - I = U V^T - V V^T - (U + V W^T) (I + C W^T)^-1 (U^T - C V^T).
  const Matrix<double> c = Product(u, kTransposed, vt.View().Columns(0, used), kTransposed);
  const Matrix<double> w = NearestOrthogonal(c);
  Matrix<double> sums(rank, size), middle = IdentityMatrix(rank);
  for (size_t i = 0; i < used; ++i) {
    for (size_t k = 0; k < rank; ++k) sums(k, i) = u(i, k);
  }
  Matrix<double> gaps = sums, moves = sums;
  std::ranges::transform(moves.values(), vt.values(), moves.data(), std::minus());
  Multiply(w, kPlain, vt, kPlain, sums, 1, 1);
  Multiply(c, kPlain, w, kTransposed, middle, 1, 1);
  Multiply(c, kPlain, vt, kPlain, gaps, -1, 1);
  // Its eigenvalues lie within 1..2, so inverting it loses nothing.
  gaps = Product(kernels::InversePositiveDefinite(std::move(middle)), kPlain, gaps, kPlain);
  Matrix<double> turn = Product(moves, kTransposed, vt, kPlain);
  Multiply(sums, kTransposed, gaps, kPlain, turn, -1, 1);
  return turn;
}

}  // namespace

ThinRotation RotationFinder::Best(MatrixView<const float> targets, MatrixView<const float> sources,
                                  const std::function<void(MatrixView<const double>)>& use_basis) {
  const size_t count = targets.rows();
  const MatrixView<double> both = signals_.Take(2 * count, targets.cols());
  kernels::CopyRows(targets, both.Rows(0, count));
  kernels::CopyRows(sources, both.Rows(count, count));
  const MatrixView<double> basis = basis_.Take(std::min(both.rows(), both.cols()), both.cols());
  Matrix<double> turn;
  kernels::LqDecomposition(
      both, basis,
      {[&](const Matrix<double>& coordinates) { turn = BestTurn(coordinates); },
       [&] {
         if (use_basis) use_basis(basis);
       }});
  return {basis, std::move(turn)};
}

}  // namespace robam
