// The measures by which a space tells a damaged pattern from a stranger, and from garbage. Distance
// cannot, because sparse pictures share their background: a blank page is near all of them.
#pragma once

#include "space/space.h"

namespace robam {

// Sums over the cells that a cue x knows; y is a pattern.
struct Moments {
  double known, x, y, xx, xy, yy;
};
// Their correlation, in standard deviations of a shuffled cue's. A uniform pattern is all mean, so
// there the means stay in.
double Deviations(Moments sums, bool uniform_pattern);

// The test of plain recall, for the best of so many candidates. It eases as patterns get narrower.
bool IsBeyondChance(double deviations, size_t cells, double candidates);
// How often the best of so many random patterns lies that many deviations above 0.
double ChanceOf(double deviations, double candidates);
// The same as a Misfit's floor.
double ChanceFloor(double deviations, size_t cells, double candidates);

// The least share of its due lead over a rival that the nearest pattern has. With the overlaps o of
// the cue, and x of the two patterns, that is
//
//   (o_nearest - o_rival) / (o_nearest (1 - x)):
//
// 1 on the pattern and 0 on a tie. Noise shrinks all overlaps alike, so it cancels. Where rivals
// are few, a blank page is one more.
double Lead(const Space& space, const Standing& standing);

// Whether a cue that has all the signs of a pattern is judged by nothing but its distance, its
// likeness to the pattern, and its lead over stored rivals; by `plain` recall or by the default.
bool HasSimpleEvidence(const Space& space, size_t pair, bool plain);

}  // namespace robam
