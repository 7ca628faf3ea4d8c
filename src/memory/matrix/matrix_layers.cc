#include "memory/matrix/matrix_layers.h"

#include <algorithm>

namespace robam {

bool IsStepNetwork(const Memory& memory) {
  return TensorsUsed(memory, MemoryTensor::Role::kWeights, Side::kA).size() == 2 &&
         memory.Attributes()["activation"] == "step";
}

std::vector<std::shared_ptr<const MatrixMemory>> MatrixLayers(const Memory& memory, Side from) {
  using Role = MemoryTensor::Role;
  std::vector<std::shared_ptr<const MatrixMemory>> layers;
  for (const MemoryTensor& weights : TensorsUsed(memory, Role::kWeights, from)) {
    MatrixMemory::Parts parts{.weights = weights.Copy()};
    for (const MemoryTensor& row : memory.Tensors()) {
      if (row.role == Role::kWeights || row.from != from || row.layer != weights.layer) continue;
      const Matrix<double> values = row.Copy();
      for (const double value : values.values()) {
        parts.thresholds[Opposite(from)].push_back(row.role == Role::kBias ? -value : value);
      }
    }
    layers.push_back(std::make_shared<MatrixMemory>(std::move(parts)));
  }
  if (from == Side::kB) std::ranges::reverse(layers);
  return layers;
}

}  // namespace robam
