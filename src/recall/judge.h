// Measures cues against the stored pairs, and decides whether their recall can be believed.
#pragma once

#include <span>
#include <vector>

#include "recall/screened_cues.h"
#include "robam/recall.h"

namespace robam {

class Judge {
 public:
  Judge(const Model& model, const RecallOptions& options);

  // Completes `results`, which hold what the recall loop found for the rows of `cues`. There is an
  // entry of `cues` for each side that was given.
  void Complete(std::vector<ScreenedCues>& cues, std::span<RecallResult> results) const;

 private:
  class Distances;

  bool IsGuaranteed(const std::vector<ScreenedCues>& cues, size_t row,
                    const Distances& distances) const;

  const Model& model_;
  const RecallOptions& options_;
  int least_flips_, most_flips_;
};

}  // namespace robam
