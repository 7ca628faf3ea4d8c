#include "exchange/export/verilog/core_model.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/reject.h"
#include "memory/matrix/matrix_layers.h"
#include "robam/limits.h"
#include "robam/support/text.h"

namespace robam {
namespace {

// With a sum of up to 2^24 of them, less a threshold and counted in halves, a field fits 64 bits.
constexpr int kMostCoreWeightBits = 36;

int SignedWidth(double least, double most) {
  return std::ilogb(std::max({most, -least - 1, 1.0})) + 2;
}

[[noreturn]] void RefuseForTheCore(const Model& model, std::string_view fault) {
  Reject(
      "the Verilog core runs a matrix of whole weights, or a detector, but this model, made by "
      "method {}, {}. Train one with method max-margin or detector, with any stuck cells on "
      "whole levels",
      model.provenance().method, fault);
}

// Sums are whole, so a threshold between two whole numbers acts as their midpoint does, and one
// that no sum can reach as the nearest such.
std::shared_ptr<const MatrixMemory> WithCoreThresholds(const MatrixMemory& layer, Side from) {
  MatrixMemory::Parts exact{.weights = layer.parts().weights};
  std::vector<double>& values = exact.thresholds[Opposite(from)];
  values = ThresholdsOn(layer, Opposite(from));
  for (size_t unit = 0; unit < values.size(); ++unit) {
    const double reach = layer.fan_in(from).total[unit];
    values[unit] =
        std::clamp((std::floor(values[unit]) + std::ceil(values[unit])) / 2, -reach - 1, reach + 1);
  }
  return std::make_shared<MatrixMemory>(std::move(exact));
}

// Fills the core's hidden layer with units that never come on: their weights are zero or, if a
// single bit cannot hold that, their thresholds are out of reach.
std::shared_ptr<const MatrixMemory> WithSpareUnits(const MatrixMemory& layer, Side from,
                                                   const CoreShape& core) {
  const auto by_unit = [&](const Matrix<double>& weights) {
    return from == Side::kA ? weights.Transposed() : weights;
  };
  const bool signs_only = core.weight_bits == 1;
  if (signs_only && !core.thresholds)
    Reject("the core has no thresholds to keep its spare hidden units off");
  Matrix<double> weights(core.hidden_units, layer.width(from), signs_only ? -1 : 0);
  std::ranges::copy(by_unit(layer.parts().weights).values(), weights.data());
  MatrixMemory::Parts parts{.weights = by_unit(weights)};
  std::vector<double>& thresholds = parts.thresholds[Opposite(from)];
  thresholds = ThresholdsOn(layer, Opposite(from));
  thresholds.resize(core.hidden_units, signs_only ? layer.width(from) : 0);
  return std::make_shared<MatrixMemory>(std::move(parts));
}

std::string CoreShapeText(const CoreShape& shape) {
  return fmt::format("{}x{} bits, {}, {}-bit weights and {} thresholds", shape.a_bits, shape.b_bits,
                     shape.hidden_units > 0 ? Counted(shape.hidden_units, "hidden unit")
                     : shape.tied           ? "one matrix"
                                            : "two matrices",
                     shape.weight_bits,
                     shape.halves       ? "fractional"
                     : shape.thresholds ? "whole"
                                        : "no");
}

}  // namespace

int CoreShape::field_bits() const {
  const double reach = std::ldexp(std::max({a_bits, b_bits, hidden_units}), weight_bits - 1);
  return SignedWidth(0, scale() * (thresholds ? 2 * reach + 1 : reach));
}

size_t CoreShape::ClocksOfAPass(Side from) const {
  const auto blocks = [&](size_t bits) { return (bits + lanes - 1) / lanes; };
  const size_t pipeline = 9 + std::bit_width(lanes - 1);
  if (hidden_units > 0) return hidden_units * (blocks(a_bits) + blocks(b_bits)) + 2 * pipeline;
  return (a_bits + (thresholds && from == Side::kA ? lanes : 0)) * blocks(b_bits) + pipeline;
}

CoreModel::CoreModel(const Model& model) {
  const Memory& memory = model.memory();
  const bool network = IsStepNetwork(memory) && IsTied(memory);
  if (!network && !memory.traits().linear) RefuseForTheCore(model, "is neither");
  shape = {
      .a_bits = memory.width(Side::kA), .b_bits = memory.width(Side::kB), .tied = IsTied(memory)};
  for (const Side from : kSides) {
    const auto layers = MatrixLayers(memory, from);
    for (const auto& layer : layers) {
      if (!layer->whole_weights()) RefuseForTheCore(model, "has weights that are not whole");
      // Beyond this a network's own sums are rounded, and the core's are not.
      if (network && layer->largest_field(from) > 0x1p24)
        RefuseForTheCore(model, "has too large weights");
    }
    if (network && std::ranges::any_of(ThresholdsOn(*layers[1], Opposite(from)),
                                       [](double threshold) { return threshold != 0; })) {
      RefuseForTheCore(model, "has biases on its outputs");
    }
    first_layer[from] = WithCoreThresholds(*layers.front(), from);
  }
  for (const double threshold : Thresholds()) {
    shape.thresholds = shape.thresholds || threshold != 0;
    shape.halves = shape.halves || threshold != std::trunc(threshold);
  }
  if (network) shape.hidden_units = first_layer.a->width(Side::kB);
  for (const Matrix<double>& part : Parts()) {
    const auto [least, most] = std::ranges::minmax(part.values());
    if (least < -1 || most > 1 || std::ranges::count(part.values(), 0) > 0) {
      shape.weight_bits = std::max(shape.weight_bits, SignedWidth(least, most));
    }
  }
  if (shape.weight_bits > kMostCoreWeightBits) RefuseForTheCore(model, "has too large weights");
}

void CoreModel::FitInto(const CoreShape& built) {
  const bool same_kind = built.a_bits == shape.a_bits && built.b_bits == shape.b_bits &&
                         built.tied == shape.tied &&
                         (built.hidden_units > 0) == (shape.hidden_units > 0);
  const bool has_room = built.hidden_units >= shape.hidden_units &&
                        built.weight_bits >= shape.weight_bits && built.halves >= shape.halves &&
                        built.thresholds >= shape.thresholds;
  if (!same_kind || !has_room) {
    Reject("this model has {}, and so does not fit the core, which has {}", CoreShapeText(shape),
           CoreShapeText(built));
  }
  if (built.lanes < 1 || built.lanes > kMostCoreLanes || built.weight_bits > kMostCoreWeightBits ||
      built.hidden_units > kMaxPairs) {
    Reject("the core's manifest gives sizes that no export writes");
  }
  if (built.hidden_units > shape.hidden_units) {
    RequireMemory(4.0 * sizeof(double) * built.cells(), "the core's weights");
    for (const Side from : kSides) {
      first_layer[from] = WithSpareUnits(*first_layer[from], from, built);
    }
  }
  shape = built;
}

std::vector<Matrix<double>> CoreModel::Parts() const {
  const Matrix<double>&from_a = first_layer.a->parts().weights,
        &from_b = first_layer.b->parts().weights;
  if (shape.hidden_units > 0) return {from_b, from_a.Transposed()};
  return shape.tied ? std::vector{from_a} : std::vector{from_a, from_b};
}

std::vector<double> CoreModel::Thresholds() const {
  std::vector<double> all = ThresholdsOn(*first_layer.a, Side::kB);
  std::ranges::copy(ThresholdsOn(*first_layer.b, Side::kA), std::back_inserter(all));
  return all;
}

}  // namespace robam
