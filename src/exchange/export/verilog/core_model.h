// A model in the core's terms, which robam.v explains.
#pragma once

#include <memory>
#include <nlohmann/json.hpp>
#include <vector>

#include "robam/matrix_memory.h"
#include "robam/model.h"

namespace robam {

inline constexpr int kMostCoreLanes = 512;

// What is fixed once a core is built. It runs any model that is written out in this shape.
struct CoreShape {
  size_t a_bits = 0, b_bits = 0, hidden_units = 0, lanes = 1;
  int weight_bits = 1;
  bool tied = true, thresholds = false, halves = false;

  size_t rows() const { return hidden_units > 0 ? hidden_units : a_bits; }
  size_t cells() const {
    return rows() * (b_bits + (hidden_units > 0 ? a_bits : tied ? 0 : b_bits));
  }
  double scale() const { return halves ? 2 : 1; }
  // For any weights of `weight_bits`, so that another model cannot overflow it. At most 64.
  int field_bits() const;
  size_t ClocksOfAPass(Side from) const;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CoreShape, a_bits, b_bits, hidden_units, lanes, weight_bits,
                                   tied, thresholds, halves)

struct CoreModel {
  // In the least shape that holds it. Throws InputError for a model that the core cannot run.
  explicit CoreModel(const Model& model);

  // Takes the shape of a core that is already built. Throws InputError if the model does not fit.
  void FitInto(const CoreShape& built);

  // The weights that the memory's rows hold, side by side.
  std::vector<Matrix<double>> Parts() const;
  // Those that a cue from A meets, and then those from B.
  std::vector<double> Thresholds() const;

  CoreShape shape;
  PerSide<std::shared_ptr<const MatrixMemory>> first_layer;  // The one that a side's cue meets.
};

}  // namespace robam
