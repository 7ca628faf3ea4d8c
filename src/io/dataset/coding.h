// Decides what a file's numbers mean, and maps them to and from the scale of -1..+1.
#pragma once

#include <cmath>
#include <span>

#include "io/source.h"

namespace robam::formats {

// What the known values of a file look like.
struct Survey {
  double least = HUGE_VAL, most = -HUGE_VAL;
  bool integers = true;
  bool greys = false;  // There are more than two different values.

  void Add(std::span<const double> values);
  bool empty() const { return least > most; }
  bool trits() const { return integers && least >= -1 && most <= 1; }  // Only -1, 0 and +1.
};

// Reads a row, and throws InputError if it holds an infinity.
void ReadFinite(Source& source, size_t row, std::span<double> values);

struct Scale {
  Levels levels;
  double threshold = 0;  // On the scale of -1..+1.

  // -1 for levels.minus, +1 for levels.plus and 0 at the threshold, linear on either side of it.
  double ToUnit(double value) const;
  double FromUnit(double unit) const;
};
Scale ScaleOf(const Coding& coding);

// Only SourceKind::kNumbers without stated levels, or a threshold, needs a real survey.
Coding TrainingCoding(const SourceInfo& info, const Survey& survey, const Reading& reading);

Levels PictureLevels(bool light_ink);

// What numbers in a cue file stand for, or nothing if they can be read in two ways.
std::optional<Levels> InferCueLevels(const Survey& survey, std::string_view dtype,
                                     const Coding& model);
// Throws InputError, asking for --coding, where the file leaves a doubt.
Scale CueScale(const SourceInfo& info, const Survey& survey, const Reading& reading,
               const Coding& model);

}  // namespace robam::formats
