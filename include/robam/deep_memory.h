#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "robam/memory.h"

namespace robam {

struct Activation;

// One matrix of a deep memory, and what is added to its product in each direction.
struct Layer {
  Matrix<float> weights;   // Rows on the A side.
  Matrix<float> backward;  // Laid out alike and used from B; empty if `weights` serves both.
  // For the pass from A, one for each column; for that from B, one for each row. Each may be empty.
  PerSide<std::vector<float>> bias;
};

// Layers from A to B with an activation between them and linear ends, in single precision. With
// tanh, tied weights and no biases it is the network of Lin, Yeap, Kiringa and Zhang (2025).
class DeepMemory final : public Memory {
 public:
  // `activation` is "tanh", "relu", "sign" (0 at zero) or "step" (1 above zero, else 0). Throws
  // InputError if there is no layer, the shapes do not fit together, or a value is not finite.
  DeepMemory(std::vector<Layer> layers, std::string_view activation);
  // With tanh and no biases.
  explicit DeepMemory(std::vector<Matrix<float>> layers, std::vector<Matrix<float>> backward = {});
  ~DeepMemory() override;

  const std::vector<Matrix<float>>& layers() const { return layers_; }
  const std::vector<Matrix<float>>& backward() const { return backward_; }
  bool tied() const { return backward_.empty(); }
  // The matrices used from side `from`; they run from A to B, rows on the A side, either way.
  const std::vector<Matrix<float>>& layers(Side from) const {
    return from == Side::kA || tied() ? layers_ : backward_;
  }
  const std::vector<float>& bias(Side from, size_t layer) const { return biases_[layer][from]; }
  // The layer that a signal from side `from` meets at its `step`-th product.
  size_t LayerAt(Side from, size_t step) const {
    return from == Side::kA ? step : layers_.size() - 1 - step;
  }
  const Activation& activation() const { return activation_; }
  // Whether the first layer from `from` is summed in double, and then rounded. It is if it has a
  // bias and more than 2304 inputs, where a float's rounding could cost a threshold a whole flip.
  bool SumsCuesInDouble(Side from) const;

  MemoryKind kind() const override { return MemoryKind::kDeep; }
  size_t width(Side side) const override;
  Matrix<double> Field(Side from, MatrixView<const float> cues) const override;
  Matrix<int8_t> FieldSigns(Side from, MatrixView<const float> cues) const override;
  // Through sign and step units it follows a smooth surrogate.
  Matrix<float> Gradient(Side from, MatrixView<const float> cues,
                         const LossSlope& slope) const override;
  CueGradient ErrorGradient(Side from, Matrix<float> targets) const override;
  // Lower bounds, by relaxation of the activation, that allow for the rounding of Field. For the
  // network of method detector they are exact.
  Guarantee Prove(const Pairs& pairs, const std::vector<bool>& stored, Side from,
                  const Progress& progress) const override;
  // The paper's eq. 3. It need not fall during recall. An untied or biased memory has none.
  std::optional<double> Energy(std::span<const float> a, std::span<const float> b) const override;
  std::vector<MemoryTensor> Tensors() const override;
  std::map<std::string, std::string> Attributes() const override;

 private:
  struct Packed;

  // The output of each of the first `steps` layers that the cues pass. `hidden_fields`, if given,
  // takes what each activation was applied to.
  std::vector<Matrix<float>> Outputs(Side from, MatrixView<const float> cues, size_t steps,
                                     std::vector<Matrix<float>>* hidden_fields = nullptr) const;
  // The gradient at the cues, from that at the outputs of the last hidden layer.
  Matrix<float> PullBack(Side from, const std::vector<Matrix<float>>& hidden_fields,
                         const std::vector<Matrix<float>>& outputs, Matrix<float> gradient) const;

  std::vector<Matrix<float>> layers_, backward_;
  std::vector<PerSide<std::vector<float>>> biases_;
  const Activation& activation_;
  std::unique_ptr<Packed> packed_;
};

}  // namespace robam
