#include "kernels/gram.h"

#include <cblas.h>

#include <algorithm>

#include "kernels/parallel.h"

namespace robam::kernels {
namespace {

template <typename T>
void UpperGram(MatrixView<const T> matrix, Op op, MatrixView<T> out) {
  const auto call = [&](auto syrk) {
    syrk(CblasRowMajor, CblasUpper, op == kPlain ? CblasNoTrans : CblasTrans, out.rows(),
         op == kPlain ? matrix.cols() : matrix.rows(), 1, matrix.data(), matrix.stride(), 0,
         out.data(), out.stride());
  };
  if constexpr (std::is_same_v<T, float>) {
    call(cblas_ssyrk);
  } else {
    call(cblas_dsyrk);
  }
}

// Threads share the square tiles on and above the diagonal. The cut depends on the shape alone.
template <typename T>
void GramInTiles(MatrixView<const T> matrix, Op op, MatrixView<T> out) {
  UseOneBlasThread();
  const size_t size = out.rows();
  const size_t side = std::clamp<size_t>((size + 31) / 32 * 16, 128, 512);
  const size_t tiles = (size + side - 1) / side;
  const auto slice = [&](size_t first) {
    const size_t count = std::min(side, size - first);
    return op == kPlain ? matrix.Rows(first, count) : matrix.Columns(first, count);
  };
  ParallelFor(tiles * tiles, 1, [&](size_t index, size_t /*end*/) {
    const size_t top = index / tiles * side, left = index % tiles * side;
    if (top > left) return;
    const MatrixView<T> tile =
        out.Rows(top, std::min(side, size - top)).Columns(left, std::min(side, size - left));
    if (top == left) {
      UpperGram(slice(top), op, tile);
    } else {
      Multiply(slice(top), op, slice(left), op == kPlain ? kTransposed : kPlain, tile);
    }
    for (size_t row = 0; row < tile.rows(); ++row) {
      for (size_t col = top == left ? row + 1 : 0; col < tile.cols(); ++col) {
        out(left + col, top + row) = tile(row, col);
      }
    }
  });
}

}  // namespace

void Gram(MatrixView<const float> matrix, Op op, MatrixView<float> out) {
  GramInTiles(matrix, op, out);
}

void Gram(MatrixView<const double> matrix, Op op, MatrixView<double> out) {
  GramInTiles(matrix, op, out);
}

}  // namespace robam::kernels
