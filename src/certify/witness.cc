#include "robam/witness.h"

#include <algorithm>

#include "core/reject.h"
#include "memory/flip_sets.h"
#include "robam/cells.h"
#include "search/posed_rivals.h"

namespace robam {

std::optional<Witness> FindWitness(const Model& model, size_t pair, Side from) {
  const Pairs& pairs = model.pairs();
  const int flips = model.ProvedFlips({&pair, 1}, from).front();
  if (std::ranges::count(DamagedSides(pairs), from) == 0) {
    Reject("side B holds labels, which are given whole and so have no witness. Ask for side A");
  }
  const Cells cells(pairs, from);
  FlipSet set{.pair = pair};
  if (const PoseRange poses = RangeOnSide(pairs, from, model.memory().poses()); poses.moves()) {
    if (const auto rival = NearestPosedRival(pairs, from, poses, pair)) {
      set = {pair, FlipsTowardsPosedRival(pairs, from, pair, *rival), rival->own_pose};
    }
  } else if (flips >= 0) {
    set.bits = cells.plain() ? model.memory().BreakingFlips(pairs, from, pair)
                             : FlipsTowardsRival(pairs, from, pair);
  }
  if (std::ssize(set.bits) != int64_t{flips + 1} * cells.flips_per_unit()) return std::nullopt;

  std::vector<size_t> wrong_bits = BitsBrokenBy(model.memory(), pairs, from, {&set, 1}).front();
  if (wrong_bits.empty()) return std::nullopt;
  std::ranges::sort(set.bits);
  const Matrix<float> cue = FlippedCues(pairs, from, {&set, 1});
  std::vector<size_t> places;
  for (size_t k = 0; k < set.bits.size(); k += cells.flips_per_unit())
    places.push_back(set.bits[k] / cells.bits());
  return Witness{pair,       from,    places, {cue.values().begin(), cue.values().end()},
                 wrong_bits, set.pose};
}

}  // namespace robam
