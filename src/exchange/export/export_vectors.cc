#include "exchange/export/export_vectors.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "robam/media/export.h"

namespace robam {
namespace {

// Flips the bits of `cue` that vote hardest for the bit across whose margin is least. `into` has
// the weights into each bit across as a row.
void FlipAgainstWeakestBit(const Memory& memory, Side from, const Matrix<double>& into,
                           std::span<const int8_t> partner, size_t flips, std::span<float> cue) {
  Matrix<double> margins = memory.Field(from, {cue.data(), 1, cue.size()});
  for (size_t k = 0; k < partner.size(); ++k) margins(0, k) *= partner[k];
  const size_t weakest = std::ranges::min_element(margins.Row(0)) - margins.Row(0).begin();

  std::vector<double> votes(into.Row(weakest).begin(), into.Row(weakest).end());
  for (size_t j = 0; j < cue.size(); ++j) votes[j] *= cue[j] * static_cast<float>(partner[weakest]);
  std::vector<size_t> order(cue.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](size_t j) { return votes[j]; });
  for (size_t n = 0; n < flips; ++n) cue[order[n]] *= -1;
}

// The bits across whose fields can be largest, before the threshold and after it.
std::set<size_t> BitsOfLargestField(const Matrix<double>& into,
                                    std::span<const double> thresholds) {
  std::vector<double> reach(into.rows());
  for (size_t bit = 0; bit < reach.size(); ++bit) {
    for (const double weight : into.Row(bit)) reach[bit] += std::abs(weight);
  }
  const size_t before = std::ranges::max_element(reach) - reach.begin();
  for (size_t bit = 0; bit < thresholds.size(); ++bit) reach[bit] += std::abs(thresholds[bit]);
  const size_t after = std::ranges::max_element(reach) - reach.begin();
  return {before, after};
}

// The weights into each bit across from `from`, as a row.
Matrix<double> WeightsIntoEachBit(const Memory& matrix, Side from) {
  const Matrix<double> weights = TensorsUsed(matrix, MemoryTensor::Role::kWeights, from)[0].Copy();
  return from == Side::kA ? weights.Transposed() : weights;
}

}  // namespace

Matrix<float> CuesOfLargestField(const Memory& matrix, Side from) {
  const Matrix<double> into = WeightsIntoEachBit(matrix, from);
  const std::set<size_t> bits = BitsOfLargestField(into, ThresholdsOn(matrix, Opposite(from)));
  std::vector<float> values;
  for (const size_t bit : bits) {
    for (const float sign : {1.0F, -1.0F}) {
      for (const double weight : into.Row(bit)) values.push_back(weight < 0 ? -sign : sign);
    }
  }
  return {2 * bits.size(), into.cols(), std::move(values)};
}

TestCues MakeTestCues(const Model& model, Side from) {
  const Pairs& pairs = model.pairs();
  const size_t count = std::min(pairs.size(), kMaxExportedPairs), width = pairs.width(from);
  TestCues tests;
  std::vector<float> values;
  const auto add_pattern = [&](size_t pair, int flips) {
    const std::span<const int8_t> pattern = pairs.bits(from).Row(pair);
    values.insert(values.end(), pattern.begin(), pattern.end());
    tests.pairs.push_back(static_cast<int64_t>(pair));
    tests.flips.push_back(flips);
    return std::span(values).last(width);
  };
  for (size_t pair = 0; pair < count; ++pair) add_pattern(pair, 0);

  if (const Memory& memory = model.memory(); memory.traits().linear) {
    const Matrix<double> into = WeightsIntoEachBit(memory, from);
    for (size_t pair = 0; pair < count; ++pair) {
      const int flips =
          std::min(model.certificate().from[from].flips[pair], static_cast<int>(width));
      if (flips <= 0) continue;
      FlipAgainstWeakestBit(memory, from, into, pairs.bits(Opposite(from)).Row(pair), flips,
                            add_pattern(pair, flips));
    }
    const Matrix<float> extremes = CuesOfLargestField(memory, from);
    values.insert(values.end(), extremes.values().begin(), extremes.values().end());
    tests.pairs.resize(tests.pairs.size() + extremes.rows(), -1);
    tests.flips.resize(tests.pairs.size(), -1);
  }
  tests.cues = Matrix<float>(tests.pairs.size(), width, std::move(values));
  return tests;
}

}  // namespace robam
