// Training time of max-margin, with what it achieved.
#include <benchmark/benchmark.h>

#include <cstdlib>

#include "robam/media/pattern_files.h"
#include "robam/train.h"

namespace robam {
namespace {

void TimeMaxMargin(benchmark::State& state, const std::string& a,
                   const std::optional<std::string>& b) {
  const Pairs pairs = ReadPairs(a, b, {{"pairs", std::to_string(state.range(0))}}).pairs;
  const Settings settings = {{"weight-bits", std::to_string(state.range(1))}};
  for ([[maybe_unused]] auto _ : state) {
    const Model model = Train(pairs, {.method = "max-margin", .settings = settings});
    state.counters["flips"] = model.certificate().LeastFlips();
    for (const auto& [name, fact] : model.provenance().summary.facts) {
      if (const auto* margin = std::get_if<double>(&fact)) state.counters[name] = *margin;
    }
  }
}

void MaxMarginOnLetters(benchmark::State& state) { TimeMaxMargin(state, "letters", std::nullopt); }

// ROBAM_DATA names the folder that holds the script pairs.
void MaxMarginOnScriptPairs(benchmark::State& state) {
  const char* folder = std::getenv("ROBAM_DATA");
  if (folder == nullptr) return state.SkipWithError("ROBAM_DATA is not set");
  const std::string prefix = std::string(folder) + "/script_";
  TimeMaxMargin(state, prefix + "regular.npy", prefix + "seal.npy");
}

void OneTimedTraining(benchmark::internal::Benchmark* runs) {
  runs->ArgNames({"pairs", "bits"})->Iterations(1)->Unit(benchmark::kSecond)->UseRealTime();
}

BENCHMARK(MaxMarginOnLetters)->Apply(OneTimedTraining)->Args({26, 8});
BENCHMARK(MaxMarginOnScriptPairs)
    ->Apply(OneTimedTraining)
    ->Args({50, 2})
    ->Args({50, 8})
    ->Args({100, 8})
    ->Args({200, 8});

}  // namespace
}  // namespace robam
