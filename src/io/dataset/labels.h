// Labels as a side of their own.
#pragma once

#include <string>

#include "io/source.h"

namespace robam::formats {

// The label that a row stands for: its name in a list of labels, or else its one number.
std::string LabelOfRow(Source& source, size_t row);

// Throws InputError unless `label` can be stored in a model and shown.
void RequireLabel(const std::string& label, Source& source, size_t row);

}  // namespace robam::formats
