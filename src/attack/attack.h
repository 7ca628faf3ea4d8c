// An attack damages the cues of stored pairs, the memory's weights, or both.
#pragma once

#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include "core/random.h"
#include "robam/evaluate.h"
#include "robam/options.h"
#include "robam/recall.h"
#include "space/space.h"

namespace robam {

// How far an attack may move each cue.
struct DamageLimit {
  enum Unit { kEps, kFlips };  // The largest change to any value, or the number of flipped bits.
  Unit unit = kEps;
  std::vector<double> sizes;  // One for each cue.
};

// What one damaged cue did.
struct CueScore {
  double input_mse = 0, output_mse = 0;
  Outcome outcome = Outcome::kStored;
  bool recalled = false;  // As Score::recalled.
  bool accepted = false,
       misled = false;  // Ended as kStored: on the right far side, on a wrong one.

  bool WorseThan(const CueScore& other) const {
    return std::tuple(output_mse, !recalled, misled, !accepted) >
           std::tuple(other.output_mse, !other.recalled, other.misled, !other.accepted);
  }
};

// The memory under attack, as it is really used.
struct Target {
  const Model& model;
  Side from;
  RecallOptions recall;
  bool sign_first = false;
  const OwnMemory* own = nullptr;  // If set, it is scored, though attacks still aim at `model`.

  CueSet Shown(const CueSet& cues) const;  // After `sign_first`.
};

// Recalls from a test set, and compares the far side with `truths`. A cue is recalled if Predict
// would get it right. It leaves `input_mse` at 0.
std::vector<CueScore> ScoreTestSet(const Target& target, const CueSet& cues, const CueSet& truths,
                                   const Progress& progress);

// The same for the target's own memory.
std::vector<CueScore> ScoreOwnMemory(const Target& target, const CueSet& cues,
                                     const CueSet& truths);

struct Attack;

// A batch of cues to damage: those of the `chosen` pairs.
struct AttackJob {
  const Target& target;
  std::span<const size_t> chosen;
  Matrix<float> clean;
  const Options& options;
  DamageLimit limit;  // For attacks that take `eps` or `flips`.
  uint64_t seed, trial;

  const Pairs& pairs() const { return target.model.pairs(); }
  const Space& space() const { return SpaceOf(pairs(), target.from); }
  const Memory& memory() const { return target.model.memory(); }
  std::span<const int8_t> Partner(size_t row) const {
    return pairs().bits(Opposite(target.from)).Row(chosen[row]);
  }
  // A stream for each cue, so that batches and threads change nothing.
  Random RandomFor(size_t row) const {
    return Random(seed, {trial, static_cast<uint64_t>(target.from), chosen[row]});
  }
  // Whole cells of text may follow the side's last.
  Matrix<float> DamagedBy(const Attack& attack) const;
  // Recalls from one damaged cue for each row of `clean`. `plain`, unless it is empty, receives the
  // scores of the same recall without refusal.
  std::vector<CueScore> RecallFrom(const Matrix<float>& cues, std::span<CueScore> plain = {}) const;
  // For each row, the candidate that does most harm.
  Matrix<float> WorstOf(std::vector<Matrix<float>> candidates) const;
};

struct Attack {
  std::string name;
  std::string help;  // One line.
  std::vector<OptionSpec> options;
  // Null for `worst`, which stands for the attacks of PartsOfWorst().
  Matrix<float> (*damage_cues)(const AttackJob& job) = nullptr;
  bool random = false;  // Whether trials can differ.
  std::shared_ptr<const Memory> (*damage_weights)(const Memory& memory, const Options& options,
                                                  Random& random) = nullptr;
  // It leaves out a side that lacks this.
  struct Need {
    bool (*met)(const Pairs& pairs, Side side) = nullptr;
    const char *what = "", *training = "";
  } needs;
};
inline constexpr Attack::Need kNeedsPicture{HasRowsAndColumns, "rows and columns",
                                            "on pictures or with --size"};

const std::vector<Attack>& Attacks();

// `eps` and `flips`, for attacks that take either as their budget.
std::vector<OptionSpec> LimitOptions();
OptionSpec EpsOption(std::string default_value);

// One attack of a sweep, or an attack that stands alone. The members are as in EvaluationRow.
struct AttackPoint {
  std::string spec, sweep;
  double strength = 0;
};
// Throws InputError for a spec that sweeps two options, or that is given twice.
std::vector<AttackPoint> ExpandAttacks(const std::vector<std::string>& specs);
// Throws InputError, listing the attacks, if there is none of that name.
const Attack& AttackNamedIn(std::string_view spec);

// An attack with its options, as a spec names it.
struct ChosenAttack {
  // Throws InputError for a bad spec, or one that does not suit `model`.
  ChosenAttack(const std::string& text, const Model& model);
  explicit ChosenAttack(const OwnAttack& given);

  // `chosen` must outlive the job.
  AttackJob Job(const Target& target, std::span<const size_t> chosen, uint64_t seed,
                uint64_t trial) const;

  // The sides that it damages.
  std::vector<Side> Sides(const Pairs& pairs) const;
  bool Takes(std::string_view option) const;
  bool TrialsDiffer() const;

  std::string spec;
  const Attack* attack;
  Options options;
  const OwnAttack* own = nullptr;  // If set, its cues take the place of the attack's.
};

// What an attack of the caller's gives, checked, and with 0 for unknown.
Matrix<float> OwnCues(const OwnAttack& attack, const Model& model, Side from, uint64_t seed,
                      uint64_t trial);

// Every attack that can keep within the budget of `worst`, with its other options at their
// defaults.
std::vector<ChosenAttack> PartsOfWorst(const ChosenAttack& worst, const Model& model);
bool FollowsGradient(const ChosenAttack& part);
// The places in `chosen` of the pairs to which such a part might do more harm than the other parts.
// With a budget of flips, it is proved to do the same as the first part to every other pair. With
// eps, it is all the places or none. `lookup` says whether plain lookup is what is scored.
std::vector<size_t> PlacesOpenToGradients(const Target& target, bool lookup,
                                          const ChosenAttack& worst, std::span<const size_t> chosen,
                                          const Progress& progress);

}  // namespace robam
