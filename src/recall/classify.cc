#include "robam/classify.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/reject.h"
#include "kernels/threads/parallel.h"
#include "recall/crisp_lookup.h"
#include "recall/cue_distances.h"
#include "recall/recall_options.h"
#include "robam/cells.h"
#include "search/pattern_index.h"

namespace robam {
namespace {

size_t PairWithNearestCode(const Pairs& pairs, std::span<const int8_t> state, size_t preferred) {
  const std::vector<int8_t> own = pairs.patterns(Side::kB).bits.Signs(preferred);
  int wrong = 0;
  for (size_t k = 0; k < own.size(); ++k) wrong += own[k] * state[k] < 0;
  if (wrong == 0) return preferred;
  Matrix<uint64_t> packed(2, kernels::WordsFor(state.size()));
  kernels::PackTernary(state, packed.Row(0), packed.Row(1));
  const kernels::Found nearest =
      IndexOf(pairs, Side::kB).table().Nearest(packed.Rows(0, 1), packed.Rows(1, 1)).front();
  return nearest.distance < wrong ? nearest.pattern : preferred;
}

// The first pair that lookup finds for each of `count` cues, and how far it lies.
std::vector<Neighbour> LookUp(const Pairs& pairs, const CueSet& cues, size_t first, size_t count) {
  if (const auto crisp = cues.Crisp(first, count)) return NearestPairs(pairs, Side::kA, *crisp);
  std::vector<Neighbour> answers(count);
  const size_t at_once = std::min(kCuesPerLookup, CuesPerBatch(pairs));
  kernels::ParallelFor(count, at_once, [&](size_t begin, size_t end) {
    std::vector<size_t> numbers(end - begin);
    std::iota(numbers.begin(), numbers.end(), first + begin);
    Matrix<float> room;
    ScreenedCues some(PosedPatterns(pairs, Side::kA, Pose{}), cues.Floats(numbers, room),
                      numbers.front());
    for (size_t row = 0; const std::vector<size_t>& found : some.LookedUp()) {
      answers[begin + row] = {found.front(),
                              CueDistances(pairs, {&some, 1}, row).To(found.front())};
      ++row;
    }
  });
  return answers;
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
  const size_t count = CheckRecall(model, {.a = cues}, options);
  const std::optional<double> max_distance = std::exchange(options.max_distance, std::nullopt);
  options.keep_refused_states = true;

  const auto unless_far = [&](size_t pair, double distance) {
    return distance > max_distance.value_or(distance) ? std::nullopt : std::optional(pair);
  };
  std::vector<std::optional<size_t>> chosen(count);
  if (IsPlainLookup(model.memory()) && !MayRepair(pairs, options)) {
    kernels::ParallelFor(
        count, EvenShare(count, CuesPerSearch(pairs, Side::kA)),
        [&](size_t begin, size_t end) {
          for (const auto [pair, distance] : LookUp(pairs, cues, begin, end - begin))
            chosen[begin++] = unless_far(pair, distance);
        },
        [&](size_t done) { progress.Step("recalling", done, count); });
    return chosen;
  }

  // A proof changes an answer only by keeping it from repair, and shared labels make proofs dear.
  if (options.plain && pairs.many_to_one()) options.use_certificate = false;
  const CompactlyRecalled recalled = RecallCompactly(model, {.a = cues}, options, progress);
  for (size_t cue = 0; cue < count; ++cue) {
    const RecallResult& result = recalled.results[cue];
    const size_t pair =
        result.index
            ? result.nearest
            : PairWithNearestCode(pairs, recalled.State(pairs, Side::kB, cue), result.nearest);
    chosen[cue] = unless_far(pair, pair == result.nearest ? result.distance : INFINITY);
  }
  return chosen;
}

}  // namespace robam
