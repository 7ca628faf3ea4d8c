#pragma once

#include <functional>

#include "kernels/aligned.h"
#include "robam/matrix.h"

namespace robam {

// The orthogonal d x d matrix I + basis^T turn basis, which is never formed.
struct ThinRotation {
  MatrixView<const double> basis;  // At most 2N orthonormal rows of length d.
  Matrix<double> turn;             // The rotation within their span, less the identity.
};

class RotationFinder {
 public:
  // Of the orthogonal R that maximise sum_i target_i . (R source_i) over the N rows, the one
  // nearest the identity. Costs O(d N^2), where the SVD of targets^T sources costs O(d^3). Its
  // basis is valid until the next call. `use_basis` may run on it while the turn is being found.
  ThinRotation Best(MatrixView<const float> targets, MatrixView<const float> sources,
                    const std::function<void(MatrixView<const double>)>& use_basis = {});

 private:
  kernels::MatrixRoom<double> signals_, basis_;
};

}  // namespace robam
