#include "robam/recall.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <numeric>

#include "kernels/large_matrix.h"
#include "kernels/threads/parallel.h"
#include "memory/lookup/lookup.h"
#include "recall/crisp_lookup.h"
#include "recall/diagnosis.h"
#include "recall/radius.h"
#include "recall/recall_options.h"
#include "recall/rounds.h"
#include "robam/cells.h"
#include "robam/limits.h"
#include "search/pattern_index.h"

namespace robam {
namespace {

// A label that many patterns share cannot choose between them, so side A's own state does. Returns
// nothing if `b` is equally near two labels.
std::optional<size_t> NearestMember(const Pairs& pairs, PoseRange poses, std::span<const float> a,
                                    std::span<const float> b) {
  std::optional<size_t> label = IndexOf(pairs, Side::kB).Find(b);
  if (!label) {
    const PosedPatterns labels(pairs, Side::kB, Pose{});
    const auto [overlaps, errors] = labels.Screen({b.data(), 1, b.size()});
    const auto nearest = labels.Nearest(b, overlaps.values(), errors[0]);
    if (!OneGroup(pairs, nearest)) return std::nullopt;
    label = nearest.front();
  }
  const PosedPatterns patterns(pairs, Side::kA, poses);
  std::optional<size_t> best;
  double best_overlap = 0;
  for (const size_t member : pairs.Members(*label)) {
    const double overlap = patterns.BestFit(a, member).overlap;
    if (best && overlap <= best_overlap) continue;
    best = member;
    best_overlap = overlap;
  }
  return best;
}

// A stored pattern is known to give its partner, which saves most of a recall's passes.
Settled SettleModel(const Model& model, const Cues& start, Side first,
                    const RecallOptions& options) {
  const Pairs& pairs = model.pairs();
  const auto known_pass = [&](Side from, const PerSide<SideStates>& states, size_t row) {
    std::optional<size_t> pair;
    if (from == Side::kB && pairs.many_to_one()) {
      pair =
          NearestMember(pairs, model.memory().poses(), states.a.Values(row), states.b.Values(row));
    } else if (!options.trace && options.use_certificate && !IsPlainLookup(model.memory())) {
      pair = IndexOf(pairs, from).Find(states[from].Bits(row));
      if (pair && !model.Stored(*pair)) pair.reset();
      // The cue's own pass is always computed, so that attacks still put the certificate to the
      // test.
      if (!pair && from != first) pair = CoveringPair(model, from, states[from].Bits(row));
    }
    return pair ? pairs.bits(Opposite(from)).Row(*pair) : std::span<const int8_t>();
  };
  return RunRounds(model.memory(), start, first, {options.max_rounds, options.tie, options.trace},
                   known_pass);
}

// Lookup's whole recall is its search: a cue with one nearest pair ends there in one round. Answers
// those cues, and returns the rest.
std::vector<size_t> AnswerByLookup(const Pairs& pairs, std::span<const std::vector<size_t>> found,
                                   const Answers& answers) {
  std::vector<size_t> tied_rows;
  for (size_t row = 0; row < found.size(); ++row) {
    if (OneGroup(pairs, found[row])) {
      answers.results[row] = {.outcome = Outcome::kStored, .index = found[row][0], .rounds = 1};
    } else {
      tied_rows.push_back(row);
    }
  }
  return tied_rows;
}

void RecallFromOneSide(const Model& model, const ScreenedCues& cues, const RecallOptions& options,
                       const Answers& answers) {
  const Pairs& pairs = model.pairs();
  std::vector<size_t> rows(answers.results.size());
  std::iota(rows.begin(), rows.end(), 0);
  std::vector<std::vector<size_t>> found;
  if (model.memory().is_lookup()) found = cues.LookedUp();
  if (!found.empty() && !options.trace) rows = AnswerByLookup(pairs, found, answers);
  if (rows.empty()) return;

  Matrix<float> picked;
  if (rows.size() < cues.values.rows()) picked = Matrix<float>::FromRows(cues.values, rows);
  Cues start;
  start[cues.side] = picked.empty() ? cues.values : picked;
  Settled run = SettleModel(model, start, cues.side, options);
  for (size_t i = 0; i < rows.size(); ++i) {
    const size_t row = rows[i];
    RecallResult& result = answers.results[row];
    answers.Take(row, NameState(pairs, run, i), run, i);
    // The pass back cuts large values to one only where the tied patterns agree, which can tip a
    // later round to any pair. The cue itself gave no reason for that.
    if (found.empty() || !result.index || options.tie != Tie::kKeep || OneGroup(pairs, found[row]))
      continue;
    result.outcome = Outcome::kAmbiguous;
    result.index.reset();
    answers.SetStates(row, SharedBits(pairs, Side::kA, found[row]),
                      SharedBits(pairs, Side::kB, found[row]));
  }
}

// As Settle does with both cues, except that the pairs decide between equally near results.
void RecallFromBothSides(const Model& model, const Cues& cues, const RecallOptions& options,
                         const Answers& answers) {
  PerSide<Settled> runs{SettleModel(model, cues, Side::kA, options),
                        SettleModel(model, cues, Side::kB, options)};
  for (size_t row = 0; row < answers.results.size(); ++row) {
    const double lead = DistanceMoved(cues, runs.a, row) - DistanceMoved(cues, runs.b, row);
    PerSide<RecallResult> named{NameState(model.pairs(), runs.a, row),
                                NameState(model.pairs(), runs.b, row)};
    const std::optional<size_t> a_first = named.a.index, b_first = named.b.index;
    const Side kept = lead > 0 || (lead == 0 && b_first && !a_first) ? Side::kB : Side::kA;
    answers.Take(row, std::move(named[kept]), runs[kept], row);
    if (lead != 0 || !a_first || !b_first || OneGroup(model.pairs(), {*a_first, *b_first}))
      continue;

    // The cues name two pairs equally well, so only what those share is known.
    answers.results[row].outcome = Outcome::kAmbiguous;
    answers.results[row].index.reset();
    for (const Side side : kSides) {
      for (size_t k = 0; k < cues[side].cols(); ++k) {
        if (runs.a.states[side](row, k) != runs.b.states[side](row, k))
          runs.a.states[side](row, k) = 0;
      }
    }
    answers.SetStates(row, runs.a.states.a.Row(row), runs.a.states.b.Row(row));
  }
}

// The whole way for some cues, given by their numbers in rising order.
void RecallInFull(const Model& model, const PerSide<CueSet>& cues, std::span<const size_t> numbers,
                  const RecallOptions& options, CompactlyRecalled& recalled) {
  PerSide<Matrix<float>> rooms;
  std::vector<ScreenedCues> batch;
  for (const Side side : kSides) {
    if (cues[side].empty()) continue;
    // Cues that were picked out are crisp, so no message needs their numbers.
    batch.emplace_back(PosedPatterns(model.pairs(), side, model.memory().poses()),
                       cues[side].Floats(numbers, rooms[side]), numbers.front());
  }
  CompactlyRecalled own{std::vector<RecallResult>(numbers.size()),
                        std::vector<std::vector<int8_t>>(numbers.size())};
  const Answers answers{own.results, own.other_states};
  if (batch.size() == 1) {
    RecallFromOneSide(model, batch[0], options, answers);
  } else {
    RecallFromBothSides(model, {batch[0].values, batch[1].values}, options, answers);
  }
  Diagnose(model, options, batch, answers);
  for (size_t row = 0; row < numbers.size(); ++row) {
    recalled.results[numbers[row]] = std::move(own.results[row]);
    recalled.other_states[numbers[row]] = std::move(own.other_states[row]);
  }
}

}  // namespace

std::string_view OutcomeName(Outcome outcome) {
  constexpr std::string_view kNames[kOutcomeCount] = {
      "stored", "inverted", "no-match", "ambiguous", "spurious", "cycle", "limit"};
  return kNames[static_cast<int>(outcome)];
}

bool IsRepairable(const Pairs& pairs, Side side) {
  return HasRowsAndColumns(pairs, side) &&
         pairs.width(side) / Cells(pairs, side).bits() > kTextbookBits;
}

std::vector<int8_t> CompactlyRecalled::State(const Pairs& pairs, Side side, size_t cue) const {
  if (const auto pair = results.at(cue).index) return pairs.patterns(side).bits.Signs(*pair);
  if (other_states[cue].empty()) return std::vector<int8_t>(pairs.width(side));
  const int8_t* first = other_states[cue].data() + (side == Side::kA ? 0 : pairs.width(Side::kA));
  return {first, first + pairs.width(side)};
}

Matrix<int8_t> CompactlyRecalled::States(const Pairs& pairs, Side side) const {
  const size_t width = pairs.width(side);
  RequireMemory(1.0 * results.size() * width, fmt::format("the states of {} cues", results.size()));
  Matrix<int8_t> states = kernels::LargeMatrix<int8_t>(results.size(), width);
  kernels::ParallelFor(results.size(), 1024, [&](size_t begin, size_t end) {
    for (size_t cue = begin; cue < end; ++cue)
      std::copy_n(State(pairs, side, cue).data(), width, &states(cue, 0));
  });
  return states;
}

CompactlyRecalled RecallCompactly(const Model& model, const PerSide<CueSet>& cues,
                                  const RecallOptions& options, const Progress& progress) {
  const Pairs& pairs = model.pairs();
  const size_t count = CheckRecall(model, cues, options);
  const size_t listed = options.within ? 0 : std::min(options.top.value_or(0), pairs.size());
  const size_t state =
      model.memory().is_lookup() ? 0 : pairs.width(Side::kA) + pairs.width(Side::kB);
  RequireMemory(1.0 * count * (state + sizeof(RecallResult) + listed * sizeof(Neighbour)),
                fmt::format("recalling {} cues at once", count));
  CompactlyRecalled recalled{std::vector<RecallResult>(count),
                             std::vector<std::vector<int8_t>>(count)};
  const Side side = cues.a.empty() ? Side::kB : Side::kA;
  const bool both_sides = !cues[Opposite(side)].empty();
  if (options.use_certificate) PrepareProofs(model, both_sides, progress);
  std::atomic<size_t> neighbours = 0;

  const size_t per_full_recall =
      std::min(CuesPerBatch(pairs), model.memory().is_lookup() ? kCuesPerLookup : SIZE_MAX);
  const bool try_crisp = !both_sides && SuitsCrispLookup(model, side, options);
  kernels::ParallelFor(
      count, EvenShare(count, try_crisp ? CuesPerSearch(pairs, side) : per_full_recall),
      [&](size_t begin, size_t end) {
        const std::span<RecallResult> results(&recalled.results[begin], end - begin);
        std::vector<size_t> left;
        if (const auto crisp = try_crisp ? cues[side].Crisp(begin, end - begin) : std::nullopt) {
          left = AnswerPlainCues(model, side, *crisp, options, results);
          for (size_t& row : left) row += begin;
        } else {
          left.resize(end - begin);
          std::iota(left.begin(), left.end(), begin);
        }
        kernels::ParallelFor(left.size(), per_full_recall, [&](size_t first, size_t last) {
          RecallInFull(model, cues, {&left[first], last - first}, options, recalled);
        });
        if (!options.within) return;
        // Their number is not known beforehand, so there must always be room for as many again.
        for (const RecallResult& result : results) neighbours += result.neighbours.size();
        RequireMemory(1.0 * neighbours * sizeof(Neighbour),
                      "listing more neighbours within that distance");
      },
      [&](size_t done) { progress.Step("recalling", done, count); });
  return recalled;
}

Recalled Recall(const Model& model, const Cues& cues, const RecallOptions& options,
                const Progress& progress) {
  CompactlyRecalled recalled = RecallCompactly(model, {cues.a, cues.b}, options, progress);
  PerSide<Matrix<int8_t>> states{recalled.States(model.pairs(), Side::kA),
                                 recalled.States(model.pairs(), Side::kB)};
  return {std::move(recalled.results), std::move(states)};
}

}  // namespace robam
