#include <algorithm>

#include "attack/attack.h"
#include "kernels/passes/lane_sum.h"

namespace robam {
namespace {

// A grey pixel is the mean of its bits, on the scale of -1..+1.
template <typename T, typename U>
double MeanSquaredDifference(const Cells& cells, std::span<const T> x, std::span<const U> y) {
  if (const size_t bits = cells.bits(); cells.grey()) {
    const auto pixel_square = [&](size_t pixel) {
      const auto difference = [&](size_t k) { return x[pixel * bits + k] - y[pixel * bits + k]; };
      const double mean = kernels::LaneSum(bits, difference) / bits;
      return mean * mean;
    };
    return kernels::LaneSum(x.size() / bits, pixel_square) * bits / x.size();
  }
  const auto square = [&](size_t k) {
    const double difference = static_cast<double>(x[k]) - y[k];
    return difference * difference;
  };
  return kernels::LaneSum(x.size(), square) / x.size();
}

}  // namespace

std::vector<CueScore> ScoreCues(const Target& target, MatrixView<const float> cues,
                                MatrixView<const int8_t> truths, const Progress& progress) {
  Cues given;
  given[target.from] = cues;
  Matrix<float> signs;
  if (target.sign_first) {
    signs = Matrix<float>::From(cues);
    for (float& value : signs.values()) value = (value > 0) - (value < 0);
    given[target.from] = signs.View();
  }
  RecallOptions recall = target.recall;
  recall.keep_refused_states = true;
  const Recalled recalled = Recall(target.model, given, recall, progress);
  std::vector<CueScore> scores(cues.rows());
  for (size_t row = 0; row < cues.rows(); ++row) {
    const RecallResult& result = recalled.results[row];
    scores[row] = {
        0,
        MeanSquaredDifference({target.model.pairs(), Opposite(target.from)},
                              recalled.states[Opposite(target.from)].Row(row), truths.Row(row)),
        result.outcome,
        target.recall.max_distance && result.distance > *target.recall.max_distance};
    scores[row].accepted = result.index && scores[row].output_mse == 0;
    scores[row].misled = result.index && !scores[row].accepted;
  }
  return scores;
}

std::vector<CueScore> AttackJob::RecallFrom(const Matrix<float>& cues) const {
  std::vector<CueScore> scores = ScoreCues(
      target, cues, Matrix<int8_t>::FromRows(pairs().bits(Opposite(target.from)), chosen));
  for (size_t row = 0; row < cues.rows(); ++row) {
    scores[row].input_mse = MeanSquaredDifference(cells(), cues.Row(row), clean.Row(row));
  }
  return scores;
}

Matrix<float> AttackJob::WorstOf(std::vector<Matrix<float>> candidates) const {
  Matrix<float>& kept = candidates.front();
  std::vector<CueScore> most = RecallFrom(kept);
  for (size_t i = 1; i < candidates.size(); ++i) {
    const std::vector<CueScore> scores = RecallFrom(candidates[i]);
    for (size_t row = 0; row < kept.rows(); ++row) {
      if (!scores[row].WorseThan(most[row])) continue;
      most[row] = scores[row];
      std::ranges::copy(candidates[i].Row(row), kept.Row(row).begin());
    }
  }
  return std::move(kept);
}

}  // namespace robam
