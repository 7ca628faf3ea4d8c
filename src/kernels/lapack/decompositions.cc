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
  const Matrix<double> to_sum = Product(Matrix<double>(1, lower.rows(), 1), kPlain, lower, kPlain);
  Matrix<double> products(basis.rows(), PanelsFor(basis.cols()));
  ParallelFor(basis.cols(), kStrip, [&](size_t begin, size_t end) {
    thread_local MatrixRoom<double> room;
    double* const panel = room.Take(std::max(matrix.rows(), kStrip), kStrip).data();
    PackPanels(matrix.Columns(begin, end - begin), false, panel);
    const auto strip = basis.Columns(begin, end - begin);
    // The first rows of a panel are a panel too, so the zeros cost nothing.
    for (size_t top = 0; top < strip.rows(); top += kTileRows) {
      const size_t count = std::min(kTileRows, strip.rows() - top);
      MultiplyPanels(PanelProduct<double>{.left = lower.Rows(top, count).Columns(0, top + count),
                                          .panels = panel,
                                          .out = strip.Rows(top, count)});
    }
    Matrix<double> sum(1, strip.cols());
    MultiplyPanels(PanelProduct<double>{.left = to_sum, .panels = panel, .out = sum});
    PackPanels(sum, true, panel);
    MultiplyPanels(PanelProduct<double>{
        .left = strip, .panels = panel, .out = products.View().Columns(begin / kStrip, 1)});
  });
  for (size_t i = 0; i < basis.rows(); ++i) {
    const double product = LaneSum(products.cols(), [&](size_t k) { return products(i, k); });
    if (!(std::abs(product - 1) < 2e-8)) return false;
  }
  return true;
}

// Both are zero above their diagonal. They are empty unless the matrix is positive definite.
struct CholeskyFactor {
  Matrix<double> factor, inverse;
};

// In place. [A 0; B C] has the inverse [A' 0; -C' B A' C'], and for a few hundred rows those
// products are faster than LAPACK's loop.
void InvertLower(MatrixView<double> lower) {
  const size_t size = lower.rows(), top = size / 2, rest = size - top;
  if (size <= 32) {
    return CallLapack(0, [&] {
      CheckLapack(
          LAPACKE_dtrtri_work(LAPACK_COL_MAJOR, 'U', 'N', size, lower.data(), lower.stride()),
          "dtrtri");
    });
  }
  const auto a = lower.Rows(0, top).Columns(0, top), b = lower.Rows(top, rest).Columns(0, top),
             c = lower.Rows(top, rest).Columns(top, rest);
  InvertLower(a);
  InvertLower(c);
  Multiply(c, kPlain, Product(b, kPlain, a, kPlain), kPlain, b, -1);
}

CholeskyFactor CholeskyOf(Matrix<double> symmetric) {
  const size_t size = symmetric.rows();
  if (size == 0) return {};
  for (size_t i = 0; i < size; ++i) std::ranges::fill(symmetric.Row(i).subspan(i + 1), 0);
  const double flops = Flops(symmetric, 0.5);
  Matrix<double> factor = CallLapackOn(flops, std::move(symmetric), [size](Matrix<double>& matrix) {
    if (LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'U', size, matrix.data(), size) != 0) matrix = {};
  });
  Matrix<double> inverse = factor;
  if (!inverse.empty()) InvertLower(inverse);
  return {std::move(factor), std::move(inverse)};
}

// The Cholesky factor of the Gram matrix is the coordinates. This is all large products, and so
// several times as fast as reflections, but it squares the condition number. Returns nothing where
// that leaves the basis farther from orthonormal than rounding it to floats would.
std::optional<Matrix<double>> LqByCholesky(MatrixView<const double> matrix,
                                           MatrixView<double> basis, const LqUses& uses) {
  const size_t rows = matrix.rows();
  Matrix<double> gram(rows, rows);
  Gram(matrix, kPlain, gram);
  double trace = 0;
  for (size_t i = 0; i < rows; ++i) trace += gram(i, i);
  CholeskyFactor cholesky = CholeskyOf(std::move(gram));
  // The product of the two traces is at least the squared condition number.
  if (cholesky.inverse.empty() || !(trace * SumOfSquares(cholesky.inverse) < 1e12))
    return std::nullopt;
  // That bound is loose, so we also try the basis. Products of few coordinates gain nothing from
  // more threads, so they then get one, and the basis another.
  constexpr size_t kFewRows = 300;
  bool orthonormal = false;
  ParallelFor(2, rows <= kFewRows ? 1 : 2, [&](size_t begin, size_t end) {
    if (begin == 0) uses.of_coordinates(cholesky.factor);
    if (end == 2 && (orthonormal = FormBasis(cholesky.inverse, matrix, basis))) uses.of_basis();
  });
  return orthonormal ? std::optional(std::move(cholesky.factor)) : std::nullopt;
}

// No eigenvalue of a symmetric matrix is larger in size.
double EigenvalueBound(const Matrix<double>& symmetric) {
  double most = 0;
  for (size_t i = 0; i < symmetric.rows(); ++i) {
    const double* row = &symmetric(i, 0);
    most = std::max(most, LaneSum(symmetric.cols(), [&](size_t k) { return std::abs(row[k]); }));
  }
  return std::min(most, std::sqrt(SumOfSquares(symmetric)));
}

// The polar factor of a matrix whose singular values lie within [least, 1] times `largest`. A step
// takes each s to t (3 - t^2) / 2, where t = gain s. The gain that sends both ends of the range to
// one value makes small ones grow by 2.6, and falls to 1 as they converge.
std::optional<Matrix<double>> NewtonSchulz(Matrix<double> matrix, double largest, double least) {
  const size_t rows = matrix.rows();
  for (double& value : matrix.values()) value *= 1 / largest;
  Matrix<double> gram(rows, rows), next(rows, matrix.cols());
  for (int step = 0; step < kMostPolarSteps; ++step) {
    Gram(matrix, kPlain, gram);
    for (size_t i = 0; i < rows; ++i) gram(i, i) -= 1;
    // No 1 - s^2 exceeds the error.
    const double error = std::sqrt(SumOfSquares(gram));
    if (error < 1) least = std::max(least, std::sqrt(1 - error));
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

Matrix<double> LqDecomposition(MatrixView<const double> matrix, MatrixView<double> basis,
                               const LqUses& uses) {
  // A matrix that is nearly square is seldom well conditioned.
  if (!matrix.empty() && matrix.cols() >= 2 * matrix.rows()) {
    if (auto fast = LqByCholesky(matrix, basis, uses)) return std::move(*fast);
  }
  const size_t size = basis.rows();
  CopyRows(OrthonormalRows(Matrix<double>::From(matrix.Rows(0, size))), basis);
  Matrix<double> coordinates = Product(matrix, kPlain, basis, kTransposed);
  for (size_t i = 0; i < size; ++i) std::ranges::fill(coordinates.Row(i).subspan(i + 1), 0);
  uses.of_coordinates(coordinates);
  uses.of_basis();
  return coordinates;
}

std::optional<Matrix<double>> PolarFactor(Matrix<double> matrix) {
  const size_t rows = matrix.rows();
  Matrix<double> gram(rows, rows);
  Gram(matrix, kPlain, gram);
  const double largest = std::sqrt(EigenvalueBound(gram));
  const auto [lower, inverse] = CholeskyOf(gram);
  if (inverse.empty()) return std::nullopt;
  Gram(inverse, kTransposed, gram);
  const double share = 1 / std::sqrt(EigenvalueBound(gram)) / largest;
  if (!(share > 1e-7)) return std::nullopt;
  if (2 * matrix.cols() <= 3 * rows || share < 1e-4)
    return NewtonSchulz(std::move(matrix), largest, share);
  // For matrix = L Q it is polar(L) Q, and steps on the square L cost less. Q = L^-1 matrix is off
  // by 1e-16 / share^2, which one step on the whole mends.
  const std::optional<Matrix<double>> square = NewtonSchulz(lower, largest, share);
  if (!square) return std::nullopt;
  return NewtonSchulz(Product(Product(*square, kPlain, inverse, kPlain), kPlain, matrix, kPlain), 1,
                      1);
}

Matrix<double> InversePositiveDefinite(Matrix<double> matrix) {
  if (matrix.empty()) return matrix;
  CholeskyFactor cholesky = CholeskyOf(std::move(matrix));
  CheckLapack(cholesky.inverse.empty(), "dpotrf");
  Gram(cholesky.inverse, kTransposed, cholesky.factor);
  return std::move(cholesky.factor);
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
