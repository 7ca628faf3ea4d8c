// Labels as a side of their own.
#pragma once

#include <string>
#include <vector>

#include "formats/source.h"

namespace robam::formats {

// Equal labels get equal codes. Up to 1023 different ones are orthogonal; more are random codes of
// 256 bits.
Matrix<int8_t> LabelCodes(const std::vector<std::string>& labels);

// The label that a row stands for: its name in a list of labels, or else its one number.
std::string LabelOfRow(Source& source, size_t row);

// Throws InputError unless `label` can be stored in a model and shown.
void RequireLabel(const std::string& label, Source& source, size_t row);

}  // namespace robam::formats
