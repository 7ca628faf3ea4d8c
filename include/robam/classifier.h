// Lookup as a classifier of samples whose features are any real numbers. All features share one
// scale, which is cut into levels.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "robam/recall.h"
#include "robam/source.h"

namespace robam {

// How to read the samples, and which of them to store. Their classes are the labels of side B.
struct ClassifierPlan {
  // As the options of reading take them. Both are spelled out, so that nothing is guessed later.
  std::string coding;
  std::optional<int> levels;  // Absent for bits.
  // A pattern can have only one class. So this has, for each, the first sample of its commonest
  // class; in a tie, of the class that comes first. In rising order.
  std::vector<size_t> kept;
  size_t overruled = 0;  // The samples whose pattern is kept with another class.
};

// `scale` may set "coding", "levels" and "threshold", as for reading pairs. By default the scale
// runs from the least value to the largest. It has 2 levels for two-valued data or a threshold, one
// for each value of whole numbers that span at most 16, and otherwise 17.
// Throws InputError for a bad setting or value, and unless there is a class for each sample.
ClassifierPlan PlanClassifier(Source samples, std::span<const int64_t> classes,
                              const Settings& scale = {}, const Progress& progress = {});

// As Classify, for samples on the model's own scale whatever their range. The memory counts a grey
// past an end of the scale as that end, but `max_distance` also counts the steps beyond it.
[[nodiscard]] std::vector<std::optional<size_t>> ClassifySamples(const Model& model, Source samples,
                                                                 const RecallOptions& options = {},
                                                                 const Progress& progress = {});

}  // namespace robam
