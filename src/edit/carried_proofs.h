// Proving a lookup of pictures is slow, and an edit of a few pairs leaves most proofs as they were.
#pragma once

#include <span>

#include "robam/model.h"

namespace robam::editing {

// `after`, with the certificate that proving it afresh would give, if that of `before` is known and
// saves work. The `changed` pairs, in rising order, are those of the larger model that the other
// lacks. Any that were added are the last.
Model WithProofsCarried(const Model& before, const Model& after, std::span<const size_t> changed,
                        const Progress& progress);

}  // namespace robam::editing
