#include "recall/radius.h"

#include <cstring>

#include "kernels/bits/bit_counts.h"
#include "robam/cells.h"
#include "search/pattern_index.h"
#include "space/rivals.h"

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

std::optional<size_t> CoveringPair(const Model& model, Side side, std::span<const int8_t> state) {
  const Pairs& pairs = model.pairs();
  if (model.memory().is_lookup() || pairs.many_to_one() || !Cells(pairs, side).plain() ||
      std::memchr(state.data(), 0, state.size()) != nullptr) {
    return std::nullopt;
  }
  Matrix<uint64_t> words(1, kernels::WordsFor(state.size()));
  kernels::PackSigns(state, words.values());
  const kernels::Found nearest = IndexOf(pairs, side).table().Nearest(words, {}).front();
  if (nearest.distance > model.certificate().from[side].flips[nearest.pattern]) return std::nullopt;
  return nearest.pattern;
}

}  // namespace robam
