// A memory's pass as one matrix after another, for work that goes layer by layer.
#pragma once

#include <memory>
#include <vector>

#include "robam/matrix_memory.h"

namespace robam {

// Whether it is two matrices with step units between them, as method detector makes.
bool IsStepNetwork(const Memory& memory);

// The layers in the order that a cue from `from` meets them. Each is used from that side too, and
// has its bias, negated, as its threshold.
std::vector<std::shared_ptr<const MatrixMemory>> MatrixLayers(const Memory& memory, Side from);

// The weights that feed one unit of a pass from `from`, in a matrix with its rows on the A side.
template <typename T>
MatrixView<T> WeightsInto(MatrixView<T> weights, Side from, size_t unit) {
  return from == Side::kA ? weights.Columns(unit, 1)
                          : MatrixView(&weights(unit, 0), weights.cols(), 1);
}

}  // namespace robam
