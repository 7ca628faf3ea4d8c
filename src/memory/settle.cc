#include "memory/settle.h"

#include <algorithm>
#include <numeric>
#include <string_view>
#include <unordered_set>

#include "core/pattern_index.h"

namespace robam {
namespace {

// Gives each bit its field's sign. Returns whether any changed.
template <typename T>
bool TakeSigns(std::span<const T> field, Tie tie, std::span<float> state) {
  const bool keep = tie == Tie::kKeep;
  const float on_tie = tie == Tie::kPlus ? 1 : -1;
  int changes = 0;
  for (size_t k = 0; k < state.size(); ++k) {
    const int sign = (field[k] > 0) - (field[k] < 0);
    const float next = sign + (sign == 0) * (keep ? state[k] : on_tie);
    changes += next != state[k];
    state[k] = next;
  }
  return changes > 0;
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
    const auto nearest = Best(pairs.index(Side::kB).Overlaps({b.data(), 1, b.size()}).values(),
                              PatternIndex::OverlapError(b), [&](size_t pair) {
                                return Overlap(b, pairs.bits(Side::kB).Row(pair));
                              });
    label = pairs.group(nearest.front());
    if (std::ranges::any_of(nearest, [&](size_t pair) { return pairs.group(pair) != label; })) {
      return std::nullopt;
    }
  }
  std::optional<size_t> best;
  double best_overlap = 0;
  for (const size_t member : pairs.Members(*label)) {
    const double overlap = Overlap(a, pairs.bits(Side::kA).Row(member));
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
        run_{std::move(states), {}},
        active_(run_.states.a.rows()),
        visited_(active_.size()) {
    run_.endings.resize(active_.size());
    std::iota(active_.begin(), active_.end(), 0);
  }

  Settled Run(Side first) && {
    for (int64_t half = 0; !active_.empty(); ++half) {
      HalfStepFrom(half % 2 == 0 ? first : Opposite(first), half);
    }
    // Where the field was always zero, a real-valued cue has kept its value.
    for (const Side side : kSides) {
      for (float& value : run_.states[side].values()) value = (value > 0) - (value < 0);
    }
    return std::move(run_);
  }

 private:
  // The pair whose pattern the pass from `from` is known to give, without computing it.
  std::optional<size_t> ForegonePair(Side from, size_t row) const {
    const Pairs& pairs = model_.pairs();
    if (from == Side::kB && pairs.many_to_one()) {
      return NearestMember(pairs, run_.states.a.Row(row), run_.states.b.Row(row));
    }
    if (options_.trace) return std::nullopt;
    const auto pair = pairs.index(from).Find(run_.states[from].Row(row));
    return pair && model_.certificate().Stored(*pair) ? pair : std::nullopt;
  }

  void HalfStepFrom(Side from, int64_t half) {
    const Side far = Opposite(from);
    std::vector<size_t> to_compute;
    std::vector<float> cues;
    for (const size_t row : std::exchange(active_, {})) {
      if (const auto pair = ForegonePair(from, row)) {
        Apply(model_.pairs().bits(far).Row(*pair), far, row, half);
      } else {
        to_compute.push_back(row);
        const auto cue = run_.states[from].Row(row);
        cues.insert(cues.end(), cue.begin(), cue.end());
      }
    }
    if (to_compute.empty()) return;
    const Matrix<double> fields =
        model_.memory().Field(from, {cues.data(), to_compute.size(), run_.states[from].cols()});
    for (size_t i = 0; i < to_compute.size(); ++i) Apply(fields.Row(i), far, to_compute[i], half);
  }

  // Updates one row, and keeps it active unless that ends its recall.
  template <typename T>
  void Apply(std::span<const T> field, Side side, size_t row, int64_t half) {
    Ending& ending = run_.endings[row];
    const std::span<float> state = run_.states[side].Row(row);
    if (half / 2 == options_.max_rounds) {
      // Out of rounds: only look whether the last one had already settled.
      std::vector<float> copy(state.begin(), state.end());
      if (!TakeSigns(field, options_.tie, copy)) ending.stop = Ending::kSettled;
      return;
    }

    const int round = static_cast<int>(half / 2 + 1);
    const bool changed = TakeSigns(field, options_.tie, state);
    const auto a = run_.states.a.Row(row), b = run_.states.b.Row(row);
    if (options_.trace) {
      ending.trace.push_back({round, side, std::vector<double>(field.begin(), field.end()),
                              std::vector<float>(state.begin(), state.end()),
                              model_.memory().Energy(a, b)});
    }
    if (changed) ending.rounds = round;

    // The other side was computed from this one, so if this one stands, both do.
    if (!changed && half > 0) {
      ending.stop = Ending::kSettled;
    } else if (half % 2 == 1 && !visited_[row].insert(HashOf(a) * 31 + HashOf(b)).second) {
      ending.stop = Ending::kCycle;
    } else {
      active_.push_back(row);
    }
  }

  const Model& model_;
  const RecallOptions& options_;
  Settled run_;
  std::vector<size_t> active_;
  std::vector<std::unordered_set<size_t>> visited_;  // 64-bit hashes of each round's end.
};

}  // namespace

Settled Settle(const Model& model, PerSide<Matrix<float>> states, Side first,
               const RecallOptions& options) {
  return Settler(model, std::move(states), options).Run(first);
}

}  // namespace robam
