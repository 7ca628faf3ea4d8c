#include "exchange/export/export_vectors.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "robam/matrix_memory.h"
#include "robam/media/export.h"

namespace robam {
namespace {

// The weights from each bit of side `from` to one bit across.
std::vector<double> WeightsIntoBit(const MatrixMemory& memory, Side from, size_t bit) {
  const Matrix<double>& weights = memory.weights(from);
  std::vector<double> line(memory.width(from));
  for (size_t j = 0; j < line.size(); ++j) {
    line[j] = from == Side::kA ? weights(j, bit) : weights(bit, j);
  }
  return line;
}

// Flips the bits of `cue` that vote hardest for the bit across whose margin is least.
void FlipAgainstWeakestBit(const MatrixMemory& memory, Side from, std::span<const int8_t> partner,
                           size_t flips, std::span<float> cue) {
  Matrix<double> margins = memory.Field(from, {cue.data(), 1, cue.size()});
  for (size_t k = 0; k < partner.size(); ++k) margins(0, k) *= partner[k];
  const size_t weakest = std::ranges::min_element(margins.Row(0)) - margins.Row(0).begin();

  std::vector<double> votes = WeightsIntoBit(memory, from, weakest);
  for (size_t j = 0; j < cue.size(); ++j) votes[j] *= cue[j] * static_cast<float>(partner[weakest]);
  std::vector<size_t> order(cue.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](size_t j) { return votes[j]; });
  for (size_t n = 0; n < flips; ++n) cue[order[n]] *= -1;
}

// The bits across whose fields can be largest, before the threshold and after it.
std::set<size_t> BitsOfLargestField(const MatrixMemory& memory, Side from) {
  std::vector<double> reach = memory.fan_in(from).total;
  const size_t before = std::ranges::max_element(reach) - reach.begin();
  const std::vector<double>& thresholds = memory.parts().thresholds[Opposite(from)];
  for (size_t bit = 0; bit < thresholds.size(); ++bit) reach[bit] += std::abs(thresholds[bit]);
  const size_t after = std::ranges::max_element(reach) - reach.begin();
  return {before, after};
}

}  // namespace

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

  if (const auto* matrix = dynamic_cast<const MatrixMemory*>(&model.memory())) {
    for (size_t pair = 0; pair < count; ++pair) {
      const int flips =
          std::min(model.certificate().from[from].flips[pair], static_cast<int>(width));
      if (flips <= 0) continue;
      FlipAgainstWeakestBit(*matrix, from, pairs.bits(Opposite(from)).Row(pair), flips,
                            add_pattern(pair, flips));
    }
    for (const size_t bit : BitsOfLargestField(*matrix, from)) {
      const std::vector<double> line = WeightsIntoBit(*matrix, from, bit);
      for (const float sign : {1.0F, -1.0F}) {
        for (const double weight : line) values.push_back(weight < 0 ? -sign : sign);
        tests.pairs.push_back(-1);
        tests.flips.push_back(-1);
      }
    }
  }
  tests.cues = Matrix<float>(tests.pairs.size(), width, std::move(values));
  return tests;
}

}  // namespace robam
