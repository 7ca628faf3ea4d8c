// What a model has measured about strangers: cues that are like its patterns, but were never
// stored. docs/refusal.md explains the method, and what it assumes.
#pragma once

#include <optional>
#include <vector>

#include "robam/cue_set.h"

namespace robam {

inline constexpr double kDefaultShareOfStrangers = 0.02;

// What the user has said about the strangers of one side.
struct Strangers {
  std::optional<double> share;  // The most that may be accepted.
  CueSet given;  // Without any, each stored pattern stands in, with its label hidden.
};

// A cue has a score, which is the lower the better it is explained. It is negative within the
// certificate.
struct Calibration {
  // A stored pattern that, with its own label hidden, is taken for another.
  struct Confusion {
    double score;
    size_t pair, taken_for;
  };

  std::vector<double> limits;         // For each view of a cue, the misfit that scores 1.
  std::vector<double> scores;         // Of the strangers, in rising order.
  std::vector<Confusion> confusions;  // The few of the lowest scores.

  // The share of strangers that score at least as well, with the cue as one more.
  double Doubt(double score) const;
  // The share that score below `threshold`, again with one more.
  double ShareBelow(double threshold) const;
  // The scores below this are those whose doubt is at most `share`. Throws InputError if there are
  // too few strangers to show so small a share.
  double Threshold(double share, Side side) const;
};

}  // namespace robam
