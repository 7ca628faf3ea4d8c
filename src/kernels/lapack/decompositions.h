// Factorisations. LAPACK's part in them runs on one thread. A StopScope can end any of them.
#pragma once

#include <functional>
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

// Work that needs only one of the two factors below, and so can run beside the other's. Each may be
// called again with a better factor.
struct LqUses {
  std::function<void(const Matrix<double>&)> of_coordinates = [](const Matrix<double>&) {};
  std::function<void()> of_basis = [] {};
};

// matrix = coordinates x basis. Writes `basis`, whose rows are orthonormal to a float's precision
// at worst, and as many as the shorter side of the matrix. Returns the coordinates, which are zero
// above their diagonal.
Matrix<double> LqDecomposition(MatrixView<const double> matrix, MatrixView<double> basis,
                               const LqUses& uses = {});

// u vt of the thin SVD of a matrix with no more rows than columns, almost by products alone.
// Returns nothing if the least singular value is under about 1e-7 of the largest.
std::optional<Matrix<double>> PolarFactor(Matrix<double> matrix);

// Of a symmetric and positive definite matrix.
Matrix<double> InversePositiveDefinite(Matrix<double> matrix);

// Eigenvalues in rising order, with row i of `vectors` belonging to values[i].
struct Eigensystem {
  std::vector<double> values;
  Matrix<double> vectors;
};
Eigensystem SymmetricEigensystem(Matrix<double> matrix);

}  // namespace robam::kernels
