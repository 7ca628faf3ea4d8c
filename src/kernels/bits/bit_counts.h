// Counts over patterns packed as in hamming.h. They run on the calling thread.
#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace robam::kernels {

// Marks the values above zero, and those that are not zero. None may be NaN.
void PackFloatSigns(std::span<const float> values, std::span<uint64_t> positive,
                    std::span<uint64_t> known);

int64_t CountOnes(std::span<const uint64_t> bits);
// The bits of `bits` that are not in `allowed`.
int64_t CountOutside(std::span<const uint64_t> bits, std::span<const uint64_t> allowed);
int64_t CountDiffering(std::span<const uint64_t> bits, std::span<const uint64_t> others);

// A 2 x 2 table: of so many places, those where x is set, where y is, and where both are.
struct BitTally {
  double places = 0, x = 0, y = 0, both = 0;
};

// Over the cue's known bits where the pattern has one value. x is the cue's bit. y is the rival's,
// the cue's next one, or the one `row_bits` later (none for 0), where that place too is known and
// has the value.
struct CueTallies {
  BitTally rival, next, below;
};
// For the pattern's values -1 and +1.
std::array<CueTallies, 2> TallyCue(std::span<const uint64_t> cue, std::span<const uint64_t> known,
                                   std::span<const uint64_t> pattern,
                                   std::span<const uint64_t> rival, size_t row_bits);

}  // namespace robam::kernels
