#include "recall/settle.h"

#include <algorithm>
#include <numeric>
#include <string_view>
#include <unordered_set>

#include "kernels/row_passes.h"
#include "memory/lookup/lookup.h"
#include "patterns/pattern_index.h"

namespace robam {
namespace {

bool UpdateSigns(std::span<const double> field, Tie tie, std::span<float> state) {
  return kernels::TakeSigns(field, tie == Tie::kKeep ? 0 : tie == Tie::kPlus ? 1 : -1, state);
}

bool UpdateSigns(std::span<const int8_t> pattern, Tie /*tie*/, std::span<float> state) {
  return kernels::TakeSigns(pattern, state);
}

// The pair that both sides of a state are equal to.
std::optional<size_t> FindPair(const Pairs& pairs, std::span<const float> a,
                               std::span<const float> b) {
  const auto pair = pairs.index(Side::kA).Find(a);
  return pair && pairs.index(Side::kB).Find(b) == pairs.group(*pair) ? pair : std::nullopt;
}

size_t HashOf(std::span<const float> values) {
  return std::hash<std::string_view>{}(
      {reinterpret_cast<const char*>(values.data()), values.size_bytes()});
}

// A label that many patterns share cannot choose between them, so side A's own state does. Returns
// nothing if `b` is equally near two labels.
std::optional<size_t> NearestMember(const Pairs& pairs, std::span<const float> a,
                                    std::span<const float> b) {
  std::optional<size_t> label = pairs.index(Side::kB).Find(b);
  if (!label) {
    const auto [overlaps, errors] = pairs.index(Side::kB).Screen({b.data(), 1, b.size()});
    const auto nearest = NearestPairs(pairs, Side::kB, b, overlaps.values(), errors[0]);
    if (!OneGroup(pairs, nearest)) return std::nullopt;
    label = nearest.front();
  }
  std::optional<size_t> best;
  double best_overlap = 0;
  for (const size_t member : pairs.Members(*label)) {
    const double overlap = kernels::Overlap(a, pairs.bits(Side::kA).Row(member));
    if (best && overlap <= best_overlap) continue;
    best = member;
    best_overlap = overlap;
  }
  return best;
}

class Settler {
 public:
  Settler(const Model& model, PerSide<Matrix<float>> states, const RecallOptions& options)
      : model_(model),
        options_(options),
        states_(std::move(states)),
        results_(states_.a.rows(), {.outcome = Outcome::kLimit, .rounds = 1}),
        active_(results_.size()),
        visited_(results_.size()),
        held_(results_.size()) {
    std::iota(active_.begin(), active_.end(), 0);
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
  // The first pattern that one side of a row is equal to.
  std::optional<size_t> Held(Side side, size_t row) {
    std::optional<size_t>& held = held_[row][side];
    if (!held) held = model_.pairs().index(side).Find(states_[side].Row(row));
    return held;
  }

  // Names the fixed point that a row has reached.
  void NameFixedPoint(size_t row) {
    RecallResult& result = results_[row];
    result.outcome = Outcome::kStored;
    result.index = Held(Side::kA, row);
    if (result.index && Held(Side::kB, row) == model_.pairs().group(*result.index)) return;
    // Where the field was always zero, a real-valued cue has kept its value.
    const auto signs = [&](Side side, float factor) {
      std::vector<float> values(states_[side].cols());
      std::ranges::transform(states_[side].Row(row), values.begin(),
                             [=](float value) { return factor * ((value > 0) - (value < 0)); });
      return values;
    };
    const std::vector<float> a = signs(Side::kA, 1), b = signs(Side::kB, 1);
    result.index = FindPair(model_.pairs(), a, b);
    if (result.index) return;
    if (std::ranges::count(a, 0.0f) + std::ranges::count(b, 0.0f) > 0) {
      result.outcome = Outcome::kAmbiguous;
    } else {
      const auto negative = FindPair(model_.pairs(), signs(Side::kA, -1), signs(Side::kB, -1));
      result.outcome = negative ? Outcome::kInverted : Outcome::kSpurious;
    }
  }

  // The pair whose pattern the pass from `from` is known to give, without computing it.
  std::optional<size_t> ForegonePair(Side from, size_t row) {
    const Pairs& pairs = model_.pairs();
    if (from == Side::kB && pairs.many_to_one()) {
      return NearestMember(pairs, states_.a.Row(row), states_.b.Row(row));
    }
    if (options_.trace) return std::nullopt;
    const auto pair = Held(from, row);
    return pair && model_.certificate().Stored(*pair) ? pair : std::nullopt;
  }

  void HalfStepFrom(Side from, int64_t half) {
    const Side far = Opposite(from);
    std::vector<size_t> to_compute;
    for (const size_t row : std::exchange(active_, {})) {
      if (const auto pair = ForegonePair(from, row)) {
        Apply(model_.pairs().bits(far).Row(*pair), far, row, half,
              far == Side::kA ? *pair : model_.pairs().group(*pair));
      } else {
        to_compute.push_back(row);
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
    const Matrix<double> fields = model_.memory().Field(from, all ? states_[from] : gathered);
    for (size_t i = 0; i < to_compute.size(); ++i) Apply(fields.Row(i), far, to_compute[i], half);
  }

  // Updates one row, and keeps it active unless that ends its recall. `pattern` is the first that
  // the field is equal to, if that is known.
  template <typename T>
  void Apply(std::span<const T> field, Side side, size_t row, int64_t half,
             std::optional<size_t> pattern = std::nullopt) {
    RecallResult& result = results_[row];
    const std::span<float> state = states_[side].Row(row);
    if (half / 2 == options_.max_rounds) {
      // Out of rounds: only look whether the last one had already settled.
      std::vector<float> copy(state.begin(), state.end());
      if (!UpdateSigns(field, options_.tie, copy)) NameFixedPoint(row);
      return;
    }

    const int round = static_cast<int>(half / 2 + 1);
    std::optional<size_t>& held = held_[row][side];
    const bool changed = !(pattern && held == pattern) && UpdateSigns(field, options_.tie, state);
    if (changed) held = pattern;
    const auto a = states_.a.Row(row), b = states_.b.Row(row);
    if (options_.trace) {
      result.trace.push_back({round, side, std::vector<double>(field.begin(), field.end()),
                              std::vector<float>(state.begin(), state.end()),
                              model_.memory().Energy(a, b)});
    }
    if (changed) result.rounds = round;

    // The other side was computed from this one, so if this one stands, both do.
    if (!changed && half > 0) {
      NameFixedPoint(row);
    } else if (half % 2 == 1 && round > 1 &&
               !visited_[row].insert(HashOf(a) * 31 + HashOf(b)).second) {
      result.outcome = Outcome::kCycle;
    } else {
      active_.push_back(row);
    }
  }

  const Model& model_;
  const RecallOptions& options_;
  PerSide<Matrix<float>> states_;
  std::vector<RecallResult> results_;
  std::vector<size_t> active_;
  // 64-bit hashes of each round's end. Most cues need only the first round, so that is not hashed.
  std::vector<std::unordered_set<size_t>> visited_;
  std::vector<PerSide<std::optional<size_t>>> held_;  // What Held() has found so far.
};

}  // namespace

Settled Settle(const Model& model, PerSide<Matrix<float>> states, Side first,
               const RecallOptions& options) {
  return Settler(model, std::move(states), options).Run(first);
}

}  // namespace robam
