#pragma once

#include <memory>
#include <vector>

#include "robam/memory.h"

namespace robam {

// The network of Lin, Yeap, Kiringa and Zhang (2025): matrices W_1..W_K, used transposed on the
// way back, with tanh between them, linear ends and no biases. It runs in single precision.
class DeepMemory final : public Memory {
 public:
  // Each matrix has its rows on the A side. `backward`, if given, is laid out alike and serves
  // from B. Throws InputError if there is no matrix, the shapes do not fit together, or a value is
  // not finite.
  explicit DeepMemory(std::vector<Matrix<float>> layers, std::vector<Matrix<float>> backward = {});
  ~DeepMemory() override;

  const std::vector<Matrix<float>>& layers() const { return layers_; }
  const std::vector<Matrix<float>>& backward() const { return backward_; }
  bool tied() const { return backward_.empty(); }
  // The matrices used from side `from`; they run from A to B, rows on the A side, either way.
  const std::vector<Matrix<float>>& layers(Side from) const {
    return from == Side::kA || tied() ? layers_ : backward_;
  }

  MemoryKind kind() const override { return MemoryKind::kDeep; }
  size_t width(Side side) const override;
  Matrix<double> Field(Side from, MatrixView<const float> cues) const override;
  Matrix<float> Gradient(Side from, MatrixView<const float> cues,
                         const LossSlope& slope) const override;
  // Lower bounds, by linear relaxation of tanh, that allow for the rounding of Field.
  Guarantee Prove(const Pairs& pairs, const std::vector<bool>& stored, Side from,
                  const Progress& progress) const override;
  // The paper's eq. 3. It need not fall during recall. An untied memory has none.
  std::optional<double> Energy(std::span<const float> a, std::span<const float> b) const override;
  std::vector<MemoryTensor> Tensors() const override;
  std::map<std::string, std::string> Attributes() const override { return {}; }

 private:
  struct Packed;

  // The output of each matrix, in the order that the cues pass them.
  std::vector<Matrix<float>> Activations(Side from, MatrixView<const float> cues) const;

  std::vector<Matrix<float>> layers_, backward_;
  std::unique_ptr<Packed> packed_;
};

}  // namespace robam
