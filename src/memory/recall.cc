#include "robam/recall.h"

#include <algorithm>
#include <cmath>

#include "core/pattern_index.h"
#include "core/reject.h"
#include "kernels/parallel.h"
#include "memory/judge.h"
#include "memory/settle.h"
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

// A copy of some of the cues, with 0 for NaN.
Matrix<float> CheckedCues(MatrixView<const float> cues, size_t first, size_t count, Side side) {
  auto copy = Matrix<float>::From(cues.Rows(first, count));
  constexpr float kLargest = kMaxCueValue;
  const auto too_large = [](float value) { return std::abs(value) > kLargest; };
  int too_many = 0;
  for (float& value : copy.values()) {
    too_many += too_large(value);
    value = std::isnan(value) ? 0 : value + 0.0f;  // The sum turns -0 into 0.
  }
  if (too_many > 0) {
    const size_t at = std::ranges::find_if(copy.values(), too_large) - copy.values().begin();
    Reject(
        "value {} of cue {} for side {} is {}, but cues must lie within +-{:g}. Use 0 or NaN for "
        "an unknown bit",
        at % copy.cols(), first + at / copy.cols(), SideName(side), copy.values()[at],
        kMaxCueValue);
  }
  return copy;
}

// Keeps in `kept`, for each row, whichever of two runs ended nearer the cues.
void KeepNearer(const Pairs& pairs, const PerSide<Matrix<float>>& cues, Settled& kept,
                Settled other) {
  for (size_t row = 0; row < kept.endings.size(); ++row) {
    const auto distance = [&](const Settled& run) {
      double sum = 0;
      for (const Side side : kSides) {
        sum += kernels::LaneSum(cues[side].cols(), [&](size_t k) {
          return std::abs(static_cast<double>(cues[side](row, k)) - run.states[side](row, k));
        });
      }
      return sum;
    };
    const auto pair_of = [&](const Settled& run) {
      return FindPair(pairs, {run.states.a.Row(row), run.states.b.Row(row)});
    };
    const double lead = distance(kept) - distance(other);
    const auto kept_pair = pair_of(kept), other_pair = pair_of(other);
    if (lead > 0 || (lead == 0 && other_pair && !kept_pair)) {
      for (const Side side : kSides) {
        std::ranges::copy(other.states[side].Row(row), kept.states[side].Row(row).begin());
      }
      kept.endings[row] = std::move(other.endings[row]);
    } else if (lead == 0 && kept_pair && other_pair &&
               pairs.group(*kept_pair) != pairs.group(*other_pair)) {
      // The cues name two pairs equally well, so only what those share is known.
      for (const Side side : kSides) {
        for (size_t k = 0; k < pairs.width(side); ++k) {
          if (kept.states[side](row, k) != other.states[side](row, k))
            kept.states[side](row, k) = 0;
        }
      }
    }
  }
}

Settled SettleCues(const Model& model, const PerSide<Matrix<float>>& cues, size_t count,
                   const RecallOptions& options) {
  PerSide<Matrix<float>> start = cues;
  for (const Side side : kSides) {
    if (!cues[side].empty()) continue;
    start[side] = Matrix<float>(count, model.pairs().width(side));
    return Settle(model, std::move(start), Opposite(side), options);
  }
  // The first pass overwrites the far side, so with one order a wrong A would override a perfect B.
  Settled settled = Settle(model, cues, Side::kA, options);
  KeepNearer(model.pairs(), cues, settled, Settle(model, std::move(start), Side::kB, options));
  return settled;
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
  Recalled recalled{std::vector<RecallResult>(count), {{count, a_bits}, {count, b_bits}}};
  const int joint_flips = model.certificate().LeastFlips();

  kernels::ParallelFor(
      count, EvenBatch(pairs, count),
      [&](size_t begin, size_t end) {
        PerSide<Matrix<float>> batch;
        for (const Side side : kSides) {
          if (!cues[side].empty()) batch[side] = CheckedCues(cues[side], begin, end - begin, side);
        }
        Settled settled = SettleCues(model, batch, end - begin, options);
        std::ranges::move(Judge(model, batch, settled, options, joint_flips),
                          recalled.results.begin() + begin);
        for (const Side side : kSides) {
          std::ranges::copy(settled.states[side].values(), &recalled.states[side](begin, 0));
        }
      },
      [&](size_t done) { progress.Step("recalling", done, count); });
  return recalled;
}

}  // namespace robam
