#include <algorithm>
#include <cmath>
#include <variant>

#include "attack/chips/cells.h"
#include "core/reject.h"
#include "memory/matrix/fault_map.h"

namespace robam {
namespace {

// Zero unless training chose levels.
int64_t RecordedFullScale(const Model& model) {
  for (const auto& [name, fact] : model.provenance().summary.facts) {
    if (name == "full_scale" && std::holds_alternative<int64_t>(fact))
      return std::get<int64_t>(fact);
  }
  return 0;
}

}  // namespace

void RequireWeights(const Model& model, std::string_view option) {
  if (model.memory().traits().has_weights) return;
  Reject(
      "{} acts on weights, but a model made by method {} looks its pairs up and has none. Train "
      "one with method max-margin or detector",
      option, model.provenance().method);
}

double FullScaleOf(const Model& model, const Matrix<double>& weights) {
  double full_scale = RecordedFullScale(model);
  for (const double weight : weights.values()) full_scale = std::max(full_scale, std::abs(weight));
  return full_scale;
}

OptionSpec FaultsOption() {
  return {"faults", OptionType::kTable,
          "a measured chip: a table the size of the weights, holding NaN or nothing for a healthy "
          "cell and the stuck value (-1..1 of full scale) otherwise"};
}

Faults::Faults(const Model& model, const Matrix<double>& map) {
  RequireWeights(model, "faults");
  const Memory& memory = model.memory();
  const auto tensors = TensorsUsed(memory, MemoryTensor::Role::kWeights, Side::kA);
  if (!IsTied(memory) || tensors.size() > 2) {
    Reject(
        "faults is a map of one array of cells, but this model has {}. Methods max-margin and "
        "detector make models that fit one",
        IsTied(memory) ? "several hidden layers" : "other weights for each direction");
  }
  const bool hidden = tensors.size() == 2;
  const size_t rows = tensors.back().shape()[0];
  const size_t a_cols = hidden ? memory.width(Side::kA) : 0;
  const Matrix<double> stuck = CheckFaultMap(map, rows, a_cols + memory.width(Side::kB),
                                             FullScaleOf(model, tensors.back().Copy()));
  for (const MemoryTensor& tensor : tensors) {
    const Matrix<double> weights = tensor.Copy();
    const double full_scale = FullScaleOf(model, weights);
    const bool has_levels =
        RecordedFullScale(model) > 0 ||
        std::ranges::all_of(weights.values(), [](double w) { return w == std::trunc(w); });
    for (size_t j = 0; j < weights.rows(); ++j) {
      for (size_t k = 0; k < weights.cols(); ++k) {
        const double share = hidden && tensor.layer == 0 ? stuck(k, j) : stuck(j, a_cols + k);
        if (std::isnan(share)) continue;
        cells_.push_back({tensor.layer, j * weights.cols() + k,
                          has_levels ? StuckLevel(share, full_scale) : share * full_scale});
      }
    }
  }
}

void Faults::Apply(size_t layer, Matrix<double>& weights) const {
  for (const Cell& cell : cells_) {
    if (cell.layer != layer) continue;
    if (cell.index >= weights.size()) Reject("these faults were measured for a larger model");
    weights.data()[cell.index] = cell.weight;
  }
}

Model Faults::AppliedTo(const Model& model) const {
  if (cells_.empty()) return model;
  const auto apply = [&](const MemoryTensor& tensor, Matrix<double>& values) {
    if (tensor.role == MemoryTensor::Role::kWeights) Apply(tensor.layer, values);
  };
  return model.WithMemory(Rebuild(model.memory(), apply));
}

}  // namespace robam
