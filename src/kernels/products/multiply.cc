#include "kernels/products/multiply.h"

#include <algorithm>

#include "kernels/aligned.h"
#include "kernels/products/panels.h"
#include "kernels/threads/parallel.h"

namespace robam::kernels {
namespace {

// A strip of the output is worth a thread from about this many bytes of multiply-adds.
constexpr size_t kLeastStripWork = size_t{1} << 21;
// The right operand is packed in blocks that stay in the second-level cache.
constexpr size_t kBlockDepth = 256;
constexpr size_t kBlockRowBytes = 1024;
// A transposed left operand is copied this many columns at a time. Read in place, a stride that is
// a power of two would crowd it into a few sets of the cache.
constexpr size_t kCopiedColumns = 16 * kTileRows;

constexpr size_t DivideUp(size_t count, size_t size) { return (count + size - 1) / size; }

// A matrix as an operation leaves it.
template <typename T>
struct Operand {
  MatrixView<const T> stored;
  bool transposed;

  size_t rows() const { return transposed ? stored.cols() : stored.rows(); }
  size_t cols() const { return transposed ? stored.rows() : stored.cols(); }
  Operand Rows(size_t first, size_t count) const {
    return {transposed ? stored.Columns(first, count) : stored.Rows(first, count), transposed};
  }
  Operand Columns(size_t first, size_t count) const {
    return {transposed ? stored.Rows(first, count) : stored.Columns(first, count), transposed};
  }
};

// Completes `product`, whose panels are ready, with `left`.
template <typename T>
void MultiplyByBlock(Operand<T> left, PanelProduct<T> product) {
  if (!left.transposed) {
    product.left = left.stored;
    return MultiplyPanels(product);
  }
  thread_local AlignedVector<T> copy(kBlockDepth * kCopiedColumns);
  const MatrixView<T> out = product.out;
  product.left_transposed = true;
  for (size_t first = 0; first < out.rows(); first += kCopiedColumns) {
    const size_t count = std::min(kCopiedColumns, out.rows() - first);
    const MatrixView<T> block(copy.data(), left.cols(), count, kCopiedColumns);
    for (size_t in = 0; in < block.rows(); ++in) {
      std::copy_n(&left.stored(in, first), count, &block(in, 0));
    }
    product.left = block;
    product.out = out.Rows(first, count);
    MultiplyPanels(product);
    product.diagonal += count;
  }
}

// The whole product on this thread. `how` gives the output, its factors and its diagonal.
template <typename T>
void MultiplyInBlocks(Operand<T> left, Operand<T> right, const PanelProduct<T>& how) {
  constexpr size_t kBlockWidth = kBlockRowBytes / sizeof(T);
  thread_local AlignedVector<T> panels(kBlockDepth * kBlockWidth);
  // Even blocks, cut by the depth alone since each is rounded as it is added.
  const size_t depth = left.cols(), blocks = std::max<size_t>(1, DivideUp(depth, kBlockDepth));
  const size_t block_depth = DivideUp(DivideUp(depth, blocks), 16) * 16;
  for (size_t column = 0; column < how.out.cols(); column += kBlockWidth) {
    const size_t width = std::min(kBlockWidth, how.out.cols() - column);
    PanelProduct<T> product = how;
    product.panels = panels.data();
    product.diagonal -= column;
    const size_t rows = std::min<size_t>(how.out.rows(), width - product.diagonal);
    product.out = how.out.Rows(0, rows).Columns(column, width);
    size_t in = 0;
    do {
      const size_t count = std::min(block_depth, depth - in);
      PackPanels(right.Rows(in, count).Columns(column, width).stored, right.transposed,
                 panels.data());
      MultiplyByBlock(left.Rows(0, rows).Columns(in, count), product);
      product.beta = 1;
      in += count;
    } while (in < depth);
  }
}

template <typename T>
size_t StripsFor(size_t multiply_adds) {
  return std::clamp<size_t>(multiply_adds * sizeof(T) / kLeastStripWork, 1, AvailableThreads());
}

// Each thread takes a strip across the output's longer side.
template <typename T>
void MultiplyInStrips(MatrixView<const T> stored_left, Op left_op, MatrixView<const T> stored_right,
                      Op right_op, MatrixView<T> out, T alpha, T beta) {
  const Operand<T> left{stored_left, left_op == kTransposed};
  const Operand<T> right{stored_right, right_op == kTransposed};
  assert(left.cols() == right.rows() && out.rows() == left.rows() && out.cols() == right.cols());
  if (out.empty()) return;
  const bool by_rows = out.rows() > out.cols();
  const size_t length = by_rows ? out.rows() : out.cols(), unit = by_rows ? kTileRows : 16;
  const size_t strips = StripsFor<T>(out.rows() * out.cols() * (left.cols() + 8));
  ParallelFor(
      length, DivideUp(DivideUp(length, strips), unit) * unit, [&](size_t begin, size_t end) {
        const size_t count = end - begin;
        MultiplyInBlocks<T>(by_rows ? left.Rows(begin, count) : left,
                            by_rows ? right : right.Columns(begin, count),
                            {.out = by_rows ? out.Rows(begin, count) : out.Columns(begin, count),
                             .alpha = alpha,
                             .beta = beta});
      });
}

template <typename T>
Matrix<T> NewProduct(MatrixView<const T> left, Op left_op, MatrixView<const T> right, Op right_op) {
  Matrix<T> out(left_op == kPlain ? left.rows() : left.cols(),
                right_op == kPlain ? right.cols() : right.rows());
  MultiplyInStrips<T>(left, left_op, right, right_op, out, 1, 0);
  return out;
}

// Goes down the columns [begin, end), at most a panel wide, to row `bottom` in square tiles, and
// calls visit(the tile's first row, its transpose).
template <typename T, typename Visit>
void VisitTransposedTiles(MatrixView<const T> matrix, size_t begin, size_t end, size_t bottom,
                          const Visit& visit) {
  alignas(64) T tile[kPanelWidth * kPanelWidth];
  for (size_t row = 0; row < bottom; row += kPanelWidth) {
    const size_t rows = std::min(kPanelWidth, bottom - row);
    PackPanels(matrix.Rows(row, rows).Columns(begin, end - begin), true, tile);
    visit(row, MatrixView<const T>(tile, end - begin, rows, kPanelWidth));
  }
}

// Copies the upper triangle's columns [begin, end) to the lower one.
template <typename T>
void MirrorColumns(MatrixView<T> out, size_t begin, size_t end) {
  for (size_t first = begin; first < end; first += kPanelWidth) {
    const size_t last = std::min(end, first + kPanelWidth);
    VisitTransposedTiles<T>(out, first, last, last, [&](size_t row, auto tile) {
      for (size_t i = 0; i < tile.rows(); ++i) {
        std::copy_n(&tile(i, 0), row == first ? i : tile.cols(), &out(first + i, row));
      }
    });
  }
}

template <typename T>
void AddTransposeInTiles(MatrixView<const T> square, MatrixView<T> out) {
  ParallelFor(square.cols(), kPanelWidth, [&](size_t begin, size_t end) {
    VisitTransposedTiles(square, begin, end, square.rows(), [&](size_t row, auto tile) {
      for (size_t i = 0; i < tile.rows(); ++i) {
        const T* from = &square(begin + i, row);
        std::transform(from, from + tile.cols(), &tile(i, 0), &out(begin + i, row), std::plus());
      }
    });
  });
}

// Threads take strips of the upper triangle, the tallest first.
template <typename T>
void GramInStrips(MatrixView<const T> matrix, Op op, MatrixView<T> out) {
  const Operand<T> left{matrix, op == kTransposed}, right{matrix, op == kPlain};
  const size_t size = out.rows(), threads = StripsFor<T>(size * size * left.cols() / 2);
  if (size == 0) return;
  const size_t width = PanelsFor(threads == 1 ? size : DivideUp(size, 2 * threads)) * kPanelWidth;
  const size_t strips = DivideUp(size, width);
  ParallelFor(strips, 1, [&](size_t index, size_t /*end*/) {
    const size_t begin = (strips - 1 - index) * width, end = std::min(size, begin + width);
    MultiplyInBlocks<T>(left.Rows(0, end), right.Columns(begin, end - begin),
                        {.out = out.Rows(0, end).Columns(begin, end - begin),
                         .diagonal = -static_cast<ptrdiff_t>(begin)});
    MirrorColumns(out, begin, end);
  });
}

}  // namespace

void Multiply(MatrixView<const float> left, Op left_op, MatrixView<const float> right, Op right_op,
              MatrixView<float> out, float alpha, float beta) {
  MultiplyInStrips(left, left_op, right, right_op, out, alpha, beta);
}

void Multiply(MatrixView<const double> left, Op left_op, MatrixView<const double> right,
              Op right_op, MatrixView<double> out, double alpha, double beta) {
  MultiplyInStrips(left, left_op, right, right_op, out, alpha, beta);
}

Matrix<float> Product(MatrixView<const float> left, Op left_op, MatrixView<const float> right,
                      Op right_op) {
  return NewProduct(left, left_op, right, right_op);
}

Matrix<double> Product(MatrixView<const double> left, Op left_op, MatrixView<const double> right,
                       Op right_op) {
  return NewProduct(left, left_op, right, right_op);
}

void Gram(MatrixView<const float> matrix, Op op, MatrixView<float> out) {
  GramInStrips(matrix, op, out);
}

void Gram(MatrixView<const double> matrix, Op op, MatrixView<double> out) {
  GramInStrips(matrix, op, out);
}

void AddTranspose(MatrixView<const float> square, MatrixView<float> out) {
  AddTransposeInTiles(square, out);
}

void AddTranspose(MatrixView<const double> square, MatrixView<double> out) {
  AddTransposeInTiles(square, out);
}

}  // namespace robam::kernels
