#include "memory/flip_sets.h"

#include <algorithm>

#include "search/poses.h"

namespace robam {

Matrix<float> FlippedCues(const Pairs& pairs, Side from, std::span<const FlipSet> sets) {
  Matrix<float> cues(sets.size(), pairs.width(from));
  for (size_t row = 0; row < sets.size(); ++row) {
    std::ranges::copy(PosedPattern(pairs, from, sets[row].pair, sets[row].pose),
                      cues.Row(row).begin());
    for (const size_t bit : sets[row].bits) cues(row, bit) = -cues(row, bit);
  }
  return cues;
}

std::vector<std::vector<size_t>> BitsBrokenBy(const Memory& memory, const Pairs& pairs, Side from,
                                              std::span<const FlipSet> sets) {
  const Matrix<float> cues = FlippedCues(pairs, from, sets);
  const Matrix<double> fields = memory.Field(from, cues);
  std::vector<std::vector<size_t>> broken(sets.size());
  for (size_t row = 0; row < sets.size(); ++row) {
    const std::vector<int8_t> partner = pairs.patterns(Opposite(from)).bits.Signs(sets[row].pair);
    for (size_t bit = 0; bit < partner.size(); ++bit) {
      if (!(fields(row, bit) * partner[bit] > 0)) broken[row].push_back(bit);
    }
  }
  return broken;
}

bool AllBreak(const Memory& memory, const Pairs& pairs, Side from, std::span<const FlipSet> sets) {
  return sets.empty() || std::ranges::none_of(BitsBrokenBy(memory, pairs, from, sets),
                                              [](const auto& bits) { return bits.empty(); });
}

}  // namespace robam
