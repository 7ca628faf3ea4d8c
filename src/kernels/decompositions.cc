// LAPACK is column-major, so it sees each of our matrices as its transpose. We ask for the
// transposed factorisation and avoid copying.
#include "kernels/decompositions.h"

#include <cblas.h>
#include <lapacke.h>

#include <algorithm>
#include <mutex>
#include <new>
#include <stdexcept>
#include <string>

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
