#include "train/procrustes.h"

#include <algorithm>

#include "kernels/blas.h"
#include "kernels/decompositions.h"

namespace robam {
namespace {

// Singular values this far below the largest are rounding errors of zeros.
constexpr double kProcrustesRankTolerance = 1e-11;

// Orthonormal rows that span those of `both`.
Matrix<double> BasisOfRows(const Matrix<double>& both) {
  if (both.rows() < both.cols()) return kernels::OrthonormalRows(both);
  Matrix<double> identity(both.cols(), both.cols());
  for (size_t i = 0; i < identity.rows(); ++i) identity(i, i) = 1;
  return identity;
}

}  // namespace

ThinRotation BestRotation(MatrixView<const float> targets, MatrixView<const float> sources) {
  using kernels::kPlain, kernels::kTransposed, kernels::Product;
  const size_t count = targets.rows();
  Matrix<double> both(2 * count, targets.cols());
  for (size_t row = 0; row < count; ++row) {
    std::ranges::copy(targets.Row(row), both.Row(row).begin());
    std::ranges::copy(sources.Row(row), both.Row(count + row).begin());
  }
  Matrix<double> basis = BasisOfRows(both);
  const size_t size = basis.rows();
  const Matrix<double> coordinates = Product(both, kPlain, basis, kTransposed);
  const kernels::Svd svd = kernels::ThinSvd(
      Product(coordinates.Rows(0, count), kTransposed, coordinates.Rows(count, count), kPlain));
  const size_t rank = std::ranges::count_if(
      svd.values, [&](double value) { return value > kProcrustesRankTolerance * svd.values[0]; });

  // The data fix only U_r V_r^T. Any map of V_0 onto U_0 completes it, and U_0 polar(U_0^T V_0)
  // V_0^T has the largest trace, so it disturbs the rest of the weights least.
  Matrix<double> turn =
      Product(svd.u.View().Columns(0, rank), kPlain, svd.vt.Rows(0, rank), kPlain);
  if (rank < size) {
    const auto free_u = svd.u.View().Columns(rank, size - rank);
    const auto free_vt = svd.vt.Rows(rank, size - rank);
    const kernels::Svd free = kernels::ThinSvd(Product(free_u, kTransposed, free_vt, kTransposed));
    const Matrix<double> left = Product(free_u, kPlain, free.u, kPlain);
    const Matrix<double> right = Product(free.vt, kPlain, free_vt, kPlain);
    kernels::Multiply(left, kPlain, right, kPlain, turn, 1, 1);
  }
  for (size_t i = 0; i < size; ++i) turn(i, i) -= 1;
  return {std::move(basis), std::move(turn)};
}

}  // namespace robam
