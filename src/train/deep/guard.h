// The guard: a detector for each pair (memory/deep/detectors.h) beside a network's own units.
//
// Within lookup's radius of a pattern its detector outvotes the network. Elsewhere the detectors
// are off, and add nothing. The result is only weights and biases, and nothing that recalls or
// proves knows of the guard.
#pragma once

#include <memory>

#include "robam/train.h"

namespace robam {

OptionSpec GuardOption();

// Throws InputError if a network of so many matrices has no hidden layer.
void RequireGuardable(size_t matrices);

// Puts the guard's units last in every hidden layer of a deep memory, and says so in the summary.
Trained WithGuard(Trained trained, const Pairs& pairs);

// Whether its summary says so.
bool HasGuard(const Model& model);

// If the model is a guard around a network with no biases, that network under the same record.
// Otherwise the model itself.
Model WithoutGuard(const Model& model);

}  // namespace robam
