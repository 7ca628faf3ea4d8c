// The deep methods' shortcuts beside the plain way of doing the same, and the cost of an epoch.
#include <benchmark/benchmark.h>

#include "core/random.h"
#include "kernels/lapack/decompositions.h"
#include "kernels/products/multiply.h"
#include "train/deep/deep_loss.h"
#include "train/deep/rotation/procrustes.h"

namespace robam {
namespace {

// The widths of the script pairs.
constexpr size_t kRegularBits = 2120, kSealBits = 1600;

Matrix<float> DeepBenchMatrix(size_t rows, size_t cols, double scale, uint64_t seed) {
  Random random(seed);
  Matrix<float> matrix(rows, cols);
  for (float& value : matrix.values()) value = scale * random.Normal();
  return matrix;
}

void RotationOf50Pairs(benchmark::State& state, bool thin) {
  const auto targets = DeepBenchMatrix(50, kSealBits, 1, 1);
  const auto sources = DeepBenchMatrix(50, kSealBits, 1, 2);
  RotationFinder finder;
  for ([[maybe_unused]] auto _ : state) {
    if (thin) {
      benchmark::DoNotOptimize(finder.Best(targets, sources));
    } else {
      benchmark::DoNotOptimize(kernels::ThinSvd(Matrix<double>::From(
          kernels::Product(targets, kernels::kTransposed, sources, kernels::kPlain))));
    }
  }
}

void GramOfALayer(benchmark::State& state, bool symmetric) {
  const auto layer = DeepBenchMatrix(kRegularBits, 480, 1, 1);
  Matrix<float> gram(480, 480);
  for ([[maybe_unused]] auto _ : state) {
    if (symmetric) {
      kernels::Gram(layer, kernels::kTransposed, gram);
    } else {
      kernels::Multiply(layer, kernels::kTransposed, layer, kernels::kPlain, gram);
    }
  }
}

void GradientOf100Pairs(benchmark::State& state, const Lambdas& lambdas) {
  const Layers<float> layers = {DeepBenchMatrix(kRegularBits, 480, 0.05, 1),
                                DeepBenchMatrix(480, kSealBits, 0.05, 2)};
  const PerSide<Matrix<float>> patterns{DeepBenchMatrix(100, kRegularBits, 1, 3),
                                        DeepBenchMatrix(100, kSealBits, 1, 4)};
  BidirectionalLoss loss(layers, patterns);
  Layers<float> gradient = ZerosLike(layers);
  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(loss.Evaluate(lambdas, &gradient));
}

void InRealMilliseconds(benchmark::internal::Benchmark* runs) {
  runs->Unit(benchmark::kMillisecond)->UseRealTime();
}

BENCHMARK_CAPTURE(RotationOf50Pairs, thin, true)->Apply(InRealMilliseconds);
BENCHMARK_CAPTURE(RotationOf50Pairs, full_svd, false)->Apply(InRealMilliseconds);
BENCHMARK_CAPTURE(GramOfALayer, symmetric, true)->Apply(InRealMilliseconds);
BENCHMARK_CAPTURE(GramOfALayer, general, false)->Apply(InRealMilliseconds);
BENCHMARK_CAPTURE(GradientOf100Pairs, bp, Lambdas{})->Apply(InRealMilliseconds);
BENCHMARK_CAPTURE(GradientOf100Pairs, same, Lambdas{1e-5, {0.7, 0.7}})->Apply(InRealMilliseconds);

}  // namespace
}  // namespace robam
