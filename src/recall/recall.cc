#include "robam/recall.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/reject.h"
#include "kernels/lane_sum.h"
#include "kernels/large_matrix.h"
#include "kernels/parallel.h"
#include "memory/lookup/lookup.h"
#include "patterns/pattern_index.h"
#include "recall/judge.h"
#include "recall/settle.h"
#include "robam/limits.h"

namespace robam {
namespace {

// Returns the number of cues.
size_t CheckRecallRequest(const Pairs& pairs, const Cues& cues, const RecallOptions& options) {
  if (options.max_rounds < 1) Reject("rounds is {}, but must be at least 1", options.max_rounds);
  if (options.max_distance && !(*options.max_distance >= 0)) {
    Reject("max-distance is {}, but must be at least 0", *options.max_distance);
  }
  for (const Side side : kSides) {
    if (cues[side].rows() > 0 && cues[side].cols() != pairs.width(side)) {
      Reject("the cues for side {} have {} bits, but its patterns have {}. Give one cue a row",
             SideName(side), cues[side].cols(), pairs.width(side));
    }
  }
  if (cues.a.rows() > 0 && cues.b.rows() > 0 && cues.a.rows() != cues.b.rows()) {
    Reject("there are {} cues for side A but {} for side B. Give the same number of each",
           cues.a.rows(), cues.b.rows());
  }
  return std::max(cues.a.rows(), cues.b.rows());
}

// Where a batch's answers go.
struct Answers {
  std::span<RecallResult> results;
  PerSide<MatrixView<int8_t>> states;

  void Take(size_t row, Settled& run, size_t run_row) const {
    results[row] = std::move(run.results[run_row]);
    for (const Side side : kSides) SetState(side, row, run.states[side].Row(run_row));
  }

  // std::ranges::copy would go byte by byte.
  void SetState(Side side, size_t row, std::span<const int8_t> bits) const {
    std::copy_n(bits.data(), bits.size(), &states[side](row, 0));
  }
};

// Lookup's whole recall is its search: a cue with one nearest pair ends there in one round. Answers
// those cues, and returns the rest.
std::vector<size_t> AnswerByLookup(const Pairs& pairs, const ScreenedCues& cues,
                                   const Answers& answers) {
  // Lookup weighs each value as it is, while `cues` has screened them clamped.
  kernels::RoughProduct unclamped;
  if (std::ranges::max(cues.excess) > 0) unclamped = pairs.index(cues.side).Screen(cues.values);
  const auto& [overlaps, errors] = unclamped.errors.empty() ? cues.overlaps : unclamped;

  std::vector<size_t> tied_rows;
  for (size_t row = 0; row < overlaps.rows(); ++row) {
    const auto nearest =
        NearestPairs(pairs, cues.side, cues.values.Row(row), overlaps.Row(row), errors[row]);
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
  if (IsLookup(model.memory()) && !options.trace)
    rows = AnswerByLookup(model.pairs(), cues, answers);
  if (rows.empty()) return;

  PerSide<Matrix<float>> start;
  for (const Side side : kSides) start[side] = {rows.size(), model.pairs().width(side)};
  for (size_t i = 0; i < rows.size(); ++i) {
    std::copy_n(&cues.values(rows[i], 0), cues.values.cols(), &start[cues.side](i, 0));
  }
  Settled run = Settle(model, std::move(start), cues.side, options);
  for (size_t i = 0; i < rows.size(); ++i) answers.Take(rows[i], run, i);
}

// The first pass overwrites the far side, so with one order a wrong A would override a perfect B.
void RecallFromBothSides(const Model& model, const Cues& cues, const RecallOptions& options,
                         const Answers& answers) {
  const PerSide<Matrix<float>> start{Matrix<float>::From(cues.a), Matrix<float>::From(cues.b)};
  PerSide<Settled> runs{Settle(model, start, Side::kA, options),
                        Settle(model, start, Side::kB, options)};
  for (size_t row = 0; row < answers.results.size(); ++row) {
    const auto distance = [&](const Settled& run) {
      double sum = 0;
      for (const Side side : kSides) {
        sum += kernels::LaneSum(cues[side].cols(), [&](size_t k) {
          return std::abs(static_cast<double>(cues[side](row, k)) - run.states[side](row, k));
        });
      }
      return sum;
    };
    const double lead = distance(runs.a) - distance(runs.b);
    const std::optional<size_t> a_first = runs.a.results[row].index;
    const std::optional<size_t> b_first = runs.b.results[row].index;
    answers.Take(row, lead > 0 || (lead == 0 && b_first && !a_first) ? runs.b : runs.a, row);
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

Recalled Recall(const Model& model, const Cues& cues, const RecallOptions& options,
                const Progress& progress) {
  const Pairs& pairs = model.pairs();
  const size_t count = CheckRecallRequest(pairs, cues, options);
  const size_t a_bits = pairs.width(Side::kA), b_bits = pairs.width(Side::kB);
  RequireMemory(1.0 * count * (a_bits + b_bits + sizeof(RecallResult)),
                fmt::format("recalling {} cues at once", count));
  Recalled recalled{std::vector<RecallResult>(count)};
  kernels::ParallelFor(2, count < 1000 ? 2 : 1, [&](size_t begin, size_t end) {
    for (const Side side : std::span(kSides).subspan(begin, end - begin)) {
      recalled.states[side] = kernels::LargeMatrix<int8_t>(count, pairs.width(side));
    }
  });
  kernels::KeepBatchMemory();
  const Judge judge(model, options);

  // Lookup has no weights to share between many cues, and these few stay in the cache.
  constexpr size_t kCuesPerLookup = 36;
  kernels::ParallelFor(
      count, EvenBatch(pairs, count, IsLookup(model.memory()) ? kCuesPerLookup : SIZE_MAX),
      [&](size_t begin, size_t end) {
        const size_t rows = end - begin;
        std::vector<ScreenedCues> batch;
        for (const Side side : kSides) {
          if (!cues[side].empty())
            batch.emplace_back(pairs, side, cues[side].Rows(begin, rows), begin);
        }
        const Answers answers{
            std::span(recalled.results).subspan(begin, rows),
            {recalled.states.a.Rows(begin, rows), recalled.states.b.Rows(begin, rows)}};
        if (batch.size() == 1) {
          RecallFromOneSide(model, batch[0], options, answers);
        } else {
          RecallFromBothSides(model, {batch[0].values, batch[1].values}, options, answers);
        }
        judge.Complete(batch, answers.results);
      },
      [&](size_t done) { progress.Step("recalling", done, count); });
  return recalled;
}

}  // namespace robam
