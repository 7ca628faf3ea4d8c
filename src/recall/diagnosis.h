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

// Completes `answers`, which hold what the memory made of the rows of `cues`. There is an entry of
// `cues` for each side that was given.
void Diagnose(const Model& model, const RecallOptions& options, std::span<ScreenedCues> cues,
              const Answers& answers);

// Makes the proofs that Diagnose would otherwise make on a thread that cannot report progress.
void PrepareProofs(const Model& model, bool both_sides, const Progress& progress);

}  // namespace robam
