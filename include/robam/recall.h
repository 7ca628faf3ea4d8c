// Recalls pairs from damaged cues: Settle runs the memory, and then the pairs and the certificate
// say what its result is worth.
#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "robam/answers.h"
#include "robam/cue_set.h"
#include "robam/model.h"
#include "robam/neighbour.h"
#include "robam/options.h"
#include "robam/pose.h"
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
  // No repair, and no refusal but by the test against chance and `max_distance`.
  bool plain = false;
  // How many pixels a cue on a side with rows and columns may have moved along each axis: 0 to
  // kMaxShift, and kDefaultMaxShift if absent.
  std::optional<int> max_shift;
  // Either asks for `neighbours`: the nearest so many pairs, and those within this distance.
  std::optional<size_t> top;
  std::optional<double> within;
  // Without it nothing is proved, and no cue is guaranteed.
  bool use_certificate = true;
  // The share of strangers that may be accepted, in place of the model's own.
  std::optional<double> strangers;
};

// The options of `robam recall`, and what they come to. Throws InputError for a bad one.
const std::vector<OptionSpec>& RecallOptionSpecs();
RecallOptions RecallOptionsOf(const Settings& settings);

enum class Outcome {
  kStored,     // Settled on a stored pair.
  kInverted,   // The cue is clearly the negative of a stored pattern, or the result is one.
  kNoMatch,    // The answer does not explain the cue, or is too far from it.
  kAmbiguous,  // Settled with bits still unknown.
  kSpurious,   // Settled on a pair that was never stored, or on a blend of vectors.
  kCycle,      // Came back to an earlier state.
  kLimit,      // Still changing after max_rounds.
};
inline constexpr size_t kOutcomeCount = 7;
std::string_view OutcomeName(Outcome outcome);

struct RecallResult {
  Outcome outcome = Outcome::kNoMatch;
  std::optional<size_t> index;  // The pair, for kStored alone.
  // The pair that `distance` is measured to: `index`, or else the one nearest the cue. For a
  // picture of another size, that is by its outlines.
  size_t nearest = 0;
  // sum |cue - pattern| / 2, so a flipped bit costs 1 and an unknown one a half. With both cues,
  // the sum over both sides. The pattern is taken in its `pose`. Grey levels count steps, and text
  // counts edits, or the places that are wrong or unknown; so does every other distance here.
  double distance = 0;
  // The closest rival of `nearest`, if it has one, and how much farther from the cue it lies.
  std::optional<size_t> runner_up;
  double gap = 0;
  int rounds = 0;           // Not counting a last one that changed nothing.
  bool guaranteed = false;  // The cue lies within the certificate.
  // On request. With both cues, the order of updates whose result was kept.
  std::vector<HalfStep> trace;
  std::shared_ptr<const StartState> start;  // With the trace. After a repair, the repaired cue.
  // Where lookup found `nearest` in the cue. With both cues, in the first on which it had moved.
  Pose pose;
  // On request; nearest first. These are the memory's own distances, which no repair changes.
  std::vector<Neighbour> neighbours;
  // The share of the model's strangers that look at least as good. NaN for plain recall, and for a
  // cue that is a label.
  double doubt = NAN;
  // The pair whose patterns are the final state: `index`, or one whose refused state was kept.
  std::optional<size_t> settled_on;
  // For a picture: how many times larger than `nearest` it is, and how far it is turned from that,
  // anticlockwise. Both are estimates, to two decimals and to a degree.
  double scale = 1, degrees = 0;
};

struct Recalled {
  std::vector<RecallResult> results;  // One per cue.
  // Where each cue ended: -1, +1, or 0 for unknown. All is unknown for kNoMatch, and for a negative
  // cue that led to a stored pair. Vectors have no bits: ask CompactlyRecalled::On() for them.
  PerSide<Matrix<int8_t>> states;
};

// The same without a byte for each bit of each cue.
struct CompactlyRecalled {
  std::vector<RecallResult> results;
  // For each cue, side A and then side B. Empty if it ended on the pair `settled_on`, or is all
  // unknown.
  std::vector<std::vector<int8_t>> other_states;

  // For at most `count` cues from `first` on.
  Answers On(const Pairs& pairs, Side side, size_t first = 0, size_t count = SIZE_MAX) const;
  std::vector<int8_t> State(const Pairs& pairs, Side side, size_t cue) const {
    return On(pairs, side, cue, 1).Bits(0);
  }
  Matrix<int8_t> States(const Pairs& pairs, Side side) const { return On(pairs, side).Bits(); }
};

// Whether the side has rows and columns, and over 40 pixels.
bool IsRepairable(const Pairs& pairs, Side side);

// A cue outside the certificate is accepted if its answer explains it better than all but a small
// share of strangers are explained; see robam/calibrate.h. Lookup also repairs: on a repairable
// side it answers with the pair that explains the cue, even if another is nearer.
//
// A cue's result depends on neither the rest of its batch nor the number of threads. With both
// cues, both orders of updating run and the result nearer the cues is kept.
// Throws InputError for a wrong width, an infinite value or a bad option.
[[nodiscard]] Recalled Recall(const Model& model, const Cues& cues,
                              const RecallOptions& options = {}, const Progress& progress = {});
// The same, without making the states until they are asked for.
[[nodiscard]] CompactlyRecalled RecallCompactly(const Model& model, const Cues& given,
                                                const RecallOptions& options = {},
                                                const Progress& progress = {});

}  // namespace robam
