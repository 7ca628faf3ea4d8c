#include "train/deep/rotation/subspace_rotation.h"

#include <algorithm>

#include "kernels/passes/tanh.h"
#include "kernels/threads/parallel.h"
#include "robam/limits.h"
#include "train/deep/deep_start.h"

namespace robam {
namespace {

template <typename T>
MatrixView<float> CopyInto(kernels::MatrixRoom<float>& room, MatrixView<const T> source) {
  const MatrixView<float> copy = room.Take(source.rows(), source.cols());
  kernels::CopyRows(source, copy);
  return copy;
}

}  // namespace

void RequireRotationMemory(const std::vector<size_t>& widths, size_t pairs) {
  RequireNetworkMemory(widths, 4, pairs);
  // The basis of both signals, and what LAPACK makes of it.
  RequireMemory(8.0 * sizeof(double) * 2 * pairs * std::ranges::max(widths), "rotating the pairs");
}

SubspaceRotation::SubspaceRotation(Layers<float> layers, const PerSide<Matrix<float>>& patterns,
                                   double lean)
    : layers_(std::move(layers)),
      patterns_(patterns),
      targets_(patterns),
      leaning_(lean),
      passes_{{layers_, Side::kA, patterns.a.rows()}, {layers_, Side::kB, patterns.b.rows()}} {
  for (const Side side : kSides) passes_[side].Forward(patterns_[side]);
}

// From the centre outwards, A's side and then B's. A matrix in the very centre gets both turns.
LossTerms SubspaceRotation::Epoch() {
  const size_t depth = layers_.size(), centre = (depth - 1) / 2;
  for (size_t step = centre + 1; step-- > 0;) {
    for (const Side side : kSides) {
      // Matrices outside this one and its mirror image have not turned yet in this epoch, and
      // before its first turn none has.
      const bool first = step == centre && side == Side::kA;
      if (!first) passes_[Opposite(side)].Advance(step, depth - step);
      Rotate(side, step);
    }
  }
  // Since the last pass from A only its last matrix has turned.
  passes_.a.Advance(depth - 1, depth);
  passes_.b.Advance(0, depth);
  LossTerms terms;
  for (const Side side : kSides) {
    const auto fields = CopyInto<float>(signal_room_, passes_[side].signal(depth));
    terms.mse[side] = ToResiduals(fields, patterns_[Opposite(side)], terms.wrong_bits);
  }
  leaning_.Observe(terms.wrong_bits);
  return terms;
}

// Turns the outer side of the matrix `step` from the `near` end, so that the signal which comes
// through it from the far end lines up with the one arriving from the near end.
void SubspaceRotation::Rotate(Side near, size_t step) {
  using kernels::kPlain, kernels::kTransposed, kernels::Multiply, kernels::Product;
  const auto arriving =
      CopyInto<float>(signal_room_, passes_[Opposite(near)].signal(layers_.size() - step));
  if (step == 0) {
    leaning_.Update(arriving, targets_[near]);
    // A pass leaves the ends linear.
    kernels::ForEachRow(arriving.rows(), [&](size_t row) { kernels::Tanh(arriving.Row(row)); });
  }
  Matrix<float>& layer = layers_[passes_[near].Index(step)];
  MatrixView<const float> basis;
  Matrix<float> within;
  const ThinRotation rotation = finder_.Best(
      step == 0 ? targets_[near] : passes_[near].signal(step), arriving, [&](auto precise) {
        basis = CopyInto(basis_room_, precise);
        within = Product(basis, kPlain, layer, near == Side::kA ? kPlain : kTransposed);
      });
  const Matrix<float> change = Product(Matrix<float>::From(rotation.turn), kPlain, within, kPlain);
  if (near == Side::kA) {
    Multiply(basis, kTransposed, change, kPlain, layer, 1, 1);
  } else {
    Multiply(change, kTransposed, basis, kPlain, layer, 1, 1);
  }
}

}  // namespace robam
