// A lookup's whole recall is its search: a cue with one nearest pair ends there in one round. It
// settles only for a trace, for cues on both sides, and to break a tie as the caller asks.
#include <algorithm>

#include "core/reject.h"
#include "kernels/threads/parallel.h"
#include "memory/lookup/blend.h"
#include "memory/lookup/lookup.h"
#include "recall/answerer.h"
#include "recall/recall_options.h"

namespace robam {
namespace {

bool IsTie(const Shortlist& list) {
  return list.kept().size() > 1 && list.kept()[0].distance == list.kept()[1].distance;
}

class LookupAnswerer : public Answerer {
 public:
  using Answerer::Answerer;

  // Without poses each cue proves the little that it needs.
  void PrepareProofs(bool both_sides, const Progress& progress) const override {
    if (both_sides || poses().moves()) Answerer::PrepareProofs(both_sides, progress);
  }
  size_t CuesAtOnce() const override {
    return options().trace || options().tie != Tie::kKeep ? Answerer::CuesAtOnce() : SIZE_MAX;
  }
  size_t StateBytes() const override { return 0; }
  bool Repairs(const Space& space) const override { return space.has_ink() && !options().plain; }

  // Weighing takes a second search, and where lookup repairs, the verdict names the accepted pair.
  bool IsProvisional(const SearchedCues& side, size_t row) const override {
    return side.cues.excess(row) > 0 && Repairs(side.space) && !IsTie(side.standings[row]) &&
           !options().trace && options().tie == Tie::kKeep;
  }

  void Answer(std::span<const SearchedCues> sides, const Outputs& outputs) const override {
    if (sides.size() == 2) return AnswerBoth(sides, outputs);
    const SearchedCues& side = sides.front();
    // The standings count a value beyond one, where lookup weighs it.
    std::vector<size_t> weighed;
    for (size_t row = 0; row < side.cues.size(); ++row) {
      if (side.cues.excess(row) > 0 && !IsProvisional(side, row)) weighed.push_back(row);
    }
    std::vector<Shortlist> own;
    if (!weighed.empty()) {
      own = side.standings;
      const CueSet cues = weighed.size() < own.size() ? side.cues.Selected(weighed) : side.cues;
      for (size_t k = 0; Shortlist & list : Weighed(side.space, cues)->Nearest(kWithRival))
        own[weighed[k++]] = std::move(list);
    }
    const std::vector<Shortlist>& found = weighed.empty() ? side.standings : own;
    const bool breaks_ties = options().tie != Tie::kKeep;
    if (options().trace || (breaks_ties && std::ranges::any_of(found, IsTie)))
      Answerer::Answer(sides, outputs);
    Name(found, outputs);
  }

  // Most ties are of strangers, which are refused and need no state.
  void Finish(std::span<const SearchedCues> sides, const Outputs& outputs) const override {
    for (size_t row = 0; sides.size() == 1 && row < outputs.results.size(); ++row) {
      RecallResult& result = outputs.results[row];
      if (result.settled_on || !outputs.other_states[row].empty() ||
          (result.outcome != Outcome::kAmbiguous && !options().keep_refused_states)) {
        continue;
      }
      const CueSet cue = sides[0].cues.Rows(row, 1);
      const std::vector<size_t> nearest = AllNearest(sides[0].space, cue);
      if (nearest.size() == 1) {
        result.settled_on = nearest.front();
        continue;
      }
      const PerSide<std::vector<int8_t>> state = StateOfTie(sides[0].space, cue, nearest);
      outputs.SetStates(row, state.a, state.b);
    }
  }

  Answers Predict(const CueSet& cues, const Progress& progress) const override {
    const Pairs& pairs = model().pairs();
    const Space& space = SpaceOf(pairs, Side::kA);
    if (Repairs(space) || options().tie != Tie::kKeep)
      return PredictByRecall(cues, options(), progress);
    // Where a tie goes to the first, no rival is needed.
    const Wanted wanted = PredictsStored(pairs, Side::kB) ? Wanted() : kWithRival;
    Answers answers{pairs, Side::kB, std::vector<std::optional<size_t>>(cues.size())};
    if (wanted.count > 1) answers.others.resize(cues.size());
    const CueSet own = space.InOwnForm(cues);
    kernels::ParallelFor(
        own.size(), EvenShare(own.size(), space.CuesPerSearch(own, poses())),
        [&](size_t begin, size_t end) {
          const CueSet some = own.Rows(begin, end - begin);
          const auto counted = options().max_distance ? space.SearchOf(some, poses()) : nullptr;
          for (size_t row = 0; const Shortlist& list : Weighed(space, some)->Nearest(wanted)) {
            const size_t pair = list.kept().front().index, cue = begin + row++;
            if (counted && counted->Distance(cue - begin, pair) > *options().max_distance) continue;
            if (!IsTie(list)) {
              answers.stored[cue] = pair;
              continue;
            }
            const CueSet one = own.Rows(cue, 1);
            answers.others[cue] = StateOfTie(space, one, AllNearest(space, one)).b;
          }
        },
        [&](size_t done) { progress.Step("recalling", done, own.size()); });
    return answers;
  }

 protected:
  // Gives each cue its nearest pair. A tie that the caller wants broken is left as it settled.
  void Name(const std::vector<Shortlist>& found, const Outputs& outputs) const {
    for (size_t row = 0; row < found.size(); ++row) {
      const bool tie = IsTie(found[row]);
      if (tie && options().tie != Tie::kKeep) continue;
      RecallResult& result = outputs.results[row];
      result.outcome = tie ? Outcome::kAmbiguous : Outcome::kStored;
      result.index = tie ? std::nullopt : std::optional(found[row].kept().front().index);
      result.rounds = 1;
      outputs.other_states[row].clear();
    }
  }

  PoseRange poses() const { return model().memory().poses(); }

 private:
  std::unique_ptr<Search> Weighed(const Space& space, const CueSet& cues) const {
    return space.SearchOf(cues, poses(), Beyond::kWeighed);
  }

  // Settling weighs the two cues by their bits. Where those mislead, the search has the last word.
  void AnswerBoth(std::span<const SearchedCues> sides, const Outputs& outputs) const {
    Answerer::Answer(sides, outputs);
    if (std::ranges::all_of(sides, [](auto& side) { return side.space.is_spelled(); })) return;
    const auto joint = JointSearch(model().pairs(), *sides[0].search, *sides[1].search);
    const std::vector<Shortlist> found = joint->Nearest(kWithRival);
    Name(found, outputs);
    for (size_t row = 0; options().tie == Tie::kKeep && row < found.size(); ++row) {
      if (!IsTie(found[row])) continue;
      const std::vector<size_t> tied = EquallyNear(*joint, row, found[row].kept());
      outputs.SetStates(row, SharedBits(model().pairs(), Side::kA, tied),
                        SharedBits(model().pairs(), Side::kB, tied));
    }
  }

  // Its own pass finds a stored pattern by hashing.
  std::optional<size_t> PairKnownToHold(Side /*from*/, std::span<const int8_t> /*state*/,
                                        bool /*is_cue_side*/) const override {
    return std::nullopt;
  }

  std::vector<size_t> AllNearest(const Space& space, const CueSet& cue) const {
    const auto search = Weighed(space, cue);
    return EquallyNear(*search, 0, search->NearestTo(0, {2}).kept());
  }

  // What the equally near pairs agree on. Where they do not, the cue's own bits stand.
  static PerSide<std::vector<int8_t>> StateOfTie(const Space& space, const CueSet& cue,
                                                 const std::vector<size_t>& tied) {
    PerSide<std::vector<int8_t>> state{SharedBits(space.pairs(), Side::kA, tied),
                                       SharedBits(space.pairs(), Side::kB, tied)};
    Matrix<float> room;
    std::vector<int8_t>& own = state[space.side()];
    std::ranges::transform(own, cue.Floats(room).Row(0), own.begin(), [](int8_t bit, float value) {
      return bit != 0 ? bit : static_cast<int8_t>((value > 0) - (value < 0));
    });
    return state;
  }
};

// Without bits nothing can settle, so recall is one pass. Cues on both sides add their distances.
class OnePassAnswerer final : public LookupAnswerer {
 public:
  OnePassAnswerer(const Model& model, const RecallOptions& options)
      : LookupAnswerer(model, options) {
    if (!options.trace && options.tie == Tie::kKeep) return;
    Reject("{} follows the signs of bits, which vectors lack. Leave it out",
           options.trace ? "--trace" : "--tie");
  }

  void PrepareProofs(bool both_sides, const Progress& progress) const override {
    LookupAnswerer::PrepareProofs(both_sides || beta_.has_value(), progress);
  }
  bool Repairs(const Space& space) const override {
    return !beta_ && LookupAnswerer::Repairs(space);
  }

  void Answer(std::span<const SearchedCues> sides, const Outputs& outputs) const override {
    if (sides.size() == 1) LookupAnswerer::Answer(sides, outputs);
    if (sides.size() == 2) {
      const auto joint = JointSearch(model().pairs(), *sides[0].search, *sides[1].search);
      Name(joint->Nearest(kWithRival), outputs);
    }
    for (size_t row = 0; beta_ && row < outputs.results.size(); ++row) {
      RecallResult& result = outputs.results[row];
      const auto decides = [&](const SearchedCues& side) {
        return HoldsMajority(side.space, *side.search, row, *result.index, *beta_);
      };
      if (!result.index || std::ranges::any_of(sides, decides)) continue;
      result.outcome = Outcome::kSpurious;
      result.index.reset();
    }
  }
  void Finish(std::span<const SearchedCues> sides, const Outputs& outputs) const override {
    if (!beta_) LookupAnswerer::Finish(sides, outputs);
  }
  Answers Predict(const CueSet& cues, const Progress& progress) const override {
    if (beta_) return PredictByRecall(cues, WithoutRefusal(options()), progress);
    return LookupAnswerer::Predict(cues, progress);
  }

 private:
  std::optional<double> beta_ = model().memory().beta();
};

}  // namespace

std::unique_ptr<Answerer> AnswererOf(const Model& model, const RecallOptions& options) {
  if (!HasBits(model.pairs())) return std::make_unique<OnePassAnswerer>(model, options);
  if (model.memory().is_lookup()) return std::make_unique<LookupAnswerer>(model, options);
  return std::make_unique<Answerer>(model, options);
}

}  // namespace robam
