// Tells a pattern under random damage from another pattern of the same family. Both can be far
// more like a stored one than chance, but only the first differs from it without any order.
#pragma once

#include <span>

#include "search/bit_grid.h"

namespace robam {

// A cue's signs.
struct PackedCue {
  PackedCue() = default;
  explicit PackedCue(std::span<const float> cue);

  PackedBits positive, known;
};

// In standard deviations of what independent noise would give.
struct DamageStructure {
  double likeness = 0;              // The correlation of the cue's signs with the pattern.
  double order = 0;                 // The strongest sign that the damage is not independent noise.
  bool only_towards_rival = false;  // No bit is wrong where the pattern and its rival agree.
};

// Up to this much order the damage is taken for noise without looking further, and beyond the
// second it is not noise. Noise passes them about once in 2000 and once in 100,000 cues.
inline constexpr double kOrderOfPlainNoise = 3.5, kMostOrderOfNoise = 4.5;

// `rival` is the next best pair for this cue, or `pair` itself if it has none.
DamageStructure MeasureDamage(const Pairs& pairs, Side side, const PackedCue& cue, size_t pair,
                              size_t rival);

}  // namespace robam
