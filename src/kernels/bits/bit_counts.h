// Counts over patterns packed as in hamming.h. They run on the calling thread.
#pragma once

#include <cstdint>
#include <span>

namespace robam::kernels {

int64_t CountOnes(std::span<const uint64_t> bits);
// Among the bits that `known` marks, or among all if it is empty.
int64_t CountDiffering(std::span<const uint64_t> bits, std::span<const uint64_t> others,
                       std::span<const uint64_t> known = {});
// The bits that differ from the one before them, with a 0 before the first.
int64_t CountChanges(std::span<const uint64_t> bits);

}  // namespace robam::kernels
