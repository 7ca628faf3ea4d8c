#include <algorithm>

#include "attack/attack.h"
#include "kernels/lane_sum.h"

namespace robam {
namespace {

template <typename T, typename U>
double MeanSquaredDifference(std::span<const T> x, std::span<const U> y) {
  const auto square = [&](size_t k) {
    const double difference = static_cast<double>(x[k]) - y[k];
    return difference * difference;
  };
  return kernels::LaneSum(x.size(), square) / x.size();
}

}  // namespace

std::vector<Harm> AttackJob::HarmOf(const Matrix<float>& cues) const {
  Cues given;
  given[target.from] = cues;
  Matrix<float> signs;
  if (target.sign_first) {
    signs = cues;
    for (float& value : signs.values()) value = (value > 0) - (value < 0);
    given[target.from] = signs.View();
  }
  const Recalled recalled = Recall(target.model, given, target.recall);
  std::vector<Harm> harms(cues.rows());
  for (size_t row = 0; row < cues.rows(); ++row) {
    const RecallResult& result = recalled.results[row];
    harms[row] = {
        MeanSquaredDifference(cues.Row(row), clean.Row(row)),
        MeanSquaredDifference(recalled.states[Opposite(target.from)].Row(row), Partner(row)),
        result.outcome,
        target.recall.max_distance && result.distance > *target.recall.max_distance};
  }
  return harms;
}

Matrix<float> AttackJob::MostHarmful(std::vector<Matrix<float>> candidates) const {
  Matrix<float>& kept = candidates.front();
  std::vector<Harm> most = HarmOf(kept);
  for (size_t i = 1; i < candidates.size(); ++i) {
    const std::vector<Harm> harms = HarmOf(candidates[i]);
    for (size_t row = 0; row < kept.rows(); ++row) {
      if (!harms[row].WorseThan(most[row])) continue;
      most[row] = harms[row];
      std::ranges::copy(candidates[i].Row(row), kept.Row(row).begin());
    }
  }
  return std::move(kept);
}

}  // namespace robam
