// Counts over patterns packed as in hamming.h. They run on the calling thread.
#pragma once

#include <cstdint>
#include <span>

#include "robam/matrix.h"

namespace robam::kernels {

int64_t CountOnes(std::span<const uint64_t> bits);
// Among the bits that `known` marks, or among all if it is empty.
int64_t CountDiffering(std::span<const uint64_t> bits, std::span<const uint64_t> others,
                       std::span<const uint64_t> known = {});
// The same for each of those rows of `others`.
void CountDiffering(std::span<const uint64_t> bits, MatrixView<const uint64_t> others,
                    std::span<const uint32_t> rows, uint32_t* counts);
// The bits that differ from the one before them, with a 0 before the first.
int64_t CountChanges(std::span<const uint64_t> bits);

}  // namespace robam::kernels
