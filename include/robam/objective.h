// Shen and Cruz's (2003) objective f, their equations 8 to 12.
//
// A state at distance l from a pair is a violation if undoing one of its l flips fails to lower the
// energy. Every other state scores 1 and a violation scores -H_l, where H falls so steeply that a
// higher f means fewer violations at the first distance where two memories differ.
#pragma once

#include <string>
#include <vector>

#include "robam/memory.h"

namespace robam {

// The integers are exact and in decimal, because H_1 passes 2^64 on the paper's own example. The
// lists run from distance 1 to the paper's bound on the radius, floor(d / 2 + 1), where d is the
// least distance between two different patterns of one side.
struct Objective {
  std::string value;
  std::vector<std::string> violations;
  std::vector<std::string> penalties;  // H_l
};

// About a second's work.
inline constexpr double kDefaultCountBudget = 1e8;
// The digits of f grow with the square of the number of distances.
inline constexpr int kMaxObjectiveDistance = 128;

// States that differ only in which of some interchangeable bits are flipped are counted in one
// step. Throws InputError unless `memory` is one tied matrix and the count takes at most `budget`
// steps; the message says how many it needs.
Objective CountObjective(const Memory& memory, const Pairs& pairs,
                         double budget = kDefaultCountBudget, const Progress& progress = {});

}  // namespace robam
