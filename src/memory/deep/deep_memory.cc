#include "robam/deep_memory.h"

#include <algorithm>
#include <cmath>

#include "core/reject.h"
#include "kernels/passes/row_passes.h"
#include "kernels/products/multiply.h"
#include "kernels/products/sign_screen.h"
#include "memory/deep/activations/activation.h"
#include "memory/lazy_packed.h"

namespace robam {

namespace {

void RequireUsableValues(std::span<const float> values, const MemoryTensor& tensor) {
  // Larger ones could overflow a float at once.
  if (!std::ranges::all_of(values, [](float value) { return std::abs(value) < 1e18; })) {
    Reject("the values of {} must be finite and below 1e18 in size", tensor.name());
  }
}

void RequireUsableLayer(const Layer& layer, size_t k) {
  const auto& [weights, backward, bias] = layer;
  if (weights.empty()) Reject("matrix {} is empty", k);
  if (!backward.empty() &&
      (backward.rows() != weights.rows() || backward.cols() != weights.cols())) {
    Reject("backward matrix {} is {}x{}, but must be {}x{} like the forward one", k,
           backward.rows(), backward.cols(), weights.rows(), weights.cols());
  }
  for (const Side from : kSides) {
    const MemoryTensor of_bias{MemoryTensor::Role::kBias, from, k};
    const size_t units = from == Side::kA ? weights.cols() : weights.rows();
    if (!bias[from].empty() && bias[from].size() != units) {
      Reject("{} has {} values for {} units. Give one for each", of_bias.name(), bias[from].size(),
             units);
    }
    RequireUsableValues(bias[from], of_bias);
    RequireUsableValues((from == Side::kA ? weights : backward).values(),
                        {MemoryTensor::Role::kWeights, from, k});
  }
}

std::vector<Layer> UnbiasedLayers(std::vector<Matrix<float>> forward,
                                  std::vector<Matrix<float>> backward) {
  std::vector<Layer> layers(std::max(forward.size(), backward.size()));
  for (size_t k = 0; k < forward.size(); ++k) layers[k].weights = std::move(forward[k]);
  for (size_t k = 0; k < backward.size(); ++k) layers[k].backward = std::move(backward[k]);
  return layers;
}

// After the sum, which is where the bounds on rounding take it to be.
template <typename T>
Matrix<T> WithBias(Matrix<T> sums, const std::vector<float>& bias) {
  for (size_t row = 0; !bias.empty() && row < sums.rows(); ++row) {
    std::ranges::transform(sums.Row(row), bias, sums.Row(row).begin(), std::plus());
  }
  return sums;
}

}  // namespace

struct DeepMemory::Packed {
  // V V^T, where V is a matrix or its transpose.
  struct Gram : kernels::PackedMatrix<float> {
    Gram() = default;
    Gram(const Matrix<float>& matrix, bool transposed) {
      const size_t size = transposed ? matrix.cols() : matrix.rows();
      Matrix<float> gram(size, size);
      kernels::Gram(matrix, transposed ? kernels::kTransposed : kernels::kPlain, gram);
      PackedMatrix::operator=({gram, false});
    }
  };

  explicit Packed(size_t count) : layers(count), backward(count) {}

  // Of the matrices used from side `owner`, the one that a signal from side `from` meets at its
  // `step`-th product.
  const kernels::PackedMatrix<float>& At(const DeepMemory& memory, Side owner, Side from,
                                         size_t step) {
    const size_t k = memory.LayerAt(from, step);
    auto& set = owner == Side::kA || memory.tied() ? layers : backward;
    return set[k][from].Get(memory.layers(owner)[k], from == Side::kB);
  }

  Matrix<float> Fields(const DeepMemory& memory, Side from, size_t step,
                       MatrixView<const float> inputs) {
    const size_t k = memory.LayerAt(from, step);
    const std::vector<float>& bias = memory.bias(from, k);
    if (step > 0 || !memory.SumsCuesInDouble(from)) {
      return WithBias(kernels::RowProduct(inputs, At(memory, from, from, step)), bias);
    }
    const auto& weights = first_in_double[from].Get(memory.layers(from)[k], from == Side::kB);
    return Matrix<float>::From(
        WithBias(kernels::RowProduct(Matrix<double>::From(inputs), weights), bias));
  }

  std::vector<PerSide<LazyPacked<float>>> layers, backward;
  PerSide<LazyPacked<double>> first_in_double;
  PerSide<LazyPacked<float, kernels::SignScreen>> last_screen;
  PerSide<LazyPacked<float, Gram>> last_gram;
};

DeepMemory::DeepMemory(std::vector<Layer> layers, std::string_view activation)
    : activation_(FindActivation(activation)), packed_(std::make_unique<Packed>(layers.size())) {
  if (layers.empty()) Reject("a deep memory needs at least one matrix");
  for (size_t k = 0; k < layers.size(); ++k) {
    Layer& layer = layers[k];
    RequireUsableLayer(layer, k);
    if (k > 0 && layers_.back().cols() != layer.weights.rows()) {
      Reject("matrix {} has {} columns, but matrix {} has {} rows. They must be equal", k - 1,
             layers_.back().cols(), k, layer.weights.rows());
    }
    layers_.push_back(std::move(layer.weights));
    if (!layer.backward.empty()) backward_.push_back(std::move(layer.backward));
    biases_.push_back(std::move(layer.bias));
  }
  if (!tied() && backward_.size() != layers_.size()) {
    Reject("there are {} forward matrices and {} backward ones. Give as many of each",
           layers_.size(), backward_.size());
  }
}

DeepMemory::DeepMemory(std::vector<Matrix<float>> layers, std::vector<Matrix<float>> backward)
    : DeepMemory(UnbiasedLayers(std::move(layers), std::move(backward)), "tanh") {}

DeepMemory::~DeepMemory() = default;

size_t DeepMemory::width(Side side) const {
  return side == Side::kA ? layers_.front().rows() : layers_.back().cols();
}

// In floats, the bound on a sum over d bits is up to 2.5 d^2 2^-24 times a weight. Up to this width
// that stays under 0.8, and a threshold can lie a whole weight from the sums on either side of it.
bool DeepMemory::SumsCuesInDouble(Side from) const {
  constexpr size_t kWidestFloatSum = 2304;
  return width(from) > kWidestFloatSum && !bias(from, LayerAt(from, 0)).empty();
}

std::vector<Matrix<float>> DeepMemory::Outputs(Side from, MatrixView<const float> cues,
                                               size_t steps,
                                               std::vector<Matrix<float>>* hidden_fields) const {
  std::vector<Matrix<float>> outputs;
  outputs.reserve(steps);
  for (size_t step = 0; step < steps; ++step) {
    Matrix<float> fields = packed_->Fields(*this, from, step, step == 0 ? cues : outputs.back());
    if (step + 1 < layers_.size()) {
      if (hidden_fields != nullptr) hidden_fields->push_back(fields);
      activation_.apply(fields.values());
    }
    outputs.push_back(std::move(fields));
  }
  return outputs;
}

Matrix<float> DeepMemory::PullBack(Side from, const std::vector<Matrix<float>>& hidden_fields,
                                   const std::vector<Matrix<float>>& outputs,
                                   Matrix<float> gradient) const {
  // The way back is a pass from the far side through the same weights, with slopes for values.
  for (size_t step = 1; step < layers_.size(); ++step) {
    const size_t k = layers_.size() - 1 - step;
    for (size_t row = 0; row < gradient.rows(); ++row) {
      activation_.pull_back(hidden_fields[k].Row(row), outputs[k].Row(row), gradient.Row(row));
    }
    gradient = kernels::RowProduct(gradient, packed_->At(*this, from, Opposite(from), step));
  }
  return gradient;
}

Matrix<double> DeepMemory::Field(Side from, MatrixView<const float> cues) const {
  return Matrix<double>::From(Outputs(from, cues, layers_.size()).back());
}

// Only the last layer is screened. An error before it would leave close calls that nothing short of
// the whole pass could decide.
Matrix<int8_t> DeepMemory::FieldSigns(Side from, MatrixView<const float> cues) const {
  const size_t last = layers_.size() - 1, k = LayerAt(from, last);
  if (last == 0) return Memory::FieldSigns(from, cues);
  const Matrix<float> hidden = std::move(Outputs(from, cues, last).back());
  Matrix<int8_t> signs(cues.rows(), width(Opposite(from)));
  const auto& screen = packed_->last_screen[from].Get(layers(from)[k], from == Side::kB);
  const std::vector<size_t> left_out = kernels::ScreenSigns(hidden, screen, bias(from, k), signs);
  if (left_out.empty()) return signs;

  const auto rows = Matrix<float>::FromRows(hidden, left_out);
  const Matrix<float> fields = packed_->Fields(*this, from, last, rows);
  for (size_t i = 0; i < rows.rows(); ++i) kernels::Signs(fields.Row(i), signs.Row(left_out[i]));
  return signs;
}

Matrix<float> DeepMemory::Gradient(Side from, MatrixView<const float> cues,
                                   const LossSlope& slope) const {
  std::vector<Matrix<float>> fields;
  std::vector<Matrix<float>> outputs = Outputs(from, cues, layers_.size(), &fields);
  slope(outputs.back());
  return PullBack(from, fields, outputs,
                  kernels::RowProduct(outputs.back(), packed_->At(*this, from, Opposite(from), 0)));
}

// With a last layer h V + c and targets t, the gradient at h is h (V V^T) - (t - c) V^T. So no call
// needs the far side, which is usually the wider by far.
Memory::CueGradient DeepMemory::ErrorGradient(Side from, Matrix<float> targets) const {
  const size_t last = layers_.size() - 1, k = LayerAt(from, last);
  const auto& back = packed_->At(*this, from, Opposite(from), 0);
  if (last == 0 || back.outputs() > back.inputs()) {
    return Memory::ErrorGradient(from, std::move(targets));
  }
  for (float& target : targets.values()) target = -target;
  const auto& gram = packed_->last_gram[from].Get(layers(from)[k], from == Side::kB);
  Matrix<float> constant = kernels::RowProduct(WithBias(std::move(targets), bias(from, k)), back);
  return [this, from, last, &gram, constant = std::move(constant)](MatrixView<const float> cues) {
    std::vector<Matrix<float>> fields;
    const std::vector<Matrix<float>> outputs = Outputs(from, cues, last, &fields);
    Matrix<float> gradient = kernels::RowProduct(outputs.back(), gram);
    std::ranges::transform(gradient.values(), constant.values(), gradient.data(), std::plus());
    return PullBack(from, fields, outputs, std::move(gradient));
  };
}

// E = -1/2 sum_k H_(k-1) W_k V_k^T, where H is the signal from A (H_0 = a) and V that from B
// (V_K = b).
std::optional<double> DeepMemory::Energy(std::span<const float> a, std::span<const float> b) const {
  const size_t depth = layers_.size();
  if (Tensors().size() > depth) return std::nullopt;
  const auto from_a = Outputs(Side::kA, {a.data(), 1, a.size()}, depth);
  const auto from_b = Outputs(Side::kB, {b.data(), 1, b.size()}, depth);
  double energy = 0;
  for (size_t k = 0; k < depth; ++k) {
    const std::span<const float> h = k == 0 ? a : from_a[k - 1].values();
    const std::span<const float> v = k + 1 == depth ? b : from_b[depth - 2 - k].values();
    for (size_t i = 0; i < h.size(); ++i) {
      for (size_t j = 0; j < v.size(); ++j) energy -= 0.5 * h[i] * layers_[k](i, j) * v[j];
    }
  }
  return energy;
}

std::vector<MemoryTensor> DeepMemory::Tensors() const {
  std::vector<MemoryTensor> tensors;
  for (const Side from : kSides) {
    const auto& set = from == Side::kA ? layers_ : backward_;
    for (size_t k = 0; k < set.size(); ++k) {
      tensors.push_back({MemoryTensor::Role::kWeights, from, k, set[k].View()});
    }
  }
  for (const Side from : kSides) {
    for (size_t k = 0; k < layers_.size(); ++k) {
      const std::vector<float>& row = bias(from, k);
      if (row.empty()) continue;
      tensors.push_back(
          {MemoryTensor::Role::kBias, from, k, MatrixView(row.data(), 1, row.size())});
    }
  }
  return tensors;
}

std::map<std::string, std::string> DeepMemory::Attributes() const {
  return {{"activation", std::string(activation_.name)}};
}

std::shared_ptr<const Memory> BuildDeepMemory(MemoryContents contents) {
  using Role = MemoryTensor::Role;
  std::vector<Layer> layers;
  for (size_t k = 0;; ++k) {
    Layer layer{Matrix<float>::From(contents.Take(Role::kWeights, Side::kA, k)),
                Matrix<float>::From(contents.Take(Role::kWeights, Side::kB, k))};
    if (layer.weights.empty()) break;
    for (const Side from : kSides) {
      const Matrix<double> row = contents.Take(Role::kBias, from, k);
      layer.bias[from].assign(row.values().begin(), row.values().end());
    }
    layers.push_back(std::move(layer));
  }
  contents.attributes.try_emplace("activation", "tanh");
  return std::make_shared<DeepMemory>(std::move(layers), contents.attributes.at("activation"));
}

}  // namespace robam
