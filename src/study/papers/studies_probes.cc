// Measurements that test a paper's theory directly.
#include <algorithm>
#include <cmath>

#include "core/random.h"
#include "recall/rounds.h"
#include "study/papers/studies.h"

namespace robam::studies {
namespace {

// Bits are numbered through side A and then side B.
size_t LostStates(const Model& model, size_t pair, const std::vector<std::vector<size_t>>& flips) {
  const Pairs& pairs = model.pairs();
  const size_t split = pairs.width(Side::kA);
  PerSide<Matrix<float>> stored;
  for (const Side side : kSides) {
    stored[side] = {flips.size(), pairs.width(side)};
    for (size_t row = 0; row < flips.size(); ++row) {
      std::ranges::copy(pairs.bits(side).Row(pair), stored[side].Row(row).begin());
    }
  }
  PerSide<Matrix<float>> states = stored;
  for (size_t row = 0; row < flips.size(); ++row) {
    for (const size_t bit : flips[row]) {
      (bit < split ? states.a(row, bit) : states.b(row, bit - split)) *= -1;
    }
  }
  size_t lost = 0;
  for (const Side first : kSides) {
    const PerSide<Matrix<int8_t>> ends =
        RunRounds(model.memory(), {states.a, states.b}, first, {}).states;
    for (size_t row = 0; row < flips.size(); ++row) {
      lost += !std::ranges::equal(ends.a.Row(row), stored.a.Row(row)) ||
              !std::ranges::equal(ends.b.Row(row), stored.b.Row(row));
    }
  }
  return lost;
}

// The first half-step is left out: until the second, one side is still the real-valued cue.
bool EnergyRises(const std::vector<HalfStep>& trace) {
  constexpr double kRoundingShare = 1e-5;  // The deep networks work in single precision.
  for (size_t step = 2; step < trace.size(); ++step) {
    const double before = trace[step - 1].energy.value_or(0);
    if (trace[step].energy.value_or(0) > before + kRoundingShare * std::abs(before)) return true;
  }
  return false;
}

}  // namespace

void ProbeWells(const Model& model, RunRecord& record, const Progress& /*progress*/) {
  const std::vector<double>& weights = model.provenance().summary.pair_weights;
  for (size_t pair = 0; pair < weights.size(); ++pair) {
    record.measures["weight_" + std::to_string(pair + 1)] = weights[pair];
  }
  record.measures["well_radius"] = model.certificate().LeastFlips() + 1;

  const Pairs& pairs = model.pairs();
  std::vector<std::vector<size_t>> singles, doubles;
  for (size_t bit = 0; bit < pairs.width(Side::kA) + pairs.width(Side::kB); ++bit) {
    singles.push_back({bit});
    for (size_t other = 0; other < bit; ++other) doubles.push_back({other, bit});
  }
  for (size_t pair = 0; pair < pairs.size(); ++pair) {
    record.measures["lost_at_1"] += LostStates(model, pair, singles);
    record.measures["lost_at_2"] += LostStates(model, pair, doubles);
  }
}

void ProbeConvergence(const Model& model, RunRecord& record, const Progress& /*progress*/) {
  const std::vector<double>& wrong = model.provenance().summary.history.at("wrong_bits");
  if (const auto first = std::ranges::find(wrong, 0); first != wrong.end()) {
    record.measures["epochs_to_store"] = first - wrong.begin() + 1;
  }
}

void ProbeEnergy(const Model& model, RunRecord& record, const Progress& progress) {
  const auto first = [&](Side side) {
    return Matrix<float>::From(model.pairs().bits(side).Rows(0, 1));
  };
  // A memory without an energy gets no figure, and so passes no check.
  if (!model.memory().Energy(first(Side::kA).values(), first(Side::kB).values())) return;
  // Table 2's noise, which is strong enough for recall to take several rounds.
  constexpr double kSigma = 3.5;
  const size_t count = std::min<size_t>(20, model.pairs().size());
  double rises = 0;
  for (const Side from : kSides) {
    auto noisy = Matrix<float>::From(model.pairs().bits(from).Rows(0, count));
    Random random(record.seed, {static_cast<uint64_t>(from)});
    for (float& value : noisy.values()) value += kSigma * random.Normal();
    Cues cues;
    cues[from] = noisy;
    const Recalled recalled = Recall(model, cues, {.max_rounds = 10, .trace = true}, progress);
    for (const RecallResult& result : recalled.results) rises += EnergyRises(result.trace);
  }
  record.measures["energy_rises"] = rises / (2 * count);
}

}  // namespace robam::studies
