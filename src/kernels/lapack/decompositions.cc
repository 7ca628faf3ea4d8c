// LAPACK is column-major, so it sees each of our matrices as its transpose. We ask for the
// transposed factorisation and avoid copying.
#include "kernels/lapack/decompositions.h"

#include <lapacke.h>

#include <algorithm>
#include <cmath>
#include <new>
#include <stdexcept>
#include <string>

#include "kernels/aligned.h"
#include "kernels/lapack/lapack_call.h"
#include "kernels/passes/lane_sum.h"
#include "kernels/products/multiply.h"
#include "kernels/products/panels.h"
#include "kernels/threads/parallel.h"

namespace robam::kernels {
namespace {

// Too few to raise a rounding error to a singular value of 1.
constexpr int kMostPolarSteps = 26;

// Enough to tell a long factorisation from a short one.
double Flops(const Matrix<double>& matrix, double per_term) {
  return per_term * matrix.size() * std::min(matrix.rows(), matrix.cols());
}

void CheckLapack(lapack_int status, const std::string& routine) {
  if (status == LAPACK_WORK_MEMORY_ERROR) throw std::bad_alloc();
  if (status != 0) {
    throw std::runtime_error("LAPACK's " + routine + " failed with " + std::to_string(status));
  }
}

double SumOfSquares(const Matrix<double>& matrix) {
  const double* values = matrix.data();
  return LaneSum(matrix.size(), [&](size_t i) { return values[i] * values[i]; });
}

// basis = lower x matrix, where `lower` is zero above its diagonal. Returns whether each row has
// product 1 with the sum of all, as orthonormal rows do. A strip is checked while it is in cache.
bool FormBasis(const Matrix<double>& lower, MatrixView<const double> matrix,
               MatrixView<double> basis) {
  constexpr size_t kStrip = kPanelWidth;
  Matrix<double> products(PanelsFor(basis.cols()), basis.rows());
  ParallelFor(basis.cols(), kStrip, [&](size_t begin, size_t end) {
    thread_local MatrixRoom<double> room;
    double* const panel = room.Take(matrix.rows(), kStrip).data();
    PackPanels(matrix.Columns(begin, end - begin), false, panel);
    const auto strip = basis.Columns(begin, end - begin);
    // The first rows of a panel are a panel too, so the zeros cost nothing.
    for (size_t top = 0; top < strip.rows(); top += kTileRows) {
      const size_t count = std::min(kTileRows, strip.rows() - top);
      MultiplyPanels(PanelProduct<double>{.left = lower.Rows(top, count).Columns(0, top + count),
                                          .panels = panel,
                                          .out = strip.Rows(top, count)});
    }
    double sum[kStrip] = {};
    for (size_t i = 0; i < strip.rows(); ++i)
      std::ranges::transform(strip.Row(i), sum, sum, std::plus());
    for (size_t i = 0; i < strip.rows(); ++i) {
      const double* row = strip.Row(i).data();
      products(begin / kStrip, i) = LaneSum(end - begin, [&](size_t k) { return row[k] * sum[k]; });
    }
  });
  for (size_t i = 0; i < basis.rows(); ++i) {
    const double product = LaneSum(products.rows(), [&](size_t k) { return products(k, i); });
    if (!(std::abs(product - 1) < 2e-8)) return false;
  }
  return true;
}

// The Cholesky factor of the Gram matrix is the coordinates. This is all large products, and so
// several times as fast as reflections, but it squares the condition number. Returns nothing where
// that leaves the basis farther from orthonormal than rounding it to floats would.
std::optional<Matrix<double>> LqByCholesky(MatrixView<const double> matrix,
                                           MatrixView<double> basis) {
  const size_t rows = matrix.rows();
  Matrix<double> gram(rows, rows);
  Gram(matrix, kPlain, gram);
  double trace = 0;
  for (size_t i = 0; i < rows; ++i) {
    trace += gram(i, i);
    std::ranges::fill(gram.Row(i).subspan(i + 1), 0);
  }
  struct Triangles {
    Matrix<double> factor, inverse;
  };
  const double flops = Flops(gram, 1);
  auto [factor, inverse] = CallLapackOn(flops, Triangles{std::move(gram)}, [rows](Triangles& both) {
    if (LAPACKE_dpotrf(LAPACK_COL_MAJOR, 'U', rows, both.factor.data(), rows) != 0) return;
    both.inverse = both.factor;
    CheckLapack(LAPACKE_dtrtri(LAPACK_COL_MAJOR, 'U', 'N', rows, both.inverse.data(), rows),
                "dtrtri");
  });
  if (inverse.empty()) return std::nullopt;
  // The product of the two traces is at least the squared condition number.
  if (!(trace * SumOfSquares(inverse) < 1e12)) return std::nullopt;
  // That bound is loose, so we also try the basis.
  if (!FormBasis(inverse, matrix, basis)) return std::nullopt;
  return std::move(factor);
}

Svd SvdByLapack(Matrix<double> matrix) {
  const size_t rows = matrix.rows(), cols = matrix.cols(), rank = std::min(rows, cols);
  Svd svd{{rows, rank}, std::vector<double>(rank), {rank, cols}};
  if (rank == 0) return svd;
  Matrix<double> scratch = matrix;
  lapack_int status = LAPACKE_dgesdd(LAPACK_COL_MAJOR, 'S', cols, rows, scratch.data(), cols,
                                     svd.values.data(), svd.vt.data(), cols, svd.u.data(), rank);
  if (status > 0) {
    // Divide and conquer can fail to converge on clustered values, where QR iteration does not.
    std::vector<double> unconverged(rank);
    status = LAPACKE_dgesvd(LAPACK_COL_MAJOR, 'S', 'S', cols, rows, matrix.data(), cols,
                            svd.values.data(), svd.vt.data(), cols, svd.u.data(), rank,
                            unconverged.data());
  }
  CheckLapack(status, "SVD");
  return svd;
}

void OrthonormaliseByLapack(Matrix<double>& matrix) {
  const size_t rows = matrix.rows(), cols = matrix.cols();
  assert(rows <= cols);
  if (rows == 0) return;
  std::vector<double> reflectors(rows), diagonal(rows);
  CheckLapack(LAPACKE_dgeqrf(LAPACK_COL_MAJOR, cols, rows, matrix.data(), cols, reflectors.data()),
              "dgeqrf");
  for (size_t i = 0; i < rows; ++i) diagonal[i] = matrix(i, i);
  CheckLapack(
      LAPACKE_dorgqr(LAPACK_COL_MAJOR, cols, rows, rows, matrix.data(), cols, reflectors.data()),
      "dorgqr");
  for (size_t i = 0; i < rows; ++i) {
    if (diagonal[i] >= 0) continue;
    for (double& value : matrix.Row(i)) value = -value;
  }
}

}  // namespace

Svd ThinSvd(Matrix<double> matrix) {
  const double flops = Flops(matrix, 20);
  return CallLapackOn(flops, Svd{.u = std::move(matrix)},
                      [](Svd& svd) { svd = SvdByLapack(std::move(svd.u)); });
}

Matrix<double> OrthonormalRows(Matrix<double> matrix) {
  const double flops = Flops(matrix, 4);
  return CallLapackOn(flops, std::move(matrix), OrthonormaliseByLapack);
}

Matrix<double> LqDecomposition(MatrixView<const double> matrix, MatrixView<double> basis) {
  // A matrix that is nearly square is seldom well conditioned.
  if (!matrix.empty() && matrix.cols() >= 2 * matrix.rows()) {
    if (auto fast = LqByCholesky(matrix, basis)) return std::move(*fast);
  }
  const size_t size = basis.rows();
  CopyRows(OrthonormalRows(Matrix<double>::From(matrix.Rows(0, size))), basis);
  Matrix<double> coordinates = Product(matrix, kPlain, basis, kTransposed);
  for (size_t i = 0; i < size; ++i) std::ranges::fill(coordinates.Row(i).subspan(i + 1), 0);
  return coordinates;
}

// Newton and Schulz's iteration takes each singular value s in (0, 1] to t (3 - t^2) / 2, where
// t = gain s. The gain that sends both ends of [least, 1] to one value makes small ones grow by 2.6
// a step, and falls to 1 as they converge.
std::optional<Matrix<double>> PolarFactor(Matrix<double> matrix, double likely_share) {
  const size_t rows = matrix.rows();
  const double scale = 1 / std::sqrt(SumOfSquares(matrix));
  if (!std::isfinite(scale)) return std::nullopt;
  for (double& value : matrix.values()) value *= scale;
  Matrix<double> gram(rows, rows), next(rows, matrix.cols());
  double least = likely_share;
  for (int step = 0; step < kMostPolarSteps; ++step) {
    Gram(matrix, kPlain, gram);
    for (size_t i = 0; i < rows; ++i) gram(i, i) -= 1;
    // No 1 - s^2 exceeds the error. An error that `least` cannot explain shows a wrong guess.
    const double error = std::sqrt(SumOfSquares(gram));
    if (error < 0.9) {
      least = std::sqrt(1 - error);
    } else if (error > std::sqrt(rows) * (1 - least * least) && step > 0) {
      least = std::min(least, 0.03);
    }
    // The cap keeps the largest values from passing so near zero that they lose their accuracy.
    const double gain = std::min(1.7, std::sqrt(3 / (1 + least + least * least)));
    least *= gain * (3 - gain * gain * least * least) / 2;
    for (size_t i = 0; i < rows; ++i) gram(i, i) += 1 - 3 / (gain * gain);
    Multiply(gram, kPlain, matrix, kPlain, next, -gain * gain * gain / 2);
    std::swap(matrix, next);
    if (error < 1e-8) return matrix;  // Each step squares it.
  }
  return std::nullopt;
}

Matrix<double> SolvePositiveDefinite(Matrix<double> matrix, Matrix<double> right) {
  if (right.empty()) return right;
  const size_t size = matrix.rows(), count = right.cols();
  const auto solve = [size, count](std::pair<Matrix<double>, Matrix<double>>& system) {
    CheckLapack(LAPACKE_dposv(LAPACK_ROW_MAJOR, 'L', size, count, system.first.data(), size,
                              system.second.data(), count),
                "dposv");
  };
  const double flops = 2.0 * size * size * (size + count);
  return CallLapackOn(flops, std::pair(std::move(matrix), std::move(right)), solve).second;
}

Eigensystem SymmetricEigensystem(Matrix<double> matrix) {
  const size_t size = matrix.rows();
  const double flops = Flops(matrix, 10);
  return CallLapackOn(flops, Eigensystem{std::vector<double>(size), std::move(matrix)},
                      [size](Eigensystem& system) {
                        if (size == 0) return;
                        CheckLapack(
                            LAPACKE_dsyevd(LAPACK_COL_MAJOR, 'V', 'L', size, system.vectors.data(),
                                           size, system.values.data()),
                            "dsyevd");
                      });
}

}  // namespace robam::kernels
