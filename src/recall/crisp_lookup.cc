#include "recall/crisp_lookup.h"

#include <algorithm>

#include "kernels/bits/bit_counts.h"
#include "recall/damage_structure.h"
#include "recall/radius.h"
#include "recall/resemblance.h"
#include "search/pattern_index.h"
#include "space/rivals.h"

namespace robam {
namespace {

int KnownBitsOf(const CrispCues& cues, size_t row, size_t width) {
  return static_cast<int>(cues.known.empty() ? width : kernels::CountOnes(cues.known.Row(row)));
}

}  // namespace

bool SuitsCrispLookup(const Model& model, Side side, const RecallOptions& options) {
  return IsPlainLookup(model.memory()) && Cells(model.pairs(), side).plain() && !options.trace &&
         !options.top && !options.within && model.pairs().group_count() > 1;
}

std::vector<size_t> AnswerPlainCues(const Model& model, Side side, const CrispCues& cues,
                                    const RecallOptions& options, std::span<RecallResult> results) {
  const Pairs& pairs = model.pairs();
  const size_t width = pairs.width(side);
  const auto standings =
      IndexOf(pairs, side).table().Standings(cues.positive, cues.known, pairs.groups());
  PackedCue cue;
  cue.known = kernels::AllKnown(width);
  const auto is_noise = [&](size_t row, size_t pair, size_t rival) {
    if (width <= kTextbookBits) return true;
    cue.positive.assign(cues.positive.Row(row).begin(), cues.positive.Row(row).end());
    if (!cues.known.empty()) std::ranges::copy(cues.known.Row(row), cue.known.begin());
    const DamageStructure damage = MeasureDamage(pairs, side, cue, pair, rival);
    return BeatsChance(damage.likeness, width, pairs.size()) &&
           (options.plain || damage.order <= kOrderOfPlainNoise);
  };

  std::vector<size_t> others;
  for (size_t row = 0; row < standings.size(); ++row) {
    const auto& [nearest, rival, farthest] = standings[row];
    const int known = KnownBitsOf(cues, row, width), gap = rival.distance - nearest.distance;
    const int64_t ones = kernels::CountOnes(cues.positive.Row(row));
    const double distance = nearest.distance + (width - known) / 2.0;
    if (gap == 0 || ones == 0 || ones == known || distance > options.max_distance.value_or(width)) {
      others.push_back(row);
      continue;
    }
    // By the triangle inequality no rival is nearer to the pair than the gap.
    const bool guaranteed =
        options.use_certificate &&
        ((!model.certified() && distance <= FlipsBeforeTie(Rival{rival.pattern, gap}, width)) ||
         IsWithinRadius(model, side, nearest.pattern, rival.pattern,
                        [distance](int flips) { return distance <= flips; }));
    // Another pattern with the same label may have the cue within its radius.
    const bool unsure = options.use_certificate && pairs.many_to_one();
    const bool nearer_as_negative = known - farthest < nearest.distance;
    if (!guaranteed &&
        (unsure || nearer_as_negative || !is_noise(row, nearest.pattern, rival.pattern))) {
      others.push_back(row);
      continue;
    }
    RecallResult& result = results[row];
    result.outcome = Outcome::kStored;
    result.index = result.nearest = nearest.pattern;
    result.distance = distance;
    result.runner_up = rival.pattern;
    result.gap = gap;
    result.rounds = 1;
    result.guaranteed = guaranteed;
  }
  return others;
}

std::vector<Neighbour> NearestPairs(const Pairs& pairs, Side side, const CrispCues& cues) {
  const size_t width = pairs.width(side);
  const double flips_per_unit = Cells(pairs, side).flips_per_unit();
  std::vector<Neighbour> nearest;
  nearest.reserve(cues.positive.rows());
  for (const auto found : IndexOf(pairs, side).table().Nearest(cues.positive, cues.known)) {
    const size_t unknown = width - KnownBitsOf(cues, nearest.size(), width);
    nearest.push_back({found.pattern, (found.distance + unknown / 2.0) / flips_per_unit});
  }
  return nearest;
}

}  // namespace robam
