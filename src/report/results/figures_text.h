// How figures are worded, wherever they appear. Rounding never turns a few failures into none.
#pragma once

#include <span>
#include <string>

#include "robam/pose.h"
#include "robam/record.h"
#include "robam/statistic.h"

namespace robam::report {

// Three decimals, or none from 100 up.
std::string DecimalText(double value);
// The mean, and over several `samples` the spread.
std::string SpreadText(const Statistic& value, size_t samples);
std::string PercentText(double fraction);
std::string PercentSpreadText(const Statistic& fraction, size_t samples);
// "1 turn, 2 down, 1 left", from a record's "turns" and "shift"; empty if nothing moved.
std::string PoseText(const Record& moved);
// ", after any shift of up to 2 pixels"; empty for none.
std::string PosesText(PoseRange poses);

// Rounded down to four digits, unless it is whole.
std::string RadiusText(double radius);
// So much damage in the side's own unit: "3 flipped bits", "1 wrong or unknown character".
std::string DamageText(const Pairs& pairs, Side side, double amount);
// A line for each unit of distance that the sides have, other than the flipped bit.
std::string UnitsText(const Pairs& pairs);
// "a = b; c = d = e": the pairs that were given more than once. Empty if none was.
std::string DuplicatesText(const Pairs& pairs);

// Whole numbers as integers.
Value NumberValue(double value);
List NumberList(std::span<const double> values);

}  // namespace robam::report
