// Single passes over one field, or row of scores or weights. They run on the calling thread.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace robam::kernels {

struct Range {
  float lowest, highest;
};
// Of values that hold no NaN.
Range RangeOf(std::span<const float> values);

// Keeps, place by place, the least and the next least of many rows, and the mark of the first row
// that had the least. This row is `values` + `added`.
void TakeLeast(std::span<const float> values, float added, int32_t mark, float* least, float* next,
               int32_t* marks);

// The places of the values that are at most `level`, in rising order. None may be NaN. Once it has
// `enough`, it stops at the next multiple of 64.
std::vector<size_t> PlacesAtMost(std::span<const float> values, float level,
                                 size_t enough = SIZE_MAX);

// The sum and the largest of a row's |weights|, and whether all are whole. Each also joins the sum
// and the largest of its column. A NaN shows in the sums.
struct RowSizes {
  double total, largest;
  bool whole;
};
RowSizes MeasureRow(std::span<const double> weights, std::span<double> column_totals,
                    std::span<double> column_largest);

// The largest |weight| below `limit`, or 0.
double LargestSizeBelow(std::span<const double> weights, double limit);
// The places where least <= |weight| < limit, in rising order.
std::vector<uint32_t> PlacesOfSizes(std::span<const double> weights, double least, double limit);

// Moves each weight towards zero by `cut`, but not past it. Returns the sum of the sizes left.
double ShrinkTowardsZero(std::span<const double> weights, double cut, std::span<float> shrunk);

// Sets each bit of `state` to its sign. Where that is 0 it takes `on_tie`, or keeps its value if
// that is 0 too. Returns whether any changed.
bool TakeSigns(std::span<const int8_t> signs, int8_t on_tie, std::span<int8_t> state);

// Replaces each value by exp(scale (value - top)), for a top that none exceeds. Returns their sum.
double Exponentiate(std::span<float> values, float top, float scale);

// Converts each byte.
void Widen(std::span<const int8_t> bytes, std::span<float> values);

// Moves each value by `step` times the sign of its direction, which is no NaN, and then back until
// its product with its centre, which is -1 or +1, lies in `range`.
void StepAlongSigns(std::span<const float> directions, float step, std::span<const float> centres,
                    Range range, std::span<float> values);

// Replaces each zero, subnormal or NaN by the least normal float times its entry of `signs`.
void ReplaceFaint(std::span<float> values, std::span<const float> signs);

// -1, 0 or +1 for each value.
void Signs(std::span<const float> values, std::span<int8_t> signs);
void Signs(std::span<const double> values, std::span<int8_t> signs);

}  // namespace robam::kernels
