// Turns real pair weights into small whole ones that are as good.
#pragma once

#include <optional>
#include <vector>

#include "train/shen_cruz/weight_judge.h"

namespace robam::tolerance {

struct WholeWeightJob {
  const WeightJudge& judge;
  const Weighting& real;  // Survives `flips`.
  int flips;
  std::vector<Cut> cuts;  // Any that are known for up to `flips` flips. They only save time.
  int lightest;           // The least weight allowed: 0 or 1.
  double heaviest;        // The greatest.
};

// Whole weights that survive job.flips. For a few pairs their largest is the least possible; for
// many they are the coarsest rounding of job.real that was seen to work. Without thresholds a fine
// enough rounding always does.
std::optional<std::vector<double>> SmallWholeWeights(WholeWeightJob job);

}  // namespace robam::tolerance
