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

// The far bits that default recall gets wrong.
std::vector<size_t> BitsWrongInRecall(const Model& model, Side from, const FlipSet& set) {
  const Pairs& pairs = model.pairs();
  Cues cues;
  cues[from] = FlippedCues(pairs, from, {&set, 1});
  const std::vector<int8_t> got = RecallCompactly(model, cues).State(pairs, Opposite(from), 0);
  const std::vector<int8_t> partner = pairs.patterns(Opposite(from)).bits.Signs(set.pair);
  std::vector<size_t> wrong;
  for (size_t bit = 0; bit < got.size(); ++bit) {
    if (got[bit] != partner[bit]) wrong.push_back(bit);
  }
  return wrong;
}

}  // namespace

std::optional<Witness> FindWitness(const Model& model, size_t pair, Side from) {
  const Pairs& pairs = model.pairs();
  const int flips = model.ProvedFlips({&pair, 1}, from).front();
  if (std::ranges::count(DamagedSides(pairs), from) == 0) {
    Reject("side B holds labels, which are given whole and so have no witness. Ask for side A");
  }
  const Cells cells(pairs, from);
  FlipSet set{.pair = pair};
  Steps steps;
  const PoseRange poses = RangeOnSide(pairs, from, model.memory().poses());
  const auto moved =
      flips < 0 ? std::nullopt : NearestMovedRival(SpaceOf(pairs, from), poses, pair);
  // Where that has lowered the radius, the witness is the moved rival itself.
  bool lowered = moved && moved->distance <= flips + 1;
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

  std::vector<size_t> wrong_bits =
      lowered ? BitsWrongInRecall(model, from, set)
              : BitsBrokenBy(model.memory(), pairs, from, {&set, 1}).front();
  if (wrong_bits.empty()) return std::nullopt;
  const Matrix<float> cue = FlippedCues(pairs, from, {&set, 1});
  return Witness{pair,       from,    places, {cue.values().begin(), cue.values().end()},
                 wrong_bits, set.pose};
}

}  // namespace robam
