#include "memory/deep/detectors.h"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "memory/deep/activations/activation.h"
#include "memory/flip_sets.h"
#include "robam/limits.h"
#include "space/rivals.h"

namespace robam {
namespace {

bool WeightsAreThePairs(const DeepMemory& memory, const Pairs& pairs, Side from) {
  const std::vector<Matrix<float>>& layers = memory.layers(from);
  return layers.size() == 2 && layers[0].cols() == pairs.size() &&
         std::ranges::equal(layers[1].values(), pairs.bits(Side::kB).values()) &&
         std::ranges::equal(layers[0].values(), pairs.bits(Side::kA).Transposed().values());
}

// The most that rounding moves a detector's field, for cues within -1..+1. The products are exact,
// the i-th partial sum is at most i in size, and adding the bias cannot change a sign.
double DetectorRounding(const DeepMemory& memory, Side from) {
  const double bits = memory.width(from);
  const double roundoff = memory.SumsCuesInDouble(from) ? 0x1p-53 : 0x1p-24;
  // The second term leaves room for the rounding of the proof itself.
  return 1.01 * roundoff * bits * (bits + 1) / 2 + 1e-6;
}

// How far the fields can move from those of a pair's pattern before its unit goes off, or a rival's
// comes on. A unit at no distance is that of the same pair, given twice.
double DetectorMargin(std::span<const float> bias, double bits, size_t pair,
                      std::span<const int32_t> distances) {
  double margin = bits + bias[pair];
  for (size_t other = 0; other < bias.size(); ++other) {
    const double field = bits - 2.0 * distances[other] + bias[other];
    if (distances[other] > 0) margin = std::min(margin, -field);
  }
  return margin;
}

}  // namespace

std::vector<Layer> DetectorLayers(const Pairs& pairs, const Progress& progress) {
  // The weights, and a packed copy for each direction.
  const double weights = 1.0 * pairs.size() * (pairs.width(Side::kA) + pairs.width(Side::kB));
  RequireMemory(3 * sizeof(float) * weights, "a detector for each pair");
  std::vector<Layer> layers(2);
  layers[0].weights = Matrix<float>::From(pairs.bits(Side::kA).Transposed());
  layers[1].weights = Matrix<float>::From(pairs.bits(Side::kB));
  for (const Side side : kSides) {
    const int bits = pairs.width(side);
    std::vector<float>& bias = layers[side == Side::kA ? 0 : 1].bias[side];
    for (const std::optional<Rival>& rival : NearestRivals(pairs, side, progress)) {
      bias.push_back(2 * FlipsBeforeTie(rival, bits) + 1 - bits);
    }
  }
  return layers;
}

std::optional<Guarantee> ProveDetectors(const DeepMemory& memory, const Pairs& pairs,
                                        const std::vector<bool>& stored, Side from,
                                        const Progress& progress) {
  if (memory.activation().name != "step" || !WeightsAreThePairs(memory, pairs, from)) return {};
  const std::vector<float>& bias = memory.bias(from, memory.LayerAt(from, 0));
  if (bias.empty() || !memory.bias(from, memory.LayerAt(from, 1)).empty()) return {};

  const double bits = pairs.width(from), rounding = DetectorRounding(memory, from);
  Guarantee guarantee{std::vector<int>(pairs.size()), std::vector<double>(pairs.size())};
  std::atomic<bool> exact = true;
  VisitDistances(
      pairs, from, stored, progress, [&](size_t first, const Matrix<int32_t>& distances) {
        std::vector<FlipSet> witnesses;
        for (size_t row = 0, pair = first; row < distances.rows(); ++row, ++pair) {
          const double margin = DetectorMargin(bias, bits, pair, distances.Row(row));
          const int flips = std::clamp(std::ceil((margin - rounding) / 2) - 1, 0.0, bits);
          guarantee.flips[pair] = flips;
          // Cues within eps reach 1 + eps in size, and their rounding grows alike.
          const double eps = std::clamp(margin / bits, 0.0, 2.0);
          guarantee.eps[pair] = std::max(0.0, eps - rounding * (1 + eps) / bits);
          if (flips == bits || !exact) continue;
          witnesses.push_back({pair, memory.BreakingFlips(pairs, from, pair)});
          if (std::ssize(witnesses.back().bits) != flips + 1) exact = false;
        }
        if (exact && !AllBreak(memory, pairs, from, witnesses)) exact = false;
      });
  guarantee.exact = exact;
  return guarantee;
}

}  // namespace robam
