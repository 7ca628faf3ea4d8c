// Dummy augmentation, which Shen and Cruz (2003, section III) expect to raise the radius: every
// pattern gets more bits, which carry nothing new but move the pairs apart.
#pragma once

#include "study/papers/claims.h"

namespace robam::studies {

// Trains the model's method again with 0, 4, 16 and 32 dummy bits on each side, for at most four
// pairs. It adds the measures that the table and the claim read.
void ProbeDummyBits(const Model& model, RunRecord& record, const Progress& progress);
PrintedTable DummyBitsTable(size_t pairs);
Claim DummyBitsClaim(size_t pairs);

}  // namespace robam::studies
