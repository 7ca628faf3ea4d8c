// The bidirectional subspace rotation algorithm (Lin, Yeap, Kiringa and Zhang 2025, Algorithm 1).
#pragma once

#include "train/deep/deep_loss.h"
#include "train/deep/rotation/procrustes.h"

namespace robam {

// Throws InputError unless there is room to rotate a network of these widths.
void RequireRotationMemory(const std::vector<size_t>& widths, size_t pairs);

// `patterns` must outlive it.
class SubspaceRotation {
 public:
  SubspaceRotation(Layers<float> layers, const PerSide<Matrix<float>>& patterns);
  SubspaceRotation(const SubspaceRotation&) = delete;

  const Layers<float>& layers() const { return layers_; }

  // Rotates every matrix, and returns the errors that remain.
  LossTerms Epoch();

 private:
  void Rotate(Side near, size_t step);

  Layers<float> layers_;
  const PerSide<Matrix<float>>& patterns_;
  PerSide<TiedPass<float>> passes_;
  RotationFinder finder_;
  kernels::MatrixRoom<float> signal_room_;
};

}  // namespace robam
