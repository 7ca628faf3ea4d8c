// LAPACK is column-major, so it sees each of our matrices as its transpose. We ask for the
// transposed factorisation and avoid copying.
#include "kernels/decompositions.h"

#include <cblas.h>
#include <lapacke.h>

#include <algorithm>
#include <mutex>
#include <new>
#include <optional>
#include <stdexcept>
#include <string>

#include "kernels/multiply.h"

namespace robam::kernels {
namespace {

// OpenBLAS's own threads would change its rounding.
void UseOneBlasThread() {
  static std::once_flag once;
  std::call_once(once, openblas_set_num_threads, 1);
}

void CheckLapack(lapack_int status, const std::string& routine) {
  if (status == LAPACK_WORK_MEMORY_ERROR) throw std::bad_alloc();
  if (status != 0) {
    throw std::runtime_error("LAPACK's " + routine + " failed with " + std::to_string(status));
  }
}

// The Cholesky factor of the Gram matrix is the coordinates. This is all large products, and so
// several times as fast as reflections, but it squares the condition number. Returns nothing where
// that could leave the basis farther from orthonormal than rounding it to floats would.
std::optional<Lq> LqByCholesky(const Matrix<double>& matrix) {
  const size_t rows = matrix.rows();
  Matrix<double> factor(rows, rows);
  Gram(matrix, kPlain, factor);
  double trace = 0;
  for (size_t i = 0; i < rows; ++i) {
    trace += factor(i, i);
    std::ranges::fill(factor.Row(i).subspan(i + 1), 0);
  }
  UseOneBlasThread();
  if (LAPACKE_dpotrf(LAPACK_COL_MAJOR, 'U', rows, factor.data(), rows) != 0) return std::nullopt;
  Matrix<double> inverse = factor;
  CheckLapack(LAPACKE_dtrtri(LAPACK_COL_MAJOR, 'U', 'N', rows, inverse.data(), rows), "dtrtri");
  // The product of the two traces is at least the squared condition number.
  double inverse_trace = 0;
  for (const double value : inverse.values()) inverse_trace += value * value;
  if (!(trace * inverse_trace < 1e9)) return std::nullopt;

  // The top half of the inverse is zero on the right.
  const size_t top = rows / 2;
  Matrix<double> basis(rows, matrix.cols());
  Multiply(inverse.Rows(0, top).Columns(0, top), kPlain, matrix.Rows(0, top), kPlain,
           basis.Rows(0, top));
  Multiply(inverse.Rows(top, rows - top), kPlain, matrix, kPlain, basis.Rows(top, rows - top));
  return Lq{std::move(factor), std::move(basis)};
}

}  // namespace

Svd ThinSvd(Matrix<double> matrix) {
  const size_t rows = matrix.rows(), cols = matrix.cols(), rank = std::min(rows, cols);
  Svd svd{{rows, rank}, std::vector<double>(rank), {rank, cols}};
  if (rank == 0) return svd;
  UseOneBlasThread();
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

Matrix<double> OrthonormalRows(Matrix<double> matrix) {
  const size_t rows = matrix.rows(), cols = matrix.cols();
  assert(rows <= cols);
  if (rows == 0) return matrix;
  UseOneBlasThread();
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
  return matrix;
}

Lq LqDecomposition(const Matrix<double>& matrix) {
  // A matrix that is nearly square is seldom well conditioned.
  if (!matrix.empty() && matrix.cols() >= 2 * matrix.rows()) {
    if (auto fast = LqByCholesky(matrix)) return std::move(*fast);
  }
  const size_t size = std::min(matrix.rows(), matrix.cols());
  Matrix<double> basis = OrthonormalRows(Matrix<double>::From(matrix.Rows(0, size)));
  Matrix<double> coordinates = Product(matrix, kPlain, basis, kTransposed);
  for (size_t i = 0; i < size; ++i) std::ranges::fill(coordinates.Row(i).subspan(i + 1), 0);
  return {std::move(coordinates), std::move(basis)};
}

Eigensystem SymmetricEigensystem(Matrix<double> matrix) {
  const size_t size = matrix.rows();
  std::vector<double> values(size);
  if (size > 0) {
    UseOneBlasThread();
    CheckLapack(
        LAPACKE_dsyevd(LAPACK_COL_MAJOR, 'V', 'L', size, matrix.data(), size, values.data()),
        "dsyevd");
  }
  return {std::move(values), std::move(matrix)};
}

}  // namespace robam::kernels
