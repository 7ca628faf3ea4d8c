#include "robam/classify.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/reject.h"
#include "kernels/threads/parallel.h"
#include "patterns/pattern_index.h"
#include "recall/crisp_lookup.h"
#include "recall/recall_options.h"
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

// Otherwise a lookup's answer is the nearest pattern's, whatever the outcome.
bool MayRepair(const Pairs& pairs, const RecallOptions& options) {
  return !options.plain && (Cells(pairs, Side::kA).grey() || IsRepairable(pairs, Side::kA));
}

}  // namespace

std::vector<std::optional<size_t>> Classify(const Model& model, const CueSet& cues,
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
  // A proof changes an answer only by keeping it from repair, so most need none.
  if (!MayRepair(pairs, options) && IsPlainLookup(model.memory())) options.use_certificate = false;

  const size_t count = CheckRecall(model, {.a = cues}, options);
  const auto unless_far = [&](size_t pair, double distance) {
    return distance > max_distance.value_or(distance) ? std::nullopt : std::optional(pair);
  };
  std::vector<std::optional<size_t>> chosen(count);
  if (IsPlainLookup(model.memory()) && !MayRepair(pairs, options)) {
    std::atomic<bool> all_crisp = true;
    kernels::ParallelFor(
        count, EvenShare(count, CuesPerSearch(pairs, Side::kA)),
        [&](size_t begin, size_t end) {
          const auto crisp = all_crisp ? cues.Crisp(begin, end - begin) : std::nullopt;
          if (!crisp) {
            all_crisp = false;
            return;
          }
          for (const auto [pair, distance] : NearestPairs(pairs, Side::kA, *crisp))
            chosen[begin++] = unless_far(pair, distance);
        },
        [&](size_t done) { progress.Step("recalling", done, count); });
    if (all_crisp) return chosen;
  }

  const CompactlyRecalled recalled = RecallCompactly(model, {.a = cues}, options, progress);
  for (size_t cue = 0; cue < count; ++cue) {
    const RecallResult& result = recalled.results[cue];
    const bool settled = result.index || IsPlainLookup(model.memory());
    const size_t pair =
        settled ? result.nearest
                : PairWithNearestCode(pairs, recalled.State(pairs, Side::kB, cue), result.nearest);
    chosen[cue] = unless_far(pair, pair == result.nearest ? result.distance : INFINITY);
  }
  return chosen;
}

}  // namespace robam
