#include "robam/classify.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/reject.h"
#include "robam/cells.h"

namespace robam {
namespace {

size_t PairWithNearestCode(const Pairs& pairs, std::span<const int8_t> state, size_t preferred) {
  const auto overlap = [&](size_t pair) {
    return std::inner_product(state.begin(), state.end(), pairs.bits(Side::kB).Row(pair).begin(),
                              0);
  };
  std::pair<int, size_t> best(overlap(preferred), preferred);
  // No code can do better than to agree with every known bit.
  const auto known = std::ssize(state) - std::ranges::count(state, 0);
  for (size_t pair = 0; pair < pairs.size() && best.first < known; ++pair) {
    if (pairs.group(pair) != pair) continue;
    if (const int value = overlap(pair); value > best.first) best = {value, pair};
  }
  return best.second;
}

}  // namespace

std::vector<std::optional<size_t>> Classify(const Model& model, MatrixView<const float> cues,
                                            RecallOptions options, const Progress& progress) {
  const Pairs& pairs = model.pairs();
  if (pairs.patterns(Side::kB).coding.medium != Coding::Medium::kLabels) {
    Reject("side B holds patterns, so there is no label to choose. Use recall");
  }
  const std::optional<double> max_distance = std::exchange(options.max_distance, std::nullopt);
  if (max_distance && !(*max_distance >= 0)) {
    Reject("max-distance is {}, but must be at least 0", *max_distance);
  }
  options.keep_refused_states = true;
  // A proof changes an answer only by keeping it from repair, and shared labels make proofs dear.
  if (options.plain && pairs.many_to_one()) options.use_certificate = false;

  const Cells cells(pairs, Side::kA);
  const size_t width = pairs.width(Side::kA);
  const size_t at_once = std::max<size_t>(256, (size_t{1} << 23) / width);
  std::vector<std::optional<size_t>> chosen;
  for (size_t first = 0; first < cues.rows(); first += at_once) {
    MatrixView<const float> batch = cues.Rows(first, std::min(at_once, cues.rows() - first));
    Matrix<float> spelled;
    if (!cells.plain() && cues.cols() * cells.bits() == width) {
      batch = spelled = cells.SpellRows<float>(batch);
    }
    const Progress within{[&](std::string_view stage, double done, double /*total*/) {
                            progress.Step(stage, first + std::min<double>(done, batch.rows()),
                                          cues.rows());
                          },
                          progress.stop_requested};
    const Recalled recalled = Recall(model, {.a = batch}, options, within);
    for (size_t row = 0; row < batch.rows(); ++row) {
      const RecallResult& result = recalled.results[row];
      const size_t pair = PairWithNearestCode(pairs, recalled.states.b.Row(row), result.nearest);
      const bool far = max_distance && (pair != result.nearest || result.distance > *max_distance);
      chosen.push_back(far ? std::nullopt : std::optional(pair));
    }
  }
  return chosen;
}

}  // namespace robam
