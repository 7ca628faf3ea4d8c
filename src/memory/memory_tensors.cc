#include <algorithm>

#include "core/reject.h"
#include "robam/memory.h"

namespace robam {

std::string MemoryTensor::name() const {
  const bool from_a = from == Side::kA;
  if (role == Role::kThreshold) return from_a ? "threshold_b" : "threshold_a";
  if (role == Role::kBias) return fmt::format("{}.{}", from_a ? "bias" : "backward_bias", layer);
  return fmt::format("{}.{}", from_a ? "weights" : "backward", layer);
}

Shape MemoryTensor::shape() const {
  Shape axes = std::visit([](auto view) { return Shape{view.rows(), view.cols()}; }, values);
  if (role != Role::kWeights) axes.erase(axes.begin());
  return axes;
}

Matrix<double> MemoryTensor::Copy() const {
  return std::visit([](auto view) { return Matrix<double>::From(view); }, values);
}

Matrix<double> MemoryContents::Take(MemoryTensor::Role role, Side from, size_t layer) {
  auto entry = arrays.extract(MemoryTensor{role, from, layer}.name());
  return entry ? std::move(entry.mapped()) : Matrix<double>();
}

bool IsTied(const Memory& memory) {
  return std::ranges::none_of(memory.Tensors(), [](const MemoryTensor& tensor) {
    return tensor.role == MemoryTensor::Role::kWeights && tensor.from == Side::kB;
  });
}

std::vector<MemoryTensor> TensorsUsed(const Memory& memory, MemoryTensor::Role role, Side from) {
  const Side owner = role == MemoryTensor::Role::kWeights && IsTied(memory) ? Side::kA : from;
  std::vector<MemoryTensor> tensors = memory.Tensors();
  std::erase_if(tensors, [&](const MemoryTensor& t) { return t.role != role || t.from != owner; });
  return tensors;
}

std::vector<double> ThresholdsOn(const Memory& memory, Side side) {
  std::vector<double> thresholds(memory.width(side));
  for (const auto& tensor : TensorsUsed(memory, MemoryTensor::Role::kThreshold, Opposite(side))) {
    std::ranges::copy(tensor.Copy().values(), thresholds.begin());
  }
  return thresholds;
}

std::shared_ptr<const Memory> Rebuild(
    const Memory& memory, const std::function<void(const MemoryTensor&, Matrix<double>&)>& change) {
  MemoryContents contents{.attributes = memory.Attributes()};
  if (const Pairs* pairs = memory.kept_pairs()) contents.pairs = *pairs;
  for (const MemoryTensor& tensor : memory.Tensors()) {
    change(tensor, contents.arrays[tensor.name()] = tensor.Copy());
  }
  return memory.traits().build(std::move(contents));
}

}  // namespace robam
