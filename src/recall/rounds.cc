#include "recall/rounds.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string_view>
#include <unordered_set>

#include "core/reject.h"
#include "kernels/passes/lane_sum.h"
#include "kernels/passes/row_passes.h"

namespace robam {
namespace {

bool UpdateSigns(std::span<const int8_t> signs, Tie tie, std::span<float> state) {
  return kernels::TakeSigns(signs, tie == Tie::kKeep ? 0 : tie == Tie::kPlus ? 1 : -1, state);
}

size_t HashOf(std::span<const float> values) {
  return std::hash<std::string_view>{}(
      {reinterpret_cast<const char*>(values.data()), values.size_bytes()});
}

class Settler {
 public:
  Settler(const Memory& memory, PerSide<Matrix<float>> states, const SettleOptions& options,
          const KnownPass& known_pass)
      : memory_(memory),
        options_(options),
        known_pass_(known_pass),
        states_(std::move(states)),
        results_(states_.a.rows(), {.ending = Ending::kLimit, .rounds = 1}),
        active_(results_.size()),
        visited_(results_.size()) {
    std::iota(active_.begin(), active_.end(), 0);
    for (size_t row = 0; options.trace && row < results_.size(); ++row) {
      const auto a = states_.a.Row(row), b = states_.b.Row(row);
      results_[row].start = std::make_shared<const StartState>(
          StartState{{{a.begin(), a.end()}, {b.begin(), b.end()}}, memory.Energy(a, b)});
    }
  }

  Settled Run(Side first) && {
    for (int64_t half = 0; !active_.empty(); ++half) {
      HalfStepFrom(half % 2 == 0 ? first : Opposite(first), half);
    }
    Settled settled{.results = std::move(results_)};
    for (const Side side : kSides) {
      settled.states[side] = {states_[side].rows(), states_[side].cols()};
      kernels::Signs(states_[side].values(), settled.states[side].values());
    }
    return settled;
  }

 private:
  void HalfStepFrom(Side from, int64_t half) {
    const Side far = Opposite(from);
    std::vector<size_t> to_compute;
    for (const size_t row : std::exchange(active_, {})) {
      std::span<const int8_t> known;
      if (known_pass_) known = known_pass_(from, {states_.a.Row(row), states_.b.Row(row)});
      if (known.empty()) {
        to_compute.push_back(row);
      } else {
        Apply(known, {}, far, row, half);
      }
    }
    if (to_compute.empty()) return;
    // In order, the rows need no copy if none is left out.
    std::ranges::sort(to_compute);
    const bool all = to_compute.size() == results_.size();
    Matrix<float> gathered(all ? 0 : to_compute.size(), states_[from].cols());
    for (size_t i = 0; i < gathered.rows(); ++i) {
      std::copy_n(&states_[from](to_compute[i], 0), gathered.cols(), &gathered(i, 0));
    }
    const MatrixView<const float> cues = all ? states_[from] : gathered;
    Matrix<double> fields(cues.rows(), 0);
    Matrix<int8_t> signs;
    if (options_.trace) {
      fields = memory_.Field(from, cues);
      signs = {fields.rows(), fields.cols()};
      kernels::Signs(fields.values(), signs.values());
    } else {
      signs = memory_.FieldSigns(from, cues);
    }
    for (size_t i = 0; i < to_compute.size(); ++i) {
      Apply(signs.Row(i), fields.Row(i), far, to_compute[i], half);
    }
  }

  // Updates one row, and keeps it active unless that ends its run. `field` is only for the trace,
  // where the signs stand in for an empty one.
  void Apply(std::span<const int8_t> signs, std::span<const double> field, Side side, size_t row,
             int64_t half) {
    SettleResult& result = results_[row];
    const std::span<float> state = states_[side].Row(row);
    if (half / 2 == options_.max_rounds) {
      // Out of rounds: only look whether the last one had already settled.
      std::vector<float> copy(state.begin(), state.end());
      if (!UpdateSigns(signs, options_.tie, copy)) result.ending = Ending::kFixedPoint;
      return;
    }

    const int round = static_cast<int>(half / 2 + 1);
    const bool changed = UpdateSigns(signs, options_.tie, state);
    const auto a = states_.a.Row(row), b = states_.b.Row(row);
    if (options_.trace) {
      result.trace.push_back({round, side,
                              field.empty() ? std::vector<double>(signs.begin(), signs.end())
                                            : std::vector<double>(field.begin(), field.end()),
                              std::vector<float>(state.begin(), state.end()),
                              memory_.Energy(a, b)});
    }
    if (changed) result.rounds = round;

    // The other side was computed from this one, so if this one stands, both do.
    if (!changed && half > 0) {
      result.ending = Ending::kFixedPoint;
    } else if (half % 2 == 1 && round > 1 &&
               !visited_[row].insert(HashOf(a) * 31 + HashOf(b)).second) {
      result.ending = Ending::kCycle;
    } else {
      active_.push_back(row);
    }
  }

  const Memory& memory_;
  const SettleOptions& options_;
  const KnownPass& known_pass_;
  PerSide<Matrix<float>> states_;
  std::vector<SettleResult> results_;
  std::vector<size_t> active_;
  // 64-bit hashes of each round's end. Most cues need only the first round, so that is not hashed.
  std::vector<std::unordered_set<size_t>> visited_;
};

}  // namespace

size_t CheckSettling(const Memory& memory, const Cues& cues, int max_rounds) {
  if (max_rounds < 1) Reject("rounds is {}, but must be at least 1", max_rounds);
  for (const Side side : kSides) {
    if (cues[side].rows() > 0 && cues[side].cols() != memory.width(side)) {
      Reject("the cues for side {} have {} bits, but its patterns have {}. Give one cue a row",
             SideName(side), cues[side].cols(), memory.width(side));
    }
  }
  if (cues.a.rows() > 0 && cues.b.rows() > 0 && cues.a.rows() != cues.b.rows()) {
    Reject("there are {} cues for side A but {} for side B. Give the same number of each",
           cues.a.rows(), cues.b.rows());
  }
  return std::max(cues.a.rows(), cues.b.rows());
}

Settled RunRounds(const Memory& memory, PerSide<Matrix<float>> states, Side first,
                  const SettleOptions& options, const KnownPass& known_pass) {
  return Settler(memory, std::move(states), options, known_pass).Run(first);
}

double DistanceMoved(const Cues& cues, const Settled& run, size_t row) {
  double sum = 0;
  for (const Side side : kSides) {
    sum += kernels::LaneSum(cues[side].cols(), [&](size_t k) {
      return std::abs(static_cast<double>(cues[side](row, k)) - run.states[side](row, k));
    });
  }
  return sum;
}

}  // namespace robam
