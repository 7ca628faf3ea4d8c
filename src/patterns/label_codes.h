// The patterns that stand for labels.
#pragma once

#include <string>
#include <vector>

#include "robam/matrix.h"

namespace robam {

// Equal labels get equal codes. Up to 1023 different ones are orthogonal; more are random codes of
// 256 bits.
Matrix<int8_t> LabelCodes(const std::vector<std::string>& labels);

}  // namespace robam
