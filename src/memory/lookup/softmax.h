// The field of an exponential memory with a finite beta.
#pragma once

#include <vector>

#include "robam/pairs.h"

namespace robam {

// exp(-beta * gap) for each whole gap between two overlaps of `width` bits, until it underflows.
std::vector<double> SharesOfGaps(double beta, size_t width);

// softmax(beta * cues X^T) Y. Pass no more cues than CuesPerBatch().
void SoftmaxFields(const Pairs& pairs, Side from, double beta, MatrixView<const float> cues,
                   MatrixView<double> fields);

}  // namespace robam
