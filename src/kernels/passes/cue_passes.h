// Single passes over the values of one cue. They run on the calling thread.
#pragma once

#include <cstdint>
#include <span>
#include <variant>

namespace robam::kernels {

using AnyValues = std::variant<std::span<const int8_t>, std::span<const uint8_t>,
                               std::span<const float>, std::span<const double>>;
// Of the values that are no NaN. Without any, `least` is above `most`.
struct Extremes {
  double least, most;
  bool any_between;
};
Extremes ExtremesOf(const AnyValues& values);

// Whether every value is -1, 0 or +1.
bool AllTernary(std::span<const float> values);

// Copies a cue with 0 for NaN. Returns the sum of the amounts by which values lie outside -1..+1,
// which is infinite if some magnitude exceeds `limit`. `cleaned` may be the cue itself.
double CleanCue(std::span<const float> cue, float limit, std::span<float> cleaned);
// Copies a clean cue, and brings each value into -1..+1.
void Clamp(std::span<const float> cue, std::span<float> clamped);
// The values that are NaN or `unknown`.
size_t CountUnknown(std::span<const float> cue, float unknown);

// From 0 where a clean cue is `paper` or unknown, to 1 where it is the opposite of paper.
void InkOfBits(std::span<const float> cue, float paper, std::span<float> ink);
// The sum of the distances from each value to the next. There is at least one value.
double SumOfSteps(std::span<const float> values);

// Sums in double precision over the places where the cue x is not zero; y is the pattern.
struct CueMoments {
  double known, x, y, xx, xy;
};
CueMoments MomentsOf(std::span<const float> cue, std::span<const int8_t> pattern);

// cue . pattern, in double precision, for a pattern of -1, 0 and +1.
double Overlap(std::span<const float> cue, std::span<const int8_t> pattern);

}  // namespace robam::kernels
