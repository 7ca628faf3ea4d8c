// Cues that show a certificate cannot be raised.
#pragma once

#include <optional>
#include <vector>

#include "robam/model.h"

namespace robam {

// A stored pattern with one flip more than its certificate covers, which one pass gets wrong.
// Later rounds of recall may still repair it. Where a moved rival has lowered the certificate, it
// is that picture, and default recall is what does not give the partner.
struct Witness {
  size_t pair = 0;
  Side from = Side::kA;
  std::vector<size_t> flipped;     // Cells of the cue, in rising order; one for each step or edit.
  std::vector<float> cue;          // -1 or +1, or a vector's values.
  std::vector<size_t> wrong_bits;  // On the far side: a wrong sign, or a field of zero.
  Pose pose;  // For a lookup with poses: the one that the pattern took before the flips.
  // For a vector, which is moved just past half way to its rival and flips nothing: how far.
  std::optional<double> distance;
};

// Every witness has been run and seen to fail. For a pair that is not stored it is the pattern
// itself, from a side where that fails. An exact certificate has a witness for every stored pair,
// unless the pair survives the flipping of all its bits; a lower bound may have none.
// Throws InputError if there is no such pair, or if the side holds labels.
std::optional<Witness> FindWitness(const Model& model, size_t pair, Side from);

}  // namespace robam
