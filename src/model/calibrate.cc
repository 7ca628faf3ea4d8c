#include "robam/calibrate.h"

#include <algorithm>
#include <set>

#include "core/reject.h"
#include "kernels/threads/parallel.h"
#include "model/strangers.h"
#include "verdict/verdict.h"

namespace robam {
namespace {

// For each stranger, the pair whose pattern it is.
std::vector<std::optional<size_t>> StoredAmong(const Space& space, const CueSet& strangers,
                                               const Progress& progress) {
  std::vector<std::optional<size_t>> equal(strangers.size());
  kernels::ParallelFor(
      equal.size(), space.CuesPerSearch(strangers),
      [&](size_t begin, size_t end) {
        const auto search = space.SearchOf(strangers.Rows(begin, end - begin));
        for (const Shortlist& list : search->Nearest({.within = 0})) {
          if (!list.kept().empty()) equal[begin] = list.kept().front().index;
          ++begin;
        }
      },
      [&](size_t done) { progress.Step("checking strangers", done, equal.size()); });
  return equal;
}

void RequireNoneStored(const Space& space, const CueSet& strangers, const Progress& progress) {
  const std::vector<std::optional<size_t>> equal = StoredAmong(space, strangers, progress);
  const auto stored = std::ranges::find_if(equal, [](auto pair) { return pair.has_value(); });
  if (stored == equal.end()) return;
  Reject("stranger {} for side {}, counting from 0, is the stored pattern of pair {}. Leave it out",
         stored - equal.begin(), SideName(space.side()), space.pairs().Label(**stored));
}

}  // namespace

OptionSpec StrangersOption() {
  return {"strangers",
          OptionType::kReal,
          "the share of cues that were never stored which may be accepted; by default about 0.02",
          "",
          0,
          1};
}

// Small codes in a lookup are a list to match against, once there are more than a class's worth.
bool IsTextbook(const Model& model, Side side, std::optional<double> share) {
  constexpr size_t kFewestCodesInAList = 16;
  const Strangers& strangers = model.strangers(side);
  return !share && !strangers.share && strangers.given.empty() &&
         SpaceOf(model.pairs(), side).is_small() &&
         (model.memory().traits().has_weights || model.pairs().group_count() < kFewestCodesInAList);
}

double ThresholdOf(const Model& model, Side side, std::optional<double> share,
                   const Progress& progress) {
  if (IsTextbook(model, side, share)) return HUGE_VAL;
  const Strangers& strangers = model.strangers(side);
  if (!share) share = strangers.share;
  if (!share && strangers.given.empty()) return 1;
  const Calibration& calibration = model.calibration(side, progress);
  const double least = 1 / (1.0 + calibration.scores.size());
  const double threshold =
      calibration.Threshold(share.value_or(std::max(kDefaultShareOfStrangers, least)), side);
  // A few patterns leave wide gaps between their scores. To ask for the very rate that the default
  // states must not accept more than the default does.
  const bool as_default =
      strangers.given.empty() && calibration.ShareBelow(threshold) == calibration.ShareBelow(1);
  return as_default ? std::min(threshold, 1.0) : threshold;
}

Model WithStrangersOf(const Model& before, Model edited, const Progress& progress) {
  for (const Side side : DamagedSides(edited.pairs())) {
    Strangers strangers = before.strangers(side);
    if (const auto share = edited.strangers(side).share) strangers.share = share;
    if (!strangers.given.empty()) {
      const Space& space = SpaceOf(edited.pairs(), side);
      const CueSet all = space.Translated(strangers.given, SpaceOf(before.pairs(), side));
      std::vector<size_t> kept;
      for (size_t row = 0; const std::optional<size_t>& pair : StoredAmong(space, all, progress)) {
        if (!pair) kept.push_back(row);
        ++row;
      }
      strangers.given = all.Selected(kept);
    }
    edited = edited.WithStrangers(side, std::move(strangers));
  }
  return edited;
}

Model Calibrate(const Model& model, const Cues& strangers, std::optional<double> share,
                const Progress& progress) {
  const Pairs& pairs = model.pairs();
  const bool none = strangers.a.empty() && strangers.b.empty();
  if (none && !share) Reject("there is nothing to calibrate with. Give strangers, or their share");
  if (DamagedSides(pairs).size() == 1 && !strangers.b.empty())
    Reject("side B holds labels, which are given whole. Give strangers for side A");
  Model calibrated = model;
  for (const Side side : DamagedSides(pairs)) {
    if (strangers[side].empty() && !none) continue;
    Strangers own = model.strangers(side);
    if (share) own.share = share;
    if (!none) {
      strangers[side].RequireFit(side, pairs.width(side));
      own.given = SpaceOf(pairs, side).InOwnForm(strangers[side]);
      RequireNoneStored(SpaceOf(pairs, side), own.given, progress);
    }
    calibrated = calibrated.WithStrangers(side, std::move(own));
    calibrated.calibration(side, progress);
  }
  return calibrated;
}

StrangerRate StrangersAccepted(const Model& model, Side side, const Progress& progress) {
  const Pairs& pairs = model.pairs();
  if (side == Side::kB && DamagedSides(pairs).size() == 1) return {};
  const Calibration& calibration = model.calibration(side, progress);
  const double threshold = ThresholdOf(model, side, std::nullopt, progress);
  // Whatever lies within the certificate is accepted, and scores below 0.
  const double passing = std::max(threshold, 0.0);
  StrangerRate rate{.tried = calibration.scores.size(),
                    .given = !model.strangers(side).given.empty()};
  if (rate.tried > 0) rate.accepted = calibration.ShareBelow(passing);
  if (IsTextbook(model, side, std::nullopt)) return rate;
  std::set<std::pair<size_t, size_t>> named;
  for (const auto& [score, pair, taken_for] : calibration.confusions) {
    if (score < passing && named.emplace(pairs.group(pair), pairs.group(taken_for)).second)
      rate.lookalikes.emplace_back(pair, taken_for);
  }
  return rate;
}

}  // namespace robam
