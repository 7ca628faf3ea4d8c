// Certificates, and the search for the best pair weights.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <functional>

#include "core/random.h"
#include "robam/objective.h"
#include "robam/train.h"

namespace robam {
namespace {

Pairs CoinFlipPairs(size_t count, size_t a_width, size_t b_width) {
  Random random(1);
  PerSide<Matrix<int8_t>> bits = {{count, a_width}, {count, b_width}};
  for (const Side side : kSides) {
    for (int8_t& bit : bits[side].values()) bit = random.Below(2) == 1 ? 1 : -1;
  }
  return Pairs({.bits = std::move(bits.a)}, {.bits = std::move(bits.b)});
}

// Arguments: pairs, and bits on each side.
void MaxToleranceWithProof(benchmark::State& state) {
  const Pairs pairs = CoinFlipPairs(state.range(0), state.range(1), state.range(1));
  for ([[maybe_unused]] auto _ : state) {
    const Model model = Train(pairs, {.method = "max-tolerance"});
    const auto& facts = model.provenance().summary.facts;
    if (std::ranges::count(facts, std::pair<std::string, Summary::Fact>("proved", true)) == 0) {
      state.SkipWithError("the optimum was not proved");
    }
    state.counters["well_radius"] = model.certificate().LeastFlips() + 1;
  }
}
BENCHMARK(MaxToleranceWithProof)
    ->Args({30, 512})
    ->Args({100, 2048})
    ->Unit(benchmark::kMillisecond)
    ->UseRealTime();

// As many pairs and bits as the largest study of script characters has.
Model ScriptSizedModel(const std::string& method) {
  return Train(CoinFlipPairs(200, 2120, 1600), {.method = method});
}

void CertifyScriptSized(benchmark::State& state, const std::string& method) {
  const Model model = ScriptSizedModel(method);
  for ([[maybe_unused]] auto _ : state) {
    benchmark::DoNotOptimize(Certify(model.memory(), model.pairs()));
  }
  state.counters["pairs"] = benchmark::Counter(200, benchmark::Counter::kIsIterationInvariantRate);
}
BENCHMARK_CAPTURE(CertifyScriptSized, matrix, "pseudo-inverse")
    ->Unit(benchmark::kMillisecond)
    ->UseRealTime();
BENCHMARK_CAPTURE(CertifyScriptSized, lookup, "exponential")
    ->Unit(benchmark::kMillisecond)
    ->UseRealTime();

// The yardstick for the matrix above: the closed form as it is written, for one pair.
void CertifyBySortingEveryBit(benchmark::State& state) {
  const Model model = ScriptSizedModel("pseudo-inverse");
  const Matrix<double> weights = model.memory().Tensors().front().Copy();  // Tied.
  const PerSide<Matrix<double>> fan_in = {weights.Transposed(), weights};
  for ([[maybe_unused]] auto _ : state) {
    for (const Side from : kSides) {
      const auto pattern = model.pairs().bits(from).Row(0);
      const auto partner = model.pairs().bits(Opposite(from)).Row(0);
      std::vector<double> votes(pattern.size());
      int least = static_cast<int>(votes.size()) - 1;
      for (size_t k = 0; k < partner.size(); ++k) {
        double margin = 0;
        for (size_t j = 0; j < votes.size(); ++j) {
          margin += votes[j] = pattern[j] * partner[k] * fan_in[from](k, j);
        }
        std::ranges::sort(votes, std::greater());
        int flips = -1;
        while (flips < least && margin > 0) margin -= 2 * votes[++flips];
        least = flips;
      }
      if (least != model.certificate().from[from].flips[0]) state.SkipWithError("they disagree");
    }
  }
  state.counters["pairs"] = benchmark::Counter(1, benchmark::Counter::kIsIterationInvariantRate);
}
BENCHMARK(CertifyBySortingEveryBit)->Unit(benchmark::kMillisecond)->UseRealTime();

// Three pairs of 25 + 25 bits, the size of Shen and Cruz's example.
void CountObjectiveOfThreePairs(benchmark::State& state) {
  const Model model = Train(CoinFlipPairs(3, 25, 25), {.method = "hebbian"});
  for ([[maybe_unused]] auto _ : state) {
    benchmark::DoNotOptimize(CountObjective(model.memory(), model.pairs()));
  }
}
BENCHMARK(CountObjectiveOfThreePairs)->Unit(benchmark::kMicrosecond);

}  // namespace
}  // namespace robam
