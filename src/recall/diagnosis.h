// Measures cues against the stored pairs, and decides whether their recall can be believed.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "recall/screened_cues.h"
#include "robam/recall.h"

namespace robam {

// Where a batch's answers go.
struct Answers {
  std::span<RecallResult> results;
  PerSide<MatrixView<int8_t>> states;

  void Take(size_t row, RecallResult result, const Settled& run, size_t run_row) const {
    results[row] = std::move(result);
    for (const Side side : kSides) SetState(side, row, run.states[side].Row(run_row));
  }

  // std::ranges::copy would go byte by byte.
  void SetState(Side side, size_t row, std::span<const int8_t> bits) const {
    std::copy_n(bits.data(), bits.size(), &states[side](row, 0));
  }
};

// What one row's final state is to the pairs: `outcome` and `index`, whatever the cue was. Takes
// over the row's `rounds` and `trace`.
RecallResult NameState(const Pairs& pairs, Settled& settled, size_t row);

class Diagnoser {
 public:
  Diagnoser(const Model& model, const RecallOptions& options);

  // Completes `answers`, which hold what the recall loop found for the rows of `cues`. There is an
  // entry of `cues` for each side that was given.
  void Diagnose(std::vector<ScreenedCues>& cues, const Answers& answers) const;

 private:
  class Distances;

  bool IsGuaranteed(const std::vector<ScreenedCues>& cues, size_t row,
                    const Distances& distances) const;

  const Model& model_;
  const RecallOptions& options_;
  int least_flips_, most_flips_;
};

}  // namespace robam
