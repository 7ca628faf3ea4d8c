#include "train/deep/guard.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/reject.h"
#include "memory/deep/activations/activation.h"
#include "memory/deep/detectors.h"
#include "robam/limits.h"

namespace robam {
namespace {

using Role = MemoryTensor::Role;

constexpr const char* kGuardFact = "stored_without_guard";
// Rounding leaves a detector at least a fifth of its margin, which this gain takes far into tanh's
// flat part.
constexpr double kSaturatingGain = 32;

// The sizes that the far side's fields stay within, for any cue within -1..+1.
double LargestField(const Memory& network, Side from, const Activation& activation) {
  std::vector<MemoryTensor> layers = TensorsUsed(network, Role::kWeights, from);
  if (from == Side::kB) std::ranges::reverse(layers);
  std::vector<double> inputs(network.width(from), 1), fields;
  for (const MemoryTensor& layer : layers) {
    const Matrix<double> weights = from == Side::kA ? layer.Copy() : layer.Copy().Transposed();
    fields.assign(weights.cols(), 0);
    for (const MemoryTensor& bias : TensorsUsed(network, Role::kBias, from)) {
      if (bias.layer != layer.layer) continue;
      std::ranges::transform(bias.Copy().values(), fields.begin(),
                             [](double value) { return std::abs(value); });
    }
    for (size_t input = 0; input < weights.rows(); ++input) {
      for (size_t unit = 0; unit < weights.cols(); ++unit) {
        fields[unit] += inputs[input] * std::abs(weights(input, unit));
      }
    }
    inputs.clear();
    for (const double field : fields) inputs.push_back(activation.value(field));
  }
  return std::ranges::max(fields);
}

// The guard as a network of its own, as deep as the one that it joins.
std::vector<Layer> GuardLayers(const Memory& network, size_t depth, const Pairs& pairs) {
  const Activation& activation = FindActivation(network.Attributes().at("activation"));
  const double off = activation.value(-1e3);  // -1 or 0. A unit that is on gives 1 or more.
  std::vector<Layer> layers = DetectorLayers(pairs, {});
  for (const Side side : kSides) {
    // One gain serves a side's weights both ways. It is a power of two, so its products are exact,
    // and a detector that comes on adds twice what the network can.
    const double needed = 2 * LargestField(network, Opposite(side), activation) / (1 - off);
    const double gain = std::exp2(std::ceil(std::log2(std::max(needed, kSaturatingGain))));
    if (!(gain * (pairs.width(side) + pairs.size()) < 1e18)) {
      Reject("the network's fields can reach {:.3g}, which no guard can outvote. Scale it down",
             needed);
    }
    Layer& end = layers[side == Side::kA ? 0 : 1];
    for (float& weight : end.weights.values()) weight *= gain;
    for (float& bias : end.bias[side]) bias *= gain;
    // Cancels the sum of all the detectors when they are off.
    std::vector<float>& cancelling = end.bias[Opposite(side)];
    cancelling.resize(pairs.width(side));
    for (size_t pair = 0; pair < pairs.size(); ++pair) {
      const auto bits = pairs.bits(side).Row(pair);
      for (size_t bit = 0; bit < bits.size(); ++bit) cancelling[bit] -= off * gain * bits[bit];
    }
  }
  if (depth == 2) return layers;
  // Between hidden layers each unit passes its state on. One that is off at 0 is held below its
  // bend, and one that can grow is not amplified.
  const float relay_gain = activation.value(2) > 1 ? 1 : kSaturatingGain;
  const std::vector<float> held(pairs.size(), off == 0 ? -relay_gain / 16 : 0);
  Layer relay{Matrix<float>(pairs.size(), pairs.size()), {}, {held, held}};
  for (size_t pair = 0; pair < pairs.size(); ++pair) relay.weights(pair, pair) = relay_gain;
  layers.insert(layers.begin() + 1, depth - 2, relay);
  return layers;
}

// Adds `part` into the last rows and columns of `whole`, after growing that to the given size.
void AddAtFarCorner(MatrixView<const float> part, size_t rows, size_t cols, Matrix<double>& whole) {
  Matrix<double> grown(rows, cols);
  for (size_t row = 0; row < whole.rows(); ++row) {
    std::ranges::copy(whole.Row(row), grown.Row(row).begin());
  }
  for (size_t row = 0; row < part.rows(); ++row) {
    const auto to = grown.Row(rows - part.rows() + row).last(part.cols());
    std::ranges::transform(to, part.Row(row), to.begin(), std::plus());
  }
  whole = std::move(grown);
}

// The units in each layer from A to B, with `more` in each hidden one.
std::vector<int64_t> GuardedWidths(const Memory& network, int64_t more) {
  std::vector<int64_t> widths;
  for (const MemoryTensor& weights : TensorsUsed(network, Role::kWeights, Side::kA)) {
    widths.push_back(weights.shape().front() + (widths.empty() ? 0 : more));
  }
  widths.push_back(network.width(Side::kB));
  return widths;
}

// The two networks side by side: they share their ends, and no hidden unit.
std::shared_ptr<const Memory> Guarded(const Memory& network, const Pairs& pairs) {
  const std::vector<int64_t> widths = GuardedWidths(network, pairs.size());
  const size_t depth = widths.size() - 1;
  double weights = 0;
  for (size_t k = 0; k < depth; ++k) weights += 1.0 * widths[k] * widths[k + 1];
  RequireMemory(4 * sizeof(double) * weights, "the guard");

  const std::vector<Layer> guard = GuardLayers(network, depth, pairs);
  MemoryContents contents{.attributes = network.Attributes()};
  for (const MemoryTensor& tensor : network.Tensors()) {
    contents.arrays[tensor.name()] = tensor.Copy();
  }
  const auto array = [&](Role role, Side from, size_t k) -> Matrix<double>& {
    return contents.arrays[MemoryTensor{role, from, k}.name()];
  };
  for (size_t k = 0; k < depth; ++k) {
    for (const Side from : kSides) {
      if (from == Side::kA || !IsTied(network)) {
        AddAtFarCorner(guard[k].weights, widths[k], widths[k + 1], array(Role::kWeights, from, k));
      }
      const std::vector<float>& bias = guard[k].bias[from];
      AddAtFarCorner({bias.data(), 1, bias.size()}, 1, widths[from == Side::kA ? k + 1 : k],
                     array(Role::kBias, from, k));
    }
  }
  return BuildDeepMemory(std::move(contents));
}

}  // namespace

OptionSpec GuardOption() {
  return {"guard", OptionType::kFlag,
          "add a detector for each pair, which is lookup written as weights and proves as many "
          "flips"};
}

void RequireGuardable(size_t matrices) {
  if (matrices < 2) {
    Reject(
        "the guard needs a hidden layer, but this memory is one matrix. Give it more layers, or no "
        "guard");
  }
}

Trained WithGuard(Trained trained, const Pairs& pairs) {
  const Memory& network = *trained.memory;
  const int64_t alone = std::ranges::count(StoredPairs(network, pairs), true);
  Summary& summary = trained.summary;
  for (auto& [name, value] : summary.facts) {
    if (name == "widths") value = GuardedWidths(network, pairs.size());
  }
  summary.facts.emplace_back(kGuardFact, alone);
  summary.notes.push_back(fmt::format(
      "The guarantee comes from the guard, which is lookup written as weights, and not from "
      "training. The other units alone store {} of {} pairs.",
      alone, pairs.size()));
  trained.memory = Guarded(network, pairs);
  return trained;
}

bool HasGuard(const Model& model) {
  return std::ranges::any_of(model.provenance().summary.facts,
                             [](const auto& fact) { return fact.first == kGuardFact; });
}

Model WithoutGuard(const Model& model) {
  const Memory& memory = model.memory();
  if (TensorsUsed(memory, Role::kBias, Side::kA).empty()) return model;
  const size_t count = model.pairs().size();
  const std::vector<int64_t> widths = GuardedWidths(memory, -static_cast<int64_t>(count));
  if (widths.size() < 3 || std::ranges::min(widths) < 1) return model;
  const auto network = Rebuild(memory, [&](const MemoryTensor& tensor, Matrix<double>& values) {
    const size_t k = tensor.layer;
    values = tensor.role == Role::kBias
                 ? Matrix<double>()
                 : Matrix<double>::From(values.Rows(0, widths[k]).Columns(0, widths[k + 1]));
  });
  // What was taken away was a guard if a new one gives it back.
  const auto again = Guarded(*network, model.pairs());
  const bool guarded = std::ranges::equal(again->Tensors(), memory.Tensors(), {},
                                          &MemoryTensor::Copy, &MemoryTensor::Copy);
  return guarded ? Model(model.pairs(), network, model.provenance()) : model;
}

}  // namespace robam
