// How much damage a memory is proved to repair.
#pragma once

#include <span>
#include <vector>

#include "robam/memory.h"
#include "robam/pose.h"

namespace robam {

struct Certificate {
  // A pair has -1 on both sides unless it is stored both ways, since later rounds could otherwise
  // drift away.
  using Direction = Radii;

  PerSide<Direction> from;
  bool exact = false;
  // DamagedSides() of the pairs. Certify and Model set it.
  std::vector<Side> sides = {Side::kA, Side::kB};

  bool Stored(size_t pair) const { return from.a.flips[pair] >= 0; }
  size_t StoredCount() const;
  // The flips that every pair survives from each of `sides`; -1 if some pair is not stored. For a
  // tied matrix without labels, Shen and Cruz's well radius F is one more.
  int LeastFlips() const;
  double LeastRadius() const;  // The same, where it need not be whole.

  bool operator==(const Certificate&) const = default;
};

// Of the memory alone.
Certificate Certify(const Memory& memory, const Pairs& pairs, const Progress& progress = {});
// Default recall never takes a stored picture that has only moved for another. So a model's
// certificate is that of its memory, with each radius lowered until it holds no such picture,
// and no read whose two indexes speak for different samples.
void LowerForMovedRivals(Certificate& certificate, const Pairs& pairs, PoseRange poses,
                         const Progress& progress = {});

// What the patterns of one side allow, whatever the memory.
struct Ceiling {
  // Per pair, the flips that nearest-neighbour lookup survives: (d - 1) / 2 rounded down, with d
  // the distance to the nearest pattern that has another partner. Without one, every bit.
  std::vector<int> lookup_flips;
  // The least of those. A memory can beat lookup on one pair, but not on both of the closest two.
  int flips = 0;
  std::vector<size_t> closest;  // Those two pairs; empty if no pair has a rival.
  double distance = 0;          // Between them.
  std::vector<double> radii;    // As in Radii, in place of `lookup_flips`.

  double Least() const { return radii.empty() ? flips : std::ranges::min(radii); }
};

Ceiling FindCeiling(const Pairs& pairs, Side from, const Progress& progress = {});
// The same where each pattern may take any of these poses.
Ceiling FindCeiling(const Pairs& pairs, Side from, PoseRange poses, const Progress& progress = {});
// The most that any memory can guarantee for the whole set: the least of DamagedSides().
double LeastCeiling(const Pairs& pairs, const Progress& progress = {});

// Up to `count` pairs, those with the fewest flips on the weaker of the certificate's sides first.
std::vector<size_t> WeakestPairs(const Certificate& certificate, size_t count);

}  // namespace robam
