#include "robam/witness.h"

#include <algorithm>

#include "core/reject.h"
#include "memory/flip_sets.h"
#include "patterns/posed_rivals.h"

namespace robam {

std::optional<Witness> FindWitness(const Model& model, size_t pair, Side from) {
  const Pairs& pairs = model.pairs();
  const int flips = model.ProvedFlips({&pair, 1}, from).front();
  if (std::ranges::count(DamagedSides(pairs), from) == 0) {
    Reject("side B holds labels, which are given whole and so have no witness. Ask for side A");
  }
  FlipSet set{.pair = pair};
  if (const PoseRange poses = RangeOnSide(pairs, from, model.memory().poses()); poses.moves()) {
    if (const auto rival = NearestPosedRival(pairs, from, poses, pair)) {
      set = {pair, FlipsTowardsPosedRival(pairs, from, pair, *rival), rival->own_pose};
    }
  } else if (flips >= 0) {
    set.bits = model.memory().BreakingFlips(pairs, from, pair);
  }
  if (std::ssize(set.bits) != flips + 1) return std::nullopt;

  std::vector<size_t> wrong_bits = BitsBrokenBy(model.memory(), pairs, from, {&set, 1}).front();
  if (wrong_bits.empty()) return std::nullopt;
  std::ranges::sort(set.bits);
  const Matrix<float> cue = FlippedCues(pairs, from, {&set, 1});
  return Witness{pair,       from,    set.bits, {cue.values().begin(), cue.values().end()},
                 wrong_bits, set.pose};
}

}  // namespace robam
