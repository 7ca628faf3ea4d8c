#include "robam/witness.h"

#include <algorithm>

#include "core/reject.h"
#include "memory/flip_sets.h"
#include "robam/cells.h"
#include "robam/recall.h"
#include "search/posed_rivals.h"
#include "search/poses.h"
#include "space/rivals.h"
#include "verdict/moves.h"

namespace robam {
namespace {

// The far bits, or values, that recall gets wrong.
std::vector<size_t> WrongInRecall(const Model& model, Side from, size_t pair,
                                  MatrixView<const float> cue, const RecallOptions& options) {
  const Pairs& pairs = model.pairs();
  Cues cues;
  cues[from] = SpaceOf(pairs, from).CuesOf(cue);
  const std::vector<float> got =
      RecallCompactly(model, cues, options).On(pairs, Opposite(from)).Values(0);
  const std::vector<float> partner =
      SpaceOf(pairs, Opposite(from)).ValuesOf(from == Side::kA ? pair : pairs.group(pair));
  std::vector<size_t> wrong;
  for (size_t bit = 0; bit < got.size(); ++bit) {
    if (got[bit] != partner[bit]) wrong.push_back(bit);
  }
  return wrong;
}

constexpr RecallOptions kMemoryAlone{.keep_refused_states = true, .plain = true};

// Rounding to floats may bring the cue back across the midpoint, so the step past it grows.
std::optional<Witness> WitnessPastMidpoint(const Model& model, size_t pair, Side from) {
  const Space& space = SpaceOf(model.pairs(), from);
  const std::optional<Neighbour> rival = space.Rivals({&pair, 1}).front();
  for (int digit = -26; rival && digit < 0; ++digit) {
    const double share = model.Stored(pair) ? 0.5 + std::ldexp(1.0, digit) : 0;
    const std::vector<float> cue = space.Towards(pair, rival->index, share);
    const MatrixView row(cue.data(), 1, cue.size());
    const auto search = space.SearchOf(space.CuesOf(row));
    const double distance = search->Distance(0, pair);
    if (share > 0 && distance < search->Distance(0, rival->index)) continue;
    std::vector<size_t> wrong = WrongInRecall(model, from, pair, row, kMemoryAlone);
    if (wrong.empty()) break;
    return Witness{pair, from, {}, cue, std::move(wrong), {}, distance};
  }
  return std::nullopt;
}

}  // namespace

std::optional<Witness> FindWitness(const Model& model, size_t pair, Side from) {
  const Pairs& pairs = model.pairs();
  const int flips = model.ProvedFlips({&pair, 1}, from).front();
  if (std::ranges::count(DamagedSides(pairs), from) == 0) {
    Reject("side B holds labels, which are given whole and so have no witness. Ask for side A");
  }
  const Cells cells(pairs, from);
  if (!cells.has_bits()) return WitnessPastMidpoint(model, pair, from);
  FlipSet set{.pair = pair};
  Steps steps;
  const PoseRange poses = RangeOnSide(pairs, from, model.memory().poses());
  const auto moved =
      flips < 0 ? std::nullopt : NearestMovedRival(SpaceOf(pairs, from), poses, pair, flips + 1);
  // Where that has lowered the radius, the witness is the moved rival itself.
  bool lowered = moved.has_value();
  if (const auto splice = SpaceOf(pairs, from).StepsToSplice(pair);
      splice && std::ssize(*splice->cells) == flips + 1) {
    steps = *splice;
    set.bits = steps.flips;
    lowered = true;
  } else if (lowered) {
    const size_t units = flips + 1;
    set = {pair,
           cells.FlipsTowards(PosedPattern(pairs, from, pair, moved->own_pose),
                              PosedPattern(pairs, from, moved->index, moved->pose), units),
           moved->own_pose};
  } else if (poses.moves()) {
    if (const auto rival = NearestPosedRival(pairs, from, poses, pair)) {
      set = {pair, FlipsTowardsPosedRival(pairs, from, pair, *rival), rival->own_pose};
    }
  } else if (!cells.has_symbols()) {
    if (flips >= 0) set.bits = model.memory().BreakingFlips(pairs, from, pair);
  } else if (const auto rival = NearestRival(pairs, from, pair)) {
    steps = SpaceOf(pairs, from).StepsTowards(pair, rival->pair, flips + 1);
    set.bits = steps.flips;
  }
  std::ranges::sort(set.bits);
  std::vector<size_t> places = steps.cells.value_or(std::vector<size_t>());
  for (size_t k = 0; !steps.cells && k < set.bits.size(); k += cells.flips_per_unit())
    places.push_back(set.bits[k] / cells.bits());
  if (std::ssize(places) != flips + 1) return std::nullopt;

  const Matrix<float> cue = FlippedCues(pairs, from, {&set, 1});
  std::vector<size_t> wrong_bits =
      lowered           ? WrongInRecall(model, from, pair, cue, {})
      : !HasBits(pairs) ? WrongInRecall(model, from, pair, cue, kMemoryAlone)
                        : BitsBrokenBy(model.memory(), pairs, from, {&set, 1}).front();
  if (wrong_bits.empty()) return std::nullopt;
  return Witness{pair,       from,    places, {cue.values().begin(), cue.values().end()},
                 wrong_bits, set.pose};
}

}  // namespace robam
