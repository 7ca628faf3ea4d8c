// What refusal, repair and a certificate for shifts cost, on one thread.
#include <benchmark/benchmark.h>

#include "core/random.h"
#include "robam/evaluate.h"
#include "robam/media/pattern_files.h"
#include "robam/train.h"

namespace robam {
namespace {

// The size of the script pairs. A search costs the same whatever the pictures show.
Pairs RandomPicturePairs(size_t count) {
  Random random(1);
  PerSide<Matrix<int8_t>> bits{{count, 53 * 40}, {count, 40 * 40}};
  for (const Side side : kSides) {
    for (int8_t& bit : bits[side].values()) bit = random.Uniform() < 0.2 ? 1 : -1;
  }
  return Pairs({bits.a, {53, 40}}, {bits.b, {40, 40}});
}

void RecallPictures(benchmark::State& state, const char* attack) {
  SetThreads(1);
  const Model model = Train(RandomPicturePairs(state.range(0)));
  model.certificate();
  Matrix<float> cues;
  Evaluate(model, {.attacks = {attack},
                   .trials = 1,
                   .pairs = 500,
                   .on_cues = [&](const std::string&, Side from, const Matrix<float>& damaged) {
                     if (from == Side::kA) cues = damaged;
                   }});
  for ([[maybe_unused]] auto _ : state) {
    benchmark::DoNotOptimize(Recall(model, {.a = cues}));
  }
  state.counters["a_cue"] = {1.0 * cues.rows(), benchmark::Counter::kIsIterationInvariantRate |
                                                    benchmark::Counter::kInvert};
  SetThreads(0);
}

// On 200 pairs. Characters allow more pruning than random pictures do.
void CertifyShifts(benchmark::State& state, bool characters) {
  SetThreads(1);
  const Pairs pairs = characters ? ReadPairs("hanzi", std::nullopt).pairs : RandomPicturePairs(200);
  for ([[maybe_unused]] auto _ : state) {
    state.counters["flips"] =
        Train(pairs, {"exponential", {{"shifts", "3"}}}).certificate().LeastFlips();
  }
  SetThreads(0);
}

BENCHMARK_CAPTURE(RecallPictures, flipped, "flip:fraction=0.3")->Arg(500)->Arg(5000);
BENCHMARK_CAPTURE(RecallPictures, moved, "shift:pixels=2")->Arg(500)->Arg(5000);
BENCHMARK_CAPTURE(CertifyShifts, characters, true)->Unit(benchmark::kSecond);
BENCHMARK_CAPTURE(CertifyShifts, random, false)->Unit(benchmark::kSecond);

}  // namespace
}  // namespace robam
