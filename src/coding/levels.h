// Numbers between two levels, which stand for -1 and +1.
#pragma once

#include <cmath>
#include <span>

#include "robam/encoder.h"

namespace robam {

inline constexpr Levels kBipolar = {-1, 1}, kUnitLevels = {0, 1}, kByteLevels = {0, 255};

std::optional<Levels> ParseLevels(std::string_view text);

struct Scale {
  Levels levels;
  double threshold = 0;  // On the scale of -1..+1.

  static Scale Of(const Coding& coding) { return {{coding.minus, coding.plus}, coding.threshold}; }
  bool is_identity() const { return levels == kBipolar && threshold == 0; }
  // -1 for levels.minus, +1 for levels.plus and 0 at the threshold, linear on either side of it.
  double ToUnit(double value) const;
  double FromUnit(double unit) const;
};

// Scale::ToUnit for whole rows. NaN gives `unknown`.
template <typename Unit>
class RowScaler {
 public:
  RowScaler(Scale scale, Unit unknown) : scale_(scale), unknown_(unknown) {}
  std::span<const Unit> operator()(const Numbers& row);

 private:
  Scale scale_;
  Unit unknown_;
  std::vector<Unit> units_, of_bytes_;  // The latter from -128 to 255.
};

// What the known values of some rows look like.
struct ValueRange {
  double least = HUGE_VAL, most = -HUGE_VAL;
  size_t least_row = 0, most_row = 0;
  bool whole = true;
  bool greys = false;  // There are more than two different values.

  void Add(const ValueRange& other);
  bool empty() const { return least > most; }
  bool trits() const { return whole && least >= -1 && most <= 1; }  // Only -1, 0 and +1.
};

ValueRange RangeOfRow(const Numbers& row);
// Also shows `visit` the range of each row. Throws InputError for an infinite value.
ValueRange RangeOf(const Source& values, const Progress& progress,
                   const std::function<void(const ValueRange&)>& visit = {});
bool HasUnknownBit(const Source& states);

// Gives pictures one shape, and returns what a side records of values that were read on this scale,
// without their bits.
Patterns FramedPatterns(Source& values, const Encoder& encoder, Scale scale,
                        const Progress& progress);

// ChooseScale without the threshold.
Levels ChooseLevels(Source& values, const Encoder& encoder, ValueRange& range,
                    const Progress& progress);
// The scale on which `values` are written, for patterns to store or for cues. Throws InputError,
// asking for --coding, where that is in doubt. `range` is left empty if it was not needed.
Scale ChooseScale(Source& values, const Encoder& encoder, ValueRange& range,
                  const Progress& progress);

}  // namespace robam
