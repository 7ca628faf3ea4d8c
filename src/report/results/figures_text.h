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

// Whole numbers as integers.
List NumberList(std::span<const double> values);

}  // namespace robam::report
