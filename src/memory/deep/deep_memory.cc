#include "robam/deep_memory.h"

#include <algorithm>
#include <cmath>

#include "core/reject.h"
#include "kernels/tanh.h"
#include "memory/lazy_packed.h"

namespace robam {

namespace {

void RequireUsableWeights(const std::vector<Matrix<float>>& layers, std::string_view name) {
  for (size_t k = 0; k < layers.size(); ++k) {
    if (layers[k].empty()) Reject("{} {} is empty", name, k);
    // Larger weights could overflow a float.
    if (!std::ranges::all_of(layers[k].values(), [](float w) { return std::abs(w) < 1e18; })) {
      Reject("the weights of {} {} must be finite and below 1e18 in size", name, k);
    }
  }
}

}  // namespace

struct DeepMemory::Packed {
  explicit Packed(size_t count) : layers(count), backward(count) {}

  // Of the matrices used from side `owner`, the one that a signal from side `from` meets at its
  // `step`-th product.
  const kernels::PackedMatrix<float>& At(const DeepMemory& memory, Side owner, Side from,
                                         size_t step) {
    const size_t k = from == Side::kA ? step : layers.size() - 1 - step;
    auto& set = owner == Side::kA || memory.tied() ? layers : backward;
    return set[k][from].Get(memory.layers(owner)[k], from == Side::kB);
  }

  std::vector<PerSide<LazyPacked<float>>> layers, backward;
};

DeepMemory::DeepMemory(std::vector<Matrix<float>> layers, std::vector<Matrix<float>> backward)
    : layers_(std::move(layers)),
      backward_(std::move(backward)),
      packed_(std::make_unique<Packed>(layers_.size())) {
  if (layers_.empty()) Reject("a deep memory needs at least one matrix");
  RequireUsableWeights(layers_, "matrix");
  RequireUsableWeights(backward_, "backward matrix");
  for (size_t k = 1; k < layers_.size(); ++k) {
    if (layers_[k - 1].cols() != layers_[k].rows()) {
      Reject("matrix {} has {} columns, but matrix {} has {} rows. They must be equal", k - 1,
             layers_[k - 1].cols(), k, layers_[k].rows());
    }
  }
  if (!tied() && backward_.size() != layers_.size()) {
    Reject("there are {} forward matrices and {} backward ones. Give as many of each",
           layers_.size(), backward_.size());
  }
  for (size_t k = 0; k < backward_.size(); ++k) {
    if (backward_[k].rows() != layers_[k].rows() || backward_[k].cols() != layers_[k].cols()) {
      Reject("backward matrix {} is {}x{}, but must be {}x{} like the forward one", k,
             backward_[k].rows(), backward_[k].cols(), layers_[k].rows(), layers_[k].cols());
    }
  }
}

DeepMemory::~DeepMemory() = default;

size_t DeepMemory::width(Side side) const {
  return side == Side::kA ? layers_.front().rows() : layers_.back().cols();
}

std::vector<Matrix<float>> DeepMemory::Activations(Side from, MatrixView<const float> cues) const {
  std::vector<Matrix<float>> outputs;
  outputs.reserve(layers_.size());
  for (size_t step = 0; step < layers_.size(); ++step) {
    outputs.push_back(kernels::RowProduct(step == 0 ? cues : outputs.back(),
                                          packed_->At(*this, from, from, step)));
    if (step + 1 < layers_.size()) kernels::Tanh(outputs.back().values());
  }
  return outputs;
}

Matrix<double> DeepMemory::Field(Side from, MatrixView<const float> cues) const {
  return Matrix<double>::From(Activations(from, cues).back());
}

Matrix<float> DeepMemory::Gradient(Side from, MatrixView<const float> cues,
                                   const LossSlope& slope) const {
  std::vector<Matrix<float>> outputs = Activations(from, cues);
  Matrix<float> gradient = std::move(outputs.back());
  slope(gradient);
  // The way back is a pass from the far side through the same weights, with tanh' for tanh.
  for (size_t step = 0; step < layers_.size(); ++step) {
    gradient = kernels::RowProduct(gradient, packed_->At(*this, from, Opposite(from), step));
    if (step + 1 == layers_.size()) break;
    const auto hidden = outputs[layers_.size() - 2 - step].values();
    for (size_t i = 0; i < hidden.size(); ++i) gradient.values()[i] *= 1 - hidden[i] * hidden[i];
  }
  return gradient;
}

// E = -1/2 sum_k H_(k-1) W_k V_k^T, where H is the signal from A (H_0 = a) and V that from B
// (V_K = b).
std::optional<double> DeepMemory::Energy(std::span<const float> a, std::span<const float> b) const {
  if (!tied()) return std::nullopt;
  const size_t depth = layers_.size();
  const auto from_a = Activations(Side::kA, {a.data(), 1, a.size()});
  const auto from_b = Activations(Side::kB, {b.data(), 1, b.size()});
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
  return tensors;
}

std::shared_ptr<const Memory> BuildDeepMemory(MemoryContents contents) {
  PerSide<std::vector<Matrix<float>>> sets;
  for (const Side from : kSides) {
    for (size_t k = 0;; ++k) {
      const Matrix<double> weights = contents.Take(MemoryTensor::Role::kWeights, from, k);
      if (weights.empty()) break;
      sets[from].push_back(Matrix<float>::From(weights));
    }
  }
  return std::make_shared<DeepMemory>(std::move(sets.a), std::move(sets.b));
}

}  // namespace robam
