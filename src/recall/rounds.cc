#include "recall/rounds.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string_view>
#include <unordered_set>

#include "core/reject.h"
#include "kernels/passes/lane_sum.h"
#include "kernels/passes/row_passes.h"
#include "robam/elements.h"

namespace robam {
namespace {

size_t HashOf(std::span<const int8_t> bits) {
  return std::hash<std::string_view>{}(Numbers::In(bits).bytes());
}

class Settler {
 public:
  Settler(const Memory& memory, const States& start, size_t rows, const SettleOptions& options,
          const KnownPass& known_pass)
      : memory_(memory),
        start_(start),
        options_(options),
        known_pass_(known_pass),
        states_{{start.a, rows, memory.width(Side::kA)}, {start.b, rows, memory.width(Side::kB)}},
        results_(rows, {.ending = Ending::kLimit, .rounds = 1}),
        active_(rows),
        visited_(rows) {
    std::iota(active_.begin(), active_.end(), 0);
    for (size_t row = 0; options.trace && row < rows; ++row) {
      results_[row].start = std::make_shared<const StartState>(
          StartState{{states_.a.Values(row), states_.b.Values(row)}, EnergyOf(row)});
    }
  }

  Settled Run(Side first) && {
    for (int64_t half = 0; !active_.empty(); ++half) {
      HalfStepFrom(half % 2 == 0 ? first : Opposite(first), half);
    }
    return {std::move(results_),
            {std::move(states_.a).TakeSigns(), std::move(states_.b).TakeSigns()}};
  }

 private:
  // Taking signs need not lower a softmax's energy, so a trace leaves that out.
  std::optional<double> EnergyOf(size_t row) const {
    if (memory_.beta()) return std::nullopt;
    return memory_.Energy(states_.a.Values(row), states_.b.Values(row));
  }

  void HalfStepFrom(Side from, int64_t half) {
    const Side far = Opposite(from);
    std::vector<size_t> to_compute;
    for (const size_t row : std::exchange(active_, {})) {
      std::span<const int8_t> known;
      if (known_pass_) known = known_pass_(from, states_, row);
      if (known.empty()) {
        to_compute.push_back(row);
      } else {
        Apply(known, {}, far, row, half);
      }
    }
    if (to_compute.empty()) return;
    // The first pass needs no copy if no row is left out.
    const bool from_start = half == 0 && to_compute.size() == results_.size();
    const Matrix<float> gathered = from_start ? Matrix<float>() : states_[from].Values(to_compute);
    const MatrixView<const float> cues = from_start ? start_[from] : gathered;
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
    SideStates& states = states_[side];
    if (half / 2 == options_.max_rounds) {
      // Out of rounds: only look whether the last one had already settled.
      if (!states.WouldChange(row, signs, options_.tie)) result.ending = Ending::kFixedPoint;
      return;
    }

    const int round = static_cast<int>(half / 2 + 1);
    const bool changed = states.Update(row, signs, options_.tie);
    if (options_.trace) {
      result.trace.push_back({round, side,
                              field.empty() ? std::vector<double>(signs.begin(), signs.end())
                                            : std::vector<double>(field.begin(), field.end()),
                              states.Values(row), EnergyOf(row)});
    }
    if (changed) result.rounds = round;

    // The other side was computed from this one, so if this one stands, both do.
    if (!changed && half > 0) {
      result.ending = Ending::kFixedPoint;
    } else if (half % 2 == 1 && round > 1 &&
               !visited_[row]
                    .insert(HashOf(states_.a.Bits(row)) * 31 + HashOf(states_.b.Bits(row)))
                    .second) {
      result.ending = Ending::kCycle;
    } else {
      active_.push_back(row);
    }
  }

  const Memory& memory_;
  const States& start_;
  const SettleOptions& options_;
  const KnownPass& known_pass_;
  PerSide<SideStates> states_;
  std::vector<SettleResult> results_;
  std::vector<size_t> active_;
  // 64-bit hashes of each round's end. Most cues need only the first round, so that is not hashed.
  std::vector<std::unordered_set<size_t>> visited_;
};

}  // namespace

size_t CheckSettling(const Memory& memory, const Cues& cues, int max_rounds) {
  if (max_rounds < 1) Reject("rounds is {}, but must be at least 1", max_rounds);
  for (const Side side : kSides) cues[side].RequireFit(side, memory.width(side));
  if (!cues.a.empty() && !cues.b.empty() && cues.a.size() != cues.b.size()) {
    Reject("there are {} cues for side A but {} for side B. Give the same number of each",
           cues.a.size(), cues.b.size());
  }
  return std::max(cues.a.size(), cues.b.size());
}

Settled RunRounds(const Memory& memory, const States& start, Side first,
                  const SettleOptions& options, const KnownPass& known_pass) {
  return Settler(memory, start, start[first].rows(), options, known_pass).Run(first);
}

double DistanceMoved(const States& cues, const Settled& run, size_t row) {
  double sum = 0;
  for (const Side side : kSides) {
    sum += kernels::LaneSum(cues[side].cols(), [&](size_t k) {
      return std::abs(static_cast<double>(cues[side](row, k)) - run.states[side](row, k));
    });
  }
  return sum;
}

}  // namespace robam
