#include "recall/damage_structure.h"

#include <algorithm>
#include <cmath>

#include "kernels/bits/bit_counts.h"
#include "robam/pose.h"
#include "search/pattern_index.h"

namespace robam {
namespace {

using kernels::BitTally;

// How much more often x and y are set together than if they were independent within each table.
struct Excess {
  // Mantel and Haenszel's sums.
  Excess(std::initializer_list<BitTally> tables) {
    for (const auto& [places, x, y, both] : tables) {
      if (places < 2) continue;
      const double share = 1 / places, expected = x * y * share;
      count += both - expected;
      variance += expected * (1 - x * share) * (1 - y * share);
    }
  }

  double Deviations() const { return variance > 0 ? count / std::sqrt(variance) : 0; }
  // With Bernstein's term, so that three wrong bits which happen to touch prove nothing.
  double SafeDeviations() const {
    return variance > 0 ? count / std::sqrt(variance + std::abs(count) / 3) : 0;
  }

  double count = 0, variance = 0;
};

double Clumping(const std::array<kernels::CueTallies, 2>& tallies) {
  return Excess{tallies[0].next, tallies[0].below, tallies[1].next, tallies[1].below}
      .SafeDeviations();
}

}  // namespace

PackedCue::PackedCue(std::span<const float> cue)
    : positive(kernels::WordsFor(cue.size())), known(positive.size()) {
  kernels::PackFloatSigns(cue, positive, known);
}

DamageStructure MeasureDamage(const Pairs& pairs, Side side, const PackedCue& cue, size_t pair,
                              size_t rival) {
  const PatternIndex& index = IndexOf(pairs, side);
  const auto pattern = index.Packed(pair);
  const size_t row_bits = HasRowsAndColumns(pairs, side) ? pairs.patterns(side).shape[1] : 0;
  const auto tallies =
      kernels::TallyCue(cue.positive, cue.known, pattern, index.Packed(rival), row_bits);
  const BitTally &minus = tallies[0].rival, &plus = tallies[1].rival;
  const double known = minus.places + plus.places, raised = minus.x, lowered = plus.places - plus.x;
  DamageStructure damage{
      .likeness = Excess{{known, minus.x + plus.x, plus.places, plus.x}}.Deviations(),
      .only_towards_rival = minus.x == minus.both && plus.y == plus.both};

  // The cue must not lean to the rival. That was chosen as the best of many, which by itself gives
  // it up to sqrt(2 ln pairs) deviations.
  const double lean = Excess{minus, plus}.SafeDeviations();
  if (lean > kOrderOfPlainNoise) {
    damage.order = std::sqrt(std::max(0.0, lean * lean - 2 * std::log(pairs.size())));
  }

  // Wrong bits must not clump into strokes, if strokes are what this family is made of.
  if (const double clumping = Clumping(tallies); clumping > kOrderOfPlainNoise) {
    const PackedBits none(pattern.size());
    if (Clumping(kernels::TallyCue(pattern, cue.known, none, none, row_bits)) > kMostOrderOfNoise) {
      damage.order = std::max(damage.order, clumping);
    }
  }

  // Both values must suffer alike, because heavy noise can hide the two signs above. Noise that
  // nearly spares one value, and leaves most of the other, hides nothing.
  constexpr double kSpared = 0.1, kMostLost = 0.5;
  const auto [lighter, heavier] =
      std::minmax({raised / std::max(1.0, minus.places), lowered / std::max(1.0, plus.places)});
  if (lighter >= kSpared || heavier >= kMostLost) {
    const Excess uneven{{known, raised + lowered, plus.places, lowered}};
    damage.order = std::max(damage.order, std::abs(uneven.SafeDeviations()));
  }
  return damage;
}

}  // namespace robam
