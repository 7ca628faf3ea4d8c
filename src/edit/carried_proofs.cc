// A pair's proof on one side rests on its nearest rival, and on patterns that are nearer still. So
// it stands if every pattern that came or went lies farther off, in whatever poses the two may
// take.
#include "edit/carried_proofs.h"

#include <algorithm>

#include "memory/lookup/lookup.h"
#include "model/proofs.h"
#include "search/pattern_index.h"
#include "search/poses.h"
#include "verdict/moves.h"

namespace robam::editing {
namespace {

// Pair k of `after` was pair kept[k] of `before`.
struct Edit {
  const Model &before, &after;
  std::span<const size_t> changed;
  std::vector<size_t> kept;

  const Pairs& larger() const {
    return (before.pairs().size() > after.pairs().size() ? before : after).pairs();
  }
};

// New patterns may widen the frame, or turn the paper.
bool KeepsItsPictures(const Edit& edit, Side side) {
  const Pairs &old = edit.before.pairs(), &now = edit.after.pairs();
  size_t pair = 0;
  const auto is_same = [&](size_t was) {
    return old.patterns(side).bits.Key(was) == now.patterns(side).bits.Key(pair++);
  };
  return HasRowsAndColumns(now, side) && old.patterns(side).shape == now.patterns(side).shape &&
         Cells(old, side) == Cells(now, side) &&
         IndexOf(old, side).paper() == IndexOf(now, side).paper() &&
         std::ranges::all_of(edit.kept, is_same);
}

// For each kept pair. Empty if they are better proved afresh.
std::vector<bool> ProofsThatStand(const Edit& edit, Side side, const Progress& progress) {
  const Space& space = SpaceOf(edit.larger(), side);
  const PoseRange own = edit.after.memory().poses();
  const std::vector<Pose> shifts = PosesIn({(space.is_picture() ? WithShifts(own) : own).shifts});
  const Radii& proved = edit.before.certificate().from[side];
  if (edit.changed.size() * shifts.size() > 4 * edit.kept.size() || proved.eps.empty() ||
      !KeepsItsPictures(edit, side)) {
    return {};
  }
  std::vector<float> least(space.pairs().size(), HUGE_VALF);
  for (size_t done = 0; const size_t pair : edit.changed) {
    progress.Step("comparing poses", done++, edit.changed.size());
    for (const Pose shift : shifts) {
      const auto search = space.SearchOf(PosedCues(space.pairs(), side, pair, {&shift, 1}), own);
      const auto& [distances, errors] = search->Table();
      for (size_t other = 0; other < least.size(); ++other)
        least[other] = std::min<double>(least[other], distances(0, other) - errors[0]);
    }
  }
  // The flips may have been lowered, but eps rises with the distance of the nearest rival.
  std::vector<bool> stands;
  for (const size_t pair : edit.kept) {
    const int distance = std::max(1, static_cast<int>(least[pair]));
    stands.push_back(proved.flips[pair] >= 0 &&
                     EpsBeforeTie(distance, space.pairs().width(side)) > proved.eps[pair]);
  }
  return stands;
}

}  // namespace

Model WithProofsCarried(const Model& before, const Model& after, std::span<const size_t> changed,
                        const Progress& progress) {
  const Pairs& pairs = after.pairs();
  const Memory& memory = after.memory();
  if (!before.certified() || after.certified_only_on_request() ||
      !AreProvedAlike(before.memory(), memory)) {
    return after;
  }
  Edit edit{before, after, changed};
  for (size_t pair = 0; pair < edit.larger().size(); ++pair) {
    if (!std::ranges::binary_search(changed, pair)) edit.kept.push_back(pair);
  }
  PerSide<std::vector<bool>> stands{ProofsThatStand(edit, Side::kA, progress),
                                    ProofsThatStand(edit, Side::kB, progress)};
  if (stands.a.empty() && stands.b.empty()) return after;

  // With shared partners one pair can make a certificate inexact, and it does not say which. So
  // more and more are proved again, until such a pair is found or none is left.
  const Certificate& old = before.certificate();
  const std::vector<bool> all(pairs.size(), true);
  Certificate fresh = CertifyChosen(memory, pairs, all, progress, stands);
  const bool in_doubt = pairs.many_to_one() && !old.exact;
  for (size_t count = 1; in_doubt && fresh.exact && count < 2 * pairs.size(); count *= 2) {
    for (const Side side : kSides)
      std::fill_n(stands[side].begin(), std::min(count, stands[side].size()), false);
    fresh = CertifyChosen(memory, pairs, all, progress, stands);
  }
  // Nor may a pair that is not stored have a say in that.
  if (pairs.many_to_one() && fresh.StoredCount() < pairs.size()) return after;

  LowerForMovedRivals(fresh, pairs, memory.poses(), progress);
  for (const Side side : kSides) {
    for (size_t pair = 0; pair < stands[side].size(); ++pair) {
      if (!stands[side][pair] || !fresh.Stored(pair)) continue;
      fresh.from[side].flips[pair] = old.from[side].flips[edit.kept[pair]];
      fresh.from[side].eps[pair] = old.from[side].eps[edit.kept[pair]];
    }
  }
  Model model(pairs, after.shared_memory(), after.provenance(), std::move(fresh));
  for (const Side side : DamagedSides(pairs))
    model = model.WithStrangers(side, after.strangers(side));
  return model;
}

}  // namespace robam::editing
