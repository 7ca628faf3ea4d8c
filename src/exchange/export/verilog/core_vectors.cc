#include "exchange/export/verilog/core_vectors.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "core/random.h"
#include "exchange/export/export_vectors.h"

namespace robam {
namespace {

// Enough for nearly any cue, and few enough to simulate one that never settles.
constexpr int kRoundsOfAVector = 8;
constexpr size_t kCuesSearched = 256;

// A cue's run, and what in it is worth testing.
struct TriedCue {
  CoreVector vector;
  bool cycles = false;  // robam stops at a cycle, which the core does not look for.
  bool tie_keeps_plus = false, tie_keeps_minus = false;
};

TriedCue TryCue(const Memory& memory, Side from, Matrix<float> cue, int max_rounds) {
  Cues cues;
  cues[from] = cue;
  Settled run = Settle(memory, cues, {.max_rounds = max_rounds, .trace = true});
  const SettleResult& result = run.results.front();
  // If the last pass allowed changes anything, one more follows that only looks and is not traced.
  const int traced = result.trace.size();
  const std::span<const float> before =
      traced > 2 ? std::span(result.trace[traced - 3].state) : std::as_const(cue).values();
  const bool looked =
      traced == 2 * max_rounds && !std::ranges::equal(result.trace.back().state, before);
  TriedCue tried{{.from = from,
                  .cue = std::move(cue),
                  .max_rounds = max_rounds,
                  .settled = result.ending == Ending::kFixedPoint,
                  .rounds = result.rounds,
                  .passes = traced + looked,
                  .states = std::move(run.states)},
                 result.ending == Ending::kCycle};
  for (const HalfStep& step : result.trace) {
    for (size_t bit = 0; bit < step.field.size(); ++bit) {
      tried.tie_keeps_plus |= step.field[bit] == 0 && step.state[bit] > 0;
      tried.tie_keeps_minus |= step.field[bit] == 0 && step.state[bit] < 0;
    }
  }
  return tried;
}

// Stored patterns with up to half of their bits flipped, and every other one partly unknown.
std::vector<TriedCue> TryDamagedCues(const Model& model, Side from, const Progress& progress) {
  const Pairs& pairs = model.pairs();
  Random random(0, {static_cast<uint64_t>(from)});
  std::vector<TriedCue> tried;
  for (size_t n = 0; n < kCuesSearched; ++n) {
    progress.Step("choosing test vectors", n, kCuesSearched);
    Matrix<float> cue = Matrix<float>::From(pairs.bits(from).Rows(random.Below(pairs.size()), 1));
    const double flipped = random.Uniform() / 2, unknown = n % 2 == 0 ? 0 : random.Uniform();
    for (float& bit : cue.values()) {
      bit *= random.Uniform() < unknown ? 0 : random.Uniform() < flipped ? -1 : 1;
    }
    tried.push_back(TryCue(model.memory(), from, std::move(cue), kRoundsOfAVector));
  }
  return tried;
}

}  // namespace

std::vector<CoreVector> MakeCoreVectors(const Model& model, const Memory& first_layer, Side from,
                                        size_t count, const Progress& progress) {
  const Memory& memory = model.memory();
  const Pairs& pairs = model.pairs();
  std::vector<CoreVector> vectors;
  const auto add = [&](std::string_view purpose, const Matrix<float>& cue,
                       int max_rounds = kRoundsOfAVector) {
    TriedCue tried = TryCue(memory, from, cue, max_rounds);
    if (tried.cycles) tried = TryCue(memory, from, cue, tried.vector.rounds - 1);
    vectors.push_back(std::move(tried.vector));
    vectors.back().purpose = purpose;
  };

  std::vector<size_t> weakest = WeakestPairs(model.certificate(), pairs.size());
  std::ranges::stable_sort(weakest, {}, [&](size_t pair) { return !model.Stored(pair); });
  weakest.resize(std::min(count, weakest.size()));
  for (const size_t pair : weakest) {
    Matrix<float> cue = Matrix<float>::From(pairs.bits(from).Rows(pair, 1));
    add("pattern", cue);
    if (!model.Stored(pair)) continue;
    const size_t radius = model.certificate().from[from].flips[pair];
    const std::vector<size_t> worst = memory.BreakingFlips(pairs, from, pair);
    for (size_t flips = 1; flips <= std::min(worst.size(), radius + 1); ++flips) {
      cue(0, worst[flips - 1]) *= -1;
      if (flips >= radius) add(flips == radius ? "certified_radius" : "past_radius", cue);
    }
  }

  const Matrix<float> extremes = CuesOfLargestField(first_layer, from);
  for (size_t row = 0; row < extremes.rows(); ++row) {
    add("overflow", Matrix<float>::From(extremes.Rows(row, 1)), 1);
  }
  add("unknown_bits", Matrix<float>(1, pairs.width(from)));

  const std::vector<TriedCue> damaged = TryDamagedCues(model, from, progress);
  const auto add_those = [&](std::string_view purpose, int max_rounds,
                             const std::function<bool(const TriedCue&)>& suits) {
    size_t found = 0;
    for (const TriedCue& tried : damaged) {
      if (suits(tried) && found++ < count) add(purpose, tried.vector.cue, max_rounds);
    }
  };
  const auto rounds = [](const TriedCue& tried) { return tried.vector.rounds; };
  const int several = std::clamp(rounds(std::ranges::max(damaged, {}, rounds)), 2, 3);
  add_those("unknown_bits", kRoundsOfAVector, [](const TriedCue& tried) {
    return std::ranges::count(tried.vector.cue.values(), 0) > 0;
  });
  add_those("tie", kRoundsOfAVector,
            [](const TriedCue& tried) { return tried.tie_keeps_plus && tried.tie_keeps_minus; });
  if (vectors.back().purpose != "tie") {
    add_those("tie", kRoundsOfAVector,
              [](const TriedCue& tried) { return tried.tie_keeps_plus || tried.tie_keeps_minus; });
  }
  const auto is_long = [&](const TriedCue& tried) { return rounds(tried) >= several; };
  add_those("several_rounds", kRoundsOfAVector, is_long);
  add_those("round_limit", several - 1, is_long);
  return vectors;
}

}  // namespace robam
