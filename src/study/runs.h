#pragma once

#include <string_view>

#include "robam/runtime.h"

namespace robam {

bool DamagesWeights(std::string_view spec);

// Reports whatever happens within one run as step `done` of the whole study, so that the time left
// is the study's. `progress` must outlive the result.
Progress WithinRun(const Progress& progress, std::string_view stage, double done, double total);

}  // namespace robam
