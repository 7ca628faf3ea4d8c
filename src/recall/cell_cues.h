// Judges cues of grey pixels and of characters. The bits of one cell are not independent, so these
// tests count cells. They stand in for those of resemblance.h, damage_structure.h and explain.h.
#pragma once

#include <span>

#include "recall/damage_structure.h"
#include "recall/explain.h"

namespace robam {

bool ResemblesText(const Pairs& pairs, Side side, std::span<const float> cue, size_t pair);

DamageStructure MeasureGreyDamage(const Pairs& pairs, Side side, std::span<const float> cue,
                                  size_t pair, size_t rival);
Explanation ExplainGreys(const Pairs& pairs, Side side, PoseRange range,
                         std::span<const float> cue);

}  // namespace robam
