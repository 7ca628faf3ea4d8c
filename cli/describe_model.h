// What `train`, `import` and `info` say about a model.
#pragma once

#include <string>

#include "command.h"
#include "robam/model.h"

namespace robam::cli {

// The method, the counts, the unstored pairs' labels and the training summary.
Json ModelJson(const Model& model);
// The same for a person.
void PrintModel(const Model& model);

// Reports a model that has just been written to `path`: as JSON or text, and with a warning that
// names any pairs that it does not store. Returns the exit status, a failure if it is partial.
ExitStatus ReportNewModel(const Invocation& call, const Model& model, const std::string& path,
                          double seconds);

std::vector<std::string> UnstoredLabels(const Model& model);

// Whole numbers as JSON integers.
Json NumbersJson(std::span<const double> values);

}  // namespace robam::cli
