// Recalls pairs from damaged cues: Settle runs the memory, and then the pairs and the certificate
// say what its result is worth.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "robam/model.h"
#include "robam/settle.h"

namespace robam {

struct RecallOptions {
  // A round updates the far side, then the cue's side. At least 1.
  int max_rounds = 100;
  Tie tie = Tie::kKeep;
  // A cue farther than this from its answer is no match.
  std::optional<double> max_distance;
  bool trace = false;
  // Gives the state that the memory ended in even where the cue is refused, to measure the memory.
  bool keep_refused_states = false;
};

enum class Outcome {
  kStored,     // Settled on a stored pair.
  kInverted,   // The cue is clearly the negative of a stored pattern, or the result is one.
  kNoMatch,    // No known bit, too far, or no more like the result than chance would be.
  kAmbiguous,  // Settled with bits still unknown.
  kSpurious,   // Settled on a pair that was never stored.
  kCycle,      // Came back to an earlier state.
  kLimit,      // Still changing after max_rounds.
};
inline constexpr size_t kOutcomeCount = 7;
std::string_view OutcomeName(Outcome outcome);

struct RecallResult {
  Outcome outcome = Outcome::kNoMatch;
  std::optional<size_t> index;  // The pair, for kStored alone.
  // The pair that `distance` is measured to: `index`, or else the one nearest the cue.
  size_t nearest = 0;
  // sum |cue - pattern| / 2, so a flipped bit costs 1 and an unknown one a half. With both cues,
  // the sum over both sides.
  double distance = 0;
  // The closest rival of `nearest`, if it has one, and how much farther from the cue it lies.
  std::optional<size_t> runner_up;
  double gap = 0;
  int rounds = 0;           // Not counting a last one that changed nothing.
  bool guaranteed = false;  // The cue lies within the certificate.
  // On request. With both cues, the order of updates whose result was kept.
  std::vector<HalfStep> trace;
};

struct Recalled {
  std::vector<RecallResult> results;  // One per cue.
  // Where each cue ended: -1, +1, or 0 for unknown. All is unknown for kNoMatch, and for a negative
  // cue that led to a stored pair.
  PerSide<Matrix<int8_t>> states;
};

// A cue's result depends on neither the rest of its batch nor the number of threads. With both
// cues, both orders of updating run and the result nearer the cues is kept.
// Throws InputError for a wrong width, an infinite value or a bad option.
[[nodiscard]] Recalled Recall(const Model& model, const Cues& cues,
                              const RecallOptions& options = {}, const Progress& progress = {});

}  // namespace robam
