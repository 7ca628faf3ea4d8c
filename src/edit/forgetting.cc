#include "edit/forgetting.h"

#include <algorithm>
#include <cmath>

#include "kernels/lapack/decompositions.h"
#include "kernels/products/multiply.h"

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
void ForgetAtEnd(Side side, const Pairs& kept, const Pairs& removed, Matrix<double>& end) {
  auto own_parts = Matrix<double>::From(removed.bits(side));
  ProjectOut(BasisOfRows(Matrix<double>::From(kept.bits(side))), own_parts);
  if (side == Side::kA) end = end.Transposed();
  ProjectOut(BasisOfRows(std::move(own_parts)), end);
  if (side == Side::kA) end = end.Transposed();
}

}  // namespace

std::shared_ptr<const Memory> Forget(const Memory& memory, const Pairs& kept,
                                     const Pairs& removed) {
  const size_t last = TensorsUsed(memory, MemoryTensor::Role::kWeights, Side::kA).size() - 1;
  return Rebuild(memory, [&](const MemoryTensor& tensor, Matrix<double>& values) {
    if (tensor.role != MemoryTensor::Role::kWeights) return;
    if (tensor.from == Side::kB) {
      values = {};  // The methods that start warm train tied weights.
      return;
    }
    if (tensor.layer == 0) ForgetAtEnd(Side::kA, kept, removed, values);
    if (tensor.layer == last) ForgetAtEnd(Side::kB, kept, removed, values);
  });
}

}  // namespace robam::editing
