// The exponential memory on any spaces, from their distances alone. It serves where a side has no
// bits to take the sign of. With a beta, a cue then recalls the partner that gets more than half of
// the softmax.
#pragma once

#include "robam/memory.h"
#include "space/space.h"

namespace robam {

// log(sum of exp(beta * similarity)) / beta, over all the patterns.
double SoftSimilarity(const Space& space, const Search& search, size_t cue, double beta);
// Whether the partner of `pair` gets more than half.
bool HoldsMajority(const Space& space, const Search& search, size_t cue, size_t pair, double beta);

// As Memory::Field, Stores and Prove.
void BlendedFields(const Memory& memory, Side from, MatrixView<const float> cues,
                   MatrixView<double> fields);
std::vector<bool> StoredInBlend(const Memory& memory, const Progress& progress);
Guarantee ProveBlend(const Memory& memory, Side from, const std::vector<bool>& wanted,
                     const Progress& progress);

}  // namespace robam
