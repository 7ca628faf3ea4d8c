// Measures how a model recalls its own pairs under damage and attack.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "robam/options.h"
#include "robam/recall.h"
#include "robam/statistic.h"

namespace robam {

struct AttackInfo {
  std::string name, help;
  std::vector<OptionSpec> options;
};
// An attack is named by a spec, "name:key=value,...", as in "pgd:eps=0.8,steps=20".
std::vector<AttackInfo> ListAttacks();

// What Evaluate runs when it is given no attack. Budgets of flips follow the patterns' size.
std::vector<std::string> StandardAttacks(const Pairs& pairs);

// An attack that the caller supplies.
struct OwnAttack {
  std::string name;
  // Returns a damaged copy of every pattern on side `from`, on the scale of -1..+1 with 0 or NaN
  // for unknown; vectors keep their own scale, with NaN. It runs on the calling thread, and should
  // give the same cues for the same arguments.
  std::function<Matrix<float>(const Model& model, Side from, uint64_t seed, uint64_t trial)> damage;
  std::string sweep;  // As in EvaluationRow, if it is a point on a curve.
  double strength = 0;
};
// Throws InputError if two of these would give their rows the same name.
void CheckOwnAttacks(const std::vector<std::string>& specs, const std::vector<OwnAttack>& own);

// A memory that the caller supplies. Attacks are aimed at the model, and this gets their cues.
struct OwnMemory {
  // Returns the far side for each cue. Both are on the scale of OwnAttack. It runs on the calling
  // thread. An answer is right if its signs are, or if as a vector it lies within its partner's
  // radius. One that is all unknown is a refusal.
  std::function<Matrix<float>(const Pairs& pairs, Side from, MatrixView<const float> cues)> answer;
  bool both_ways = true;  // Otherwise it gets only cues for A.
  // If set, an answer is right instead if its summed squared error is at most this.
  std::optional<double> most_error;
};

struct EvaluateOptions {
  // Specs. One option of a spec may list several values, as in "noise:sigma=0.5,1,2", which sweeps
  // it.
  std::vector<std::string> attacks;
  int trials = 3;  // Each damages every pair once.
  uint64_t seed = 0;
  std::optional<size_t> pairs;  // Attack only the first so many.
  bool sign_first = false;      // Take each damaged cue's sign before recall.
  bool with_lookup = true;      // Also run each attack on nearest-neighbour lookup.
  RecallOptions recall;
  // If set, receives the damaged cues of each row's first trial, one for each pair.
  std::function<void(const std::string& attack, Side from, const Matrix<float>& cues)> on_cues;
  // A measured chip to run on, as the map that Faults in robam/chips.h takes.
  std::optional<Matrix<double>> faults;
  std::vector<OwnAttack> own_attacks;  // Their rows follow those of `attacks`.
  // Where attacking every pair of a large model would be slow, attack a random sample of them. Its
  // size follows from the pairs and the row's own attack. `pairs` or `on_cues` turns this off.
  bool sample = false;
  std::optional<OwnMemory> own_memory;  // It is scored in place of the model.
};

// The options of `robam evaluate`, and what they come to. Throws InputError for a bad one, or with
// `test_set` for any that EvaluateCues would not read.
const std::vector<OptionSpec>& EvaluateOptionSpecs();
EvaluateOptions EvaluateOptionsOf(std::vector<std::string> attacks, const Settings& settings,
                                  bool test_set = false);

// Each Statistic is over the trials.
struct Score {
  // Mean squared errors against the stored -1/+1 patterns: of the damaged cue, and of the recalled
  // far side. The latter is 4 times the rate of wrong bits, with 1 for each bit left unknown.
  Statistic input_mse, output_mse;
  // The fraction of cues whose far side has no wrong or unknown bit, and is not called inverted.
  // This is the memory's own result, whether or not recall then refuses it.
  Statistic recalled;
  std::array<size_t, kOutcomeCount> outcomes{};  // Counts over all trials, indexed by Outcome.
  // The fractions of cues that end as kStored: with the right far side, and with a wrong one.
  Statistic accepted, misled;
};

struct EvaluationRow {
  std::string attack;
  Side from = Side::kA;
  Score score;
  // The yardstick: plain lookup on the same pairs, with the attack aimed at it. Faults in weights
  // have none.
  std::optional<Score> lookup;
  // For `worst`: the attacks that it ran, and each one's own score.
  std::vector<std::pair<std::string, Score>> parts;
  // In a sweep: "noise:sigma" followed by any fixed options, and this row's value. Otherwise empty.
  std::string sweep;
  double strength = 0;
  size_t pairs = 0;      // That each trial attacked; for a test set, its cues.
  bool sampled = false;  // Whether those are a random sample.
  // For `worst`: the pairs that no gradient attack was run on, since it is proved to do them no
  // more harm than another part. It has `rival`'s score for them; if they are all, it is not
  // listed.
  size_t spared_pairs = 0;
};

// One row for each attack and side; where B holds labels, only from A, and an attack on pictures
// only from a side that has rows and columns. Results depend on the seed, but not on the threads or
// on which other attacks are run. Throws InputError for a bad spec before any work is done.
std::vector<EvaluationRow> Evaluate(const Model& model, const EvaluateOptions& options = {},
                                    const Progress& progress = {});

// Scores recall from the caller's own cues on side `from`. Each of `truths` is the far side that
// its cue should give, by its signs; one that is all unknown says that the cue was never stored.
// The row is called "given", its `input_mse` is NaN, and its `recalled` is the share that Predict
// gets right. Of the options it reads `sign_first`, `with_lookup`, `recall`, `faults` and
// `own_memory`. Throws InputError if the counts or widths do not fit.
EvaluationRow EvaluateCues(const Model& model, Side from, const CueSet& cues, const CueSet& truths,
                           const EvaluateOptions& options = {}, const Progress& progress = {});

// Every pattern of one side, damaged as in Evaluate's first trial. Throws InputError for a sweep,
// and for an attack that damages the weights or leaves that side alone. Typos may add whole cells.
Matrix<float> AttackedCues(const Model& model, const std::string& attack, Side from,
                           uint64_t seed = 0, const Progress& progress = {});

// For each pair, the smallest budgets at which an attack was seen to make recall fail: upper bounds
// to set beside a certificate that is not exact. 0 if the clean cue fails, and -1 if nothing did.
struct BreakingPoints {
  std::vector<int> flips;
  std::vector<double> eps;
};
BreakingPoints SmallestBreaks(const Model& model, Side from, const Progress& progress = {});
// The same with one entry for each of the `chosen` pairs, since every pair takes many attacks.
BreakingPoints SmallestBreaks(const Model& model, Side from, const std::vector<size_t>& chosen,
                              const Progress& progress);

}  // namespace robam
