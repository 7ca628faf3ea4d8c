#include "robam/recall.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>

#include "kernels/threads/parallel.h"
#include "recall/diagnosis.h"
#include "recall/recall_options.h"
#include "robam/limits.h"

namespace robam {
namespace {

// One scan also gives each result its `listed` nearest pairs.
std::vector<Shortlist> StandingsOf(const Search& search, const Wanted& wanted, size_t listed,
                                   RecallResult* results) {
  if (listed == 0) return search.Nearest(wanted);
  std::vector<Shortlist> lists =
      search.Nearest({.count = std::max(listed, wanted.count), .farthest = wanted.farthest});
  for (size_t cue = 0; cue < lists.size(); ++cue) {
    results[cue].neighbours.assign(lists[cue].kept().begin(), lists[cue].kept().begin() + listed);
    lists[cue] = search.NearestAmong(lists[cue], cue, wanted);
  }
  return lists;
}

}  // namespace

std::string_view OutcomeName(Outcome outcome) {
  constexpr std::string_view kNames[kOutcomeCount] = {
      "stored", "inverted", "no-match", "ambiguous", "spurious", "cycle", "limit"};
  return kNames[static_cast<int>(outcome)];
}

bool IsRepairable(const Pairs& pairs, Side side) { return SpaceOf(pairs, side).is_picture(); }

Answers CompactlyRecalled::On(const Pairs& pairs, Side side, size_t first, size_t count) const {
  count = std::min(count, results.size() - first);
  Answers answers{pairs, side, {}, std::vector<std::vector<int8_t>>(count)};
  answers.stored.reserve(count);
  for (size_t cue = 0; cue < count; ++cue) {
    const std::vector<int8_t>& both = other_states[first + cue];
    if (answers.stored.emplace_back(results[first + cue].settled_on) || both.empty()) continue;
    const int8_t* begin = both.data() + (side == Side::kA ? 0 : pairs.width(Side::kA));
    answers.others[cue].assign(begin, begin + pairs.width(side));
  }
  return answers;
}

void PrepareRecall(const Model& model, const RecallOptions& options, const Progress& progress) {
  if (options.use_certificate) AnswererOf(model, options)->PrepareProofs(false, progress);
  for (const Side side : DamagedSides(model.pairs())) {
    if (!options.plain) model.calibration(side, progress);
  }
}

CompactlyRecalled RecallCompactly(const Model& model, const Cues& given,
                                  const RecallOptions& options, const Progress& progress) {
  const Pairs& pairs = model.pairs();
  const PoseRange poses = model.memory().poses();
  const Cues cues{SpaceOf(pairs, Side::kA).InOwnForm(given.a),
                  SpaceOf(pairs, Side::kB).InOwnForm(given.b)};
  const size_t count = CheckRecall(model, cues, options);
  const std::unique_ptr<Answerer> answerer = AnswererOf(model, options);
  const size_t listed = options.within ? 0 : std::min(options.top.value_or(0), pairs.size());
  RequireMemory(
      1.0 * count * (answerer->StateBytes() + sizeof(RecallResult) + listed * sizeof(Neighbour)),
      fmt::format("recalling {} cues at once", count));
  CompactlyRecalled recalled{std::vector<RecallResult>(count),
                             std::vector<std::vector<int8_t>>(count)};
  const bool both_sides = !given.a.empty() && !given.b.empty();
  if (options.use_certificate) answerer->PrepareProofs(both_sides, progress);

  std::vector<SideRule> rules;
  size_t at_once = both_sides ? CuesPerBatch(pairs) : answerer->CuesAtOnce();
  for (const Side side : kSides) {
    if (given[side].empty()) continue;
    const Space& space = SpaceOf(pairs, side);
    rules.emplace_back(model, side, options, progress);
    at_once = std::min(at_once, space.CuesPerSearch(cues[side], poses));
    // A picture may need a search for each shift.
    if (space.is_picture()) at_once = std::min(at_once, 4 + (size_t{1} << 19) / pairs.size());
  }
  std::atomic<size_t> neighbours = 0;
  kernels::ParallelFor(
      count, EvenShare(count, at_once),
      [&](size_t begin, size_t end) {
        std::vector<SearchedCues> sides;
        for (const Side side : kSides) {
          if (cues[side].empty()) continue;
          SearchedCues searched{SpaceOf(pairs, side), cues[side].Rows(begin, end - begin)};
          searched.search = searched.space.SearchOf(searched.cues, poses);
          searched.standings = StandingsOf(*searched.search, rules[sides.size()].wanted(),
                                           both_sides ? 0 : listed, &recalled.results[begin]);
          sides.push_back(std::move(searched));
        }
        const Outputs outputs{{&recalled.results[begin], end - begin},
                              {&recalled.other_states[begin], end - begin}};
        answerer->Answer(sides, outputs);
        Diagnose(model, options, *answerer, sides, rules, outputs);
        answerer->Finish(sides, outputs);
        if (!options.within) return;
        // Their number is not known beforehand, so there must always be room for as many again.
        for (const RecallResult& result : outputs.results) neighbours += result.neighbours.size();
        RequireMemory(1.0 * neighbours * sizeof(Neighbour),
                      "listing more neighbours within that distance");
      },
      [&](size_t done) { progress.Step("recalling", done, count); });
  return recalled;
}

Recalled Recall(const Model& model, const Cues& cues, const RecallOptions& options,
                const Progress& progress) {
  CompactlyRecalled recalled = RecallCompactly(model, cues, options, progress);
  PerSide<Matrix<int8_t>> states{recalled.States(model.pairs(), Side::kA),
                                 recalled.States(model.pairs(), Side::kB)};
  return {std::move(recalled.results), std::move(states)};
}

}  // namespace robam
