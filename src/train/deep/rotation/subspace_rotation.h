// The bidirectional subspace rotation algorithm (Lin, Yeap, Kiringa and Zhang 2025, Algorithm 1).
#pragma once

#include "train/deep/deep_loss.h"
#include "train/deep/rotation/leaning.h"
#include "train/deep/rotation/procrustes.h"

namespace robam {

// Throws InputError unless there is room to rotate a network of these widths.
void RequireRotationMemory(const std::vector<size_t>& widths, size_t pairs);

// `patterns` must outlive it.
class SubspaceRotation {
 public:
  // With a `lean` of 0 it is the algorithm as printed.
  SubspaceRotation(Layers<float> layers, const PerSide<Matrix<float>>& patterns, double lean);
  SubspaceRotation(const SubspaceRotation&) = delete;

  const Layers<float>& layers() const { return layers_; }

  // Rotates every matrix, and returns the errors that remain.
  LossTerms Epoch();

 private:
  void Rotate(Side near, size_t step);

  Layers<float> layers_;
  const PerSide<Matrix<float>>& patterns_;
  PerSide<Matrix<float>> targets_;  // What the ends are turned towards: at first the patterns.
  Leaning leaning_;
  PerSide<TiedPass<float>> passes_;
  RotationFinder finder_;
  kernels::MatrixRoom<float> signal_room_, basis_room_;
};

}  // namespace robam
