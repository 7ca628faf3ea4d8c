#include "edit/forgetting.h"

#include <algorithm>
#include <cmath>

#include "kernels/decompositions.h"
#include "kernels/multiply.h"
#include "robam/deep_memory.h"
#include "robam/matrix_memory.h"

namespace robam::editing {
namespace {

using kernels::kPlain, kernels::kTransposed;

// Orthonormal rows with the same span as `rows`, whose values are of the order of 1.
Matrix<double> BasisOfRows(Matrix<double> rows) {
  const double rounding = 1e-9 * std::sqrt(static_cast<double>(rows.size()));
  const kernels::Svd svd = kernels::ThinSvd(std::move(rows));
  const size_t rank = std::ranges::count_if(svd.values, [&](double v) { return v > rounding; });
  return Matrix<double>::From(svd.vt.Rows(0, rank));
}

// rows -= rows basis^T basis
void ProjectOut(const Matrix<double>& basis, Matrix<double>& rows) {
  if (basis.empty()) return;
  kernels::Multiply(kernels::Product(rows, kPlain, basis, kTransposed), kPlain, basis, kPlain, rows,
                    -1, 1);
}

// `end` is the matrix that touches `side`, with its rows on the A side.
template <typename T>
void ForgetAtEnd(Side side, const Pairs& kept, const Pairs& removed, Matrix<T>& end) {
  auto own_parts = Matrix<double>::From(removed.bits(side));
  ProjectOut(BasisOfRows(Matrix<double>::From(kept.bits(side))), own_parts);
  auto rows = Matrix<double>::From(side == Side::kA ? end.Transposed() : end);
  ProjectOut(BasisOfRows(std::move(own_parts)), rows);
  end = Matrix<T>::From(side == Side::kA ? rows.Transposed() : rows);
}

}  // namespace

std::shared_ptr<const Memory> Forget(const Memory& memory, const Pairs& kept,
                                     const Pairs& removed) {
  if (const auto* deep = dynamic_cast<const DeepMemory*>(&memory)) {
    std::vector<Matrix<float>> layers = deep->layers();
    ForgetAtEnd(Side::kA, kept, removed, layers.front());
    ForgetAtEnd(Side::kB, kept, removed, layers.back());
    return std::make_shared<DeepMemory>(std::move(layers));
  }
  const MatrixMemory::Parts& old = dynamic_cast<const MatrixMemory&>(memory).parts();
  MatrixMemory::Parts parts{.weights = old.weights, .thresholds = old.thresholds};
  for (const Side side : kSides) ForgetAtEnd(side, kept, removed, parts.weights);
  return std::make_shared<MatrixMemory>(std::move(parts));
}

}  // namespace robam::editing
