// Our own products beside OpenBLAS's, at the shapes of training on 100 script pairs. One thread.
#include <benchmark/benchmark.h>
#include <cblas.h>

#include "kernels/products/multiply.h"
#include "kernels/products/row_product.h"
#include "robam/runtime.h"

namespace robam::kernels {
namespace {

// Arguments: rows, depth, columns, and whether each operand is transposed.
struct BenchOperands {
  explicit BenchOperands(benchmark::State& state)
      : left_op(state.range(3) != 0 ? kTransposed : kPlain),
        right_op(state.range(4) != 0 ? kTransposed : kPlain),
        left(state.range(0), state.range(1), 0.3F),
        right(state.range(1), state.range(2), 0.7F),
        out(state.range(0), state.range(2)) {
    SetThreads(1);
    state.counters["flops"] = benchmark::Counter(2.0 * out.size() * left.cols(),
                                                 benchmark::Counter::kIsIterationInvariantRate);
    if (left_op == kTransposed) left = left.Transposed();
    if (right_op == kTransposed) right = right.Transposed();
  }
  ~BenchOperands() { SetThreads(0); }

  Op left_op, right_op;
  Matrix<float> left, right, out;
};

void OwnProduct(benchmark::State& state) {
  BenchOperands x(state);
  for ([[maybe_unused]] auto _ : state) Multiply(x.left, x.left_op, x.right, x.right_op, x.out);
}

void OpenBlasProduct(benchmark::State& state) {
  BenchOperands x(state);
  openblas_set_num_threads(1);
  state.SetLabel(openblas_get_corename());
  const auto flag = [](Op op) { return op == kPlain ? CblasNoTrans : CblasTrans; };
  for ([[maybe_unused]] auto _ : state) {
    cblas_sgemm(CblasRowMajor, flag(x.left_op), flag(x.right_op), x.out.rows(), x.out.cols(),
                state.range(1), 1, x.left.data(), x.left.cols(), x.right.data(), x.right.cols(), 0,
                x.out.data(), x.out.cols());
  }
}

// Its rate counts both triangles.
void OwnGram(benchmark::State& state) {
  BenchOperands x(state);
  for ([[maybe_unused]] auto _ : state) Gram(x.left, x.left_op, x.out);
}

void PackedProduct(benchmark::State& state) {
  const BenchOperands x(state);
  const PackedMatrix<float> weights(x.right, false);
  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(RowProduct(x.left, weights));
}

void TrainingShapes(benchmark::internal::Benchmark* runs) {
  runs->Args({100, 2120, 256, 0, 0})->Args({100, 256, 2120, 0, 1})->Args({100, 1600, 256, 0, 1});
  runs->Args({2120, 100, 256, 1, 0})->Args({256, 100, 1600, 1, 0})->Args({2120, 512, 512, 0, 0});
}

BENCHMARK(OwnProduct)->Apply(TrainingShapes);
BENCHMARK(OpenBlasProduct)->Apply(TrainingShapes);
BENCHMARK(OwnGram)->Args({256, 2120, 256, 1, 0})->Args({512, 1600, 512, 0, 0});
BENCHMARK(PackedProduct)->Args({96, 2120, 256, 0, 0})->Args({96, 256, 1600, 0, 0});

}  // namespace
}  // namespace robam::kernels
