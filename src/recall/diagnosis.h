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
  std::span<std::vector<int8_t>> other_states;  // As in CompactlyRecalled.

  void Take(size_t row, RecallResult result, const Settled& run, size_t run_row) const {
    results[row] = std::move(result);
    if (!results[row].index) SetStates(row, run.states.a.Row(run_row), run.states.b.Row(run_row));
  }

  void SetStates(size_t row, std::span<const int8_t> a, std::span<const int8_t> b) const {
    other_states[row].resize(a.size() + b.size());
    // std::ranges::copy would go byte by byte.
    std::copy_n(b.data(), b.size(), std::copy_n(a.data(), a.size(), other_states[row].data()));
  }
};

// What one row's final state is to the pairs: `outcome` and `index`, whatever the cue was. Takes
// over the row's `rounds` and `trace`.
RecallResult NameState(const Pairs& pairs, Settled& settled, size_t row);

// Completes `answers`, which hold what the memory made of the rows of `cues`. There is an entry of
// `cues` for each side that was given.
void Diagnose(const Model& model, const RecallOptions& options, std::span<ScreenedCues> cues,
              const Answers& answers);

}  // namespace robam
