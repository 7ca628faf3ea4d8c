// The stated limits. Sizes from a file or an option are checked before anything is allocated.
#pragma once

#include <cstddef>
#include <string_view>

namespace robam {

inline constexpr size_t kMaxPairs = 10'000'000;
// Bits on one side. Up to 2^24 an overlap of two patterns is exact in a float.
inline constexpr size_t kMaxBits = size_t{1} << 24;
// The largest magnitude in a cue, far above any noise and far below float overflow.
inline constexpr double kMaxCueValue = 1e9;
// The same in a vector, where any distance must still fit a float.
inline constexpr double kMaxVectorValue = 1e30;
inline constexpr size_t kMaxLabelBytes = 1024;

// Throws InputError, giving the estimate, unless `bytes` more fit in the memory that this process
// may use. `what` completes "... needs about 3.2 GB", as in "a 50000 x 50000 matrix".
void RequireMemory(double bytes, std::string_view what);

}  // namespace robam
