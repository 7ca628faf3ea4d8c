// Factorisations. LAPACK's part in them runs on one thread. A StopScope can end any of them.
#pragma once

#include <optional>
#include <vector>

#include "robam/matrix.h"

namespace robam::kernels {

// matrix = u diag(values) vt, with min(rows, cols) values in falling order.
struct Svd {
  Matrix<double> u;
  std::vector<double> values;
  Matrix<double> vt;
};
Svd ThinSvd(Matrix<double> matrix);

// Orthonormal rows whose span holds every row of `matrix`, which has no more rows than columns.
// The signs are those of Gram-Schmidt, so a Gaussian matrix gives a uniformly random result.
Matrix<double> OrthonormalRows(Matrix<double> matrix);

// matrix = coordinates x basis. Writes `basis`, whose rows are orthonormal to a float's precision
// at worst, and as many as the shorter side of the matrix. Returns the coordinates, which are zero
// above their diagonal.
Matrix<double> LqDecomposition(MatrixView<const double> matrix, MatrixView<double> basis);

// u vt of the thin SVD of a matrix with no more rows than columns, by products alone. It is fastest
// if the least singular value is about `likely_share` of the matrix's norm. Returns nothing if that
// share is under about 1e-7.
std::optional<Matrix<double>> PolarFactor(Matrix<double> matrix, double likely_share);

// The x with matrix x = right, for a symmetric and positive definite matrix.
Matrix<double> SolvePositiveDefinite(Matrix<double> matrix, Matrix<double> right);

// Eigenvalues in rising order, with row i of `vectors` belonging to values[i].
struct Eigensystem {
  std::vector<double> values;
  Matrix<double> vectors;
};
Eigensystem SymmetricEigensystem(Matrix<double> matrix);

}  // namespace robam::kernels
