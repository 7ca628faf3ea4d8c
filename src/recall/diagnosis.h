// Sets what the memory made of some cues beside the pairs, the certificate and the verdict.
#pragma once

#include <optional>
#include <span>

#include "recall/answerer.h"
#include "verdict/verdict.h"

namespace robam {

// How the cues of one side are judged throughout a recall.
struct SideRule {
  // Calibrates the model if it must. Throws InputError for a share of strangers that is too small.
  SideRule(const Model& model, Side side, const RecallOptions& options, const Progress& progress);

  Wanted wanted() const;  // Of the search, for the standings.

  // Both are absent for plain recall and for labels, which have only the test against chance.
  const Calibration* calibration = nullptr;
  std::optional<Examiner> examiner;
  double threshold = HUGE_VAL;
  bool textbook = false;
};

// Completes `outputs`, which hold the answerer's results. `rules` has an entry for each of `sides`.
void Diagnose(const Model& model, const RecallOptions& options, const Answerer& answerer,
              std::span<const SearchedCues> sides, std::span<const SideRule> rules,
              const Outputs& outputs);

// Whether a cue is clearly the negative of a stored pattern, and none of them.
bool IsNegative(const SearchedCues& side, const SideRule& rule, size_t row,
                const Evidence& evidence, PoseRange poses);

}  // namespace robam
