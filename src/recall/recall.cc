#include "robam/recall.h"

#include <algorithm>
#include <atomic>
#include <numeric>

#include "core/reject.h"
#include "kernels/large_matrix.h"
#include "kernels/threads/parallel.h"
#include "memory/lookup/lookup.h"
#include "patterns/pattern_index.h"
#include "recall/diagnosis.h"
#include "recall/rounds.h"
#include "robam/cells.h"
#include "robam/limits.h"

namespace robam {
namespace {

void CheckRecallOptions(const Pairs& pairs, const RecallOptions& options) {
  for (const auto& [name, distance] :
       {std::pair("max-distance", options.max_distance), std::pair("within", options.within)}) {
    if (distance && !(*distance >= 0)) Reject("{} is {}, but must be at least 0", name, *distance);
  }
  if (options.top == 0) Reject("top is 0, but must be at least 1");
  if (!options.max_shift) return;
  if (*options.max_shift < 0 || *options.max_shift > kMaxShift) {
    Reject("max-shift is {}, but must be from 0 to {}", *options.max_shift, kMaxShift);
  }
  if (options.plain) Reject("plain recall tries no shifts. Leave out max-shift or plain");
  if (*options.max_shift > 0 && !IsRepairable(pairs, Side::kA) && !IsRepairable(pairs, Side::kB)) {
    Reject(
        "max-shift needs a side with rows and columns and over {} bits, but the sides are {} and "
        "{}. Leave it out, or train on pictures or with --size",
        kTextbookBits, ShapeText(pairs.patterns(Side::kA).shape),
        ShapeText(pairs.patterns(Side::kB).shape));
  }
}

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
Settled SettleModel(const Model& model, PerSide<Matrix<float>> start, Side first,
                    const RecallOptions& options) {
  const Pairs& pairs = model.pairs();
  const auto known_pass = [&](Side from, PerSide<std::span<const float>> state) {
    std::optional<size_t> pair;
    if (from == Side::kB && pairs.many_to_one()) {
      pair = NearestMember(pairs, model.memory().poses(), state.a, state.b);
    } else if (!options.trace && options.use_certificate) {
      pair = IndexOf(pairs, from).Find(state[from]);
      if (pair && !model.Stored(*pair)) pair.reset();
    }
    return pair ? pairs.bits(Opposite(from)).Row(*pair) : std::span<const int8_t>();
  };
  return RunRounds(model.memory(), std::move(start), first,
                   {options.max_rounds, options.tie, options.trace}, known_pass);
}

// Lookup's whole recall is its search: a cue with one nearest pair ends there in one round. Answers
// those cues, and returns the rest.
std::vector<size_t> AnswerByLookup(const Pairs& pairs, const ScreenedCues& cues,
                                   const Answers& answers) {
  // Lookup weighs each value as it is, while `cues` has screened them clamped.
  kernels::RoughProduct unclamped;
  if (std::ranges::max(cues.excess) > 0) unclamped = cues.patterns.Screen(cues.values);
  const auto& [overlaps, errors] = unclamped.errors.empty() ? cues.overlaps : unclamped;

  std::vector<size_t> tied_rows;
  for (size_t row = 0; row < overlaps.rows(); ++row) {
    const auto nearest =
        cues.patterns.Nearest(cues.values.Row(row), overlaps.Row(row), errors[row]);
    if (!OneGroup(pairs, nearest)) {
      tied_rows.push_back(row);
      continue;
    }
    answers.results[row] = {.outcome = Outcome::kStored, .index = nearest.front(), .rounds = 1};
    for (const Side side : kSides)
      answers.SetState(side, row, pairs.bits(side).Row(nearest.front()));
  }
  return tied_rows;
}

void RecallFromOneSide(const Model& model, const ScreenedCues& cues, const RecallOptions& options,
                       const Answers& answers) {
  std::vector<size_t> rows(answers.results.size());
  std::iota(rows.begin(), rows.end(), 0);
  if (model.memory().is_lookup() && !options.trace)
    rows = AnswerByLookup(model.pairs(), cues, answers);
  if (rows.empty()) return;

  PerSide<Matrix<float>> start;
  for (const Side side : kSides) start[side] = {rows.size(), model.pairs().width(side)};
  for (size_t i = 0; i < rows.size(); ++i) {
    std::copy_n(&cues.values(rows[i], 0), cues.values.cols(), &start[cues.side](i, 0));
  }
  Settled run = SettleModel(model, std::move(start), cues.side, options);
  for (size_t i = 0; i < rows.size(); ++i) {
    answers.Take(rows[i], NameState(model.pairs(), run, i), run, i);
  }
}

// As Settle does with both cues, except that the pairs decide between equally near results.
void RecallFromBothSides(const Model& model, const Cues& cues, const RecallOptions& options,
                         const Answers& answers) {
  const PerSide<Matrix<float>> start{Matrix<float>::From(cues.a), Matrix<float>::From(cues.b)};
  PerSide<Settled> runs{SettleModel(model, start, Side::kA, options),
                        SettleModel(model, start, Side::kB, options)};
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
          answers.states[side](row, k) = 0;
      }
    }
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

Recalled Recall(const Model& model, const Cues& cues, const RecallOptions& options,
                const Progress& progress) {
  const Pairs& pairs = model.pairs();
  const size_t count = CheckSettling(model.memory(), cues, options.max_rounds);
  CheckRecallOptions(pairs, options);
  const size_t a_bits = pairs.width(Side::kA), b_bits = pairs.width(Side::kB);
  const size_t listed = options.within ? 0 : std::min(options.top.value_or(0), pairs.size());
  RequireMemory(1.0 * count * (a_bits + b_bits + sizeof(RecallResult) + listed * sizeof(Neighbour)),
                fmt::format("recalling {} cues at once", count));
  Recalled recalled{std::vector<RecallResult>(count)};
  kernels::ParallelFor(2, count < 1000 ? 2 : 1, [&](size_t begin, size_t end) {
    for (const Side side : std::span(kSides).subspan(begin, end - begin)) {
      recalled.states[side] = kernels::LargeMatrix<int8_t>(count, pairs.width(side));
    }
  });
  if (options.use_certificate) PrepareProofs(model, !cues.a.empty() && !cues.b.empty(), progress);
  std::atomic<size_t> neighbours = 0;

  // Lookup has no weights to share between many cues, and these few stay in the cache.
  constexpr size_t kCuesPerLookup = 36;
  kernels::ParallelFor(
      count, EvenBatch(pairs, count, model.memory().is_lookup() ? kCuesPerLookup : SIZE_MAX),
      [&](size_t begin, size_t end) {
        const size_t rows = end - begin;
        std::vector<ScreenedCues> batch;
        for (const Side side : kSides) {
          if (cues[side].empty()) continue;
          batch.emplace_back(PosedPatterns(pairs, side, model.memory().poses()),
                             cues[side].Rows(begin, rows), begin);
        }
        const Answers answers{
            std::span(recalled.results).subspan(begin, rows),
            {recalled.states.a.Rows(begin, rows), recalled.states.b.Rows(begin, rows)}};
        if (batch.size() == 1) {
          RecallFromOneSide(model, batch[0], options, answers);
        } else {
          RecallFromBothSides(model, {batch[0].values, batch[1].values}, options, answers);
        }
        Diagnose(model, options, batch, answers);
        if (!options.within) return;
        // Their number is not known beforehand, so there must always be room for as many again.
        for (const RecallResult& result : answers.results) neighbours += result.neighbours.size();
        RequireMemory(1.0 * neighbours * sizeof(Neighbour),
                      "listing more neighbours within that distance");
      },
      [&](size_t done) { progress.Step("recalling", done, count); });
  return recalled;
}

}  // namespace robam
