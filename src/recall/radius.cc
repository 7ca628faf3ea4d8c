#include "recall/radius.h"

#include "kernels/bits/bit_counts.h"
#include "patterns/pattern_index.h"
#include "patterns/rivals.h"
#include "robam/cells.h"

namespace robam {

void PrepareProofs(const Model& model, bool both_sides, const Progress& progress) {
  model.stored(progress);
  if (both_sides || !IsPlainLookup(model.memory())) model.certificate(progress);
}

bool IsWithinRadius(const Model& model, Side side, size_t pair, std::optional<size_t> rival,
                    const std::function<bool(int flips)>& is_within) {
  if (model.certified()) return is_within(model.certificate().from[side].flips[pair]);
  const Pairs& pairs = model.pairs();
  const auto allowed_by = [&](const std::optional<Rival>& other) {
    const size_t width = pairs.width(side);
    return is_within(Cells(pairs, side).UnitsWithin(FlipsBeforeTie(other, width), width));
  };
  if (rival) {
    const PatternIndex& index = IndexOf(pairs, side);
    const int apart = kernels::CountDiffering(index.Packed(pair), index.Packed(*rival));
    if (!allowed_by(Rival{*rival, apart})) return false;
  }
  return allowed_by(NearestRival(pairs, side, pair));
}

}  // namespace robam
