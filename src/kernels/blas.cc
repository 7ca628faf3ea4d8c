#include "kernels/blas.h"

#include <cblas.h>

#include <algorithm>
#include <mutex>

#include "kernels/parallel.h"

namespace robam::kernels {
namespace {

// A strip of the output is worth a thread from about this many multiply-adds.
constexpr size_t kLeastStripWork = size_t{1} << 22;
// Each strip packs one operand again, which costs little once it is this wide.
constexpr size_t kWidestStrip = 512;

template <typename T>
size_t RowsOf(MatrixView<const T> matrix, Op op) {
  return op == kPlain ? matrix.rows() : matrix.cols();
}

template <typename T>
size_t ColsOf(MatrixView<const T> matrix, Op op) {
  return op == kPlain ? matrix.cols() : matrix.rows();
}

template <typename T>
void Gemm(MatrixView<const T> left, Op left_op, MatrixView<const T> right, Op right_op,
          MatrixView<T> out, T alpha, T beta) {
  const auto flag = [](Op op) { return op == kPlain ? CblasNoTrans : CblasTrans; };
  // BLAS refuses a stride of 0 even for an empty operand.
  const auto stride = [](auto matrix) { return std::max<blasint>(1, matrix.stride()); };
  const auto call = [&](auto gemm) {
    gemm(CblasRowMajor, flag(left_op), flag(right_op), out.rows(), out.cols(),
         ColsOf(left, left_op), alpha, left.data(), stride(left), right.data(), stride(right), beta,
         out.data(), stride(out));
  };
  if constexpr (std::is_same_v<T, float>) {
    call(cblas_sgemm);
  } else {
    call(cblas_dgemm);
  }
}

// Cuts the output's longer side into a power of two of strips. The cut depends on the shapes alone.
template <typename T>
void MultiplyInStrips(MatrixView<const T> left, Op left_op, MatrixView<const T> right, Op right_op,
                      MatrixView<T> out, T alpha, T beta) {
  const size_t depth = ColsOf(left, left_op);
  assert(depth == RowsOf(right, right_op));
  assert(out.rows() == RowsOf(left, left_op) && out.cols() == ColsOf(right, right_op));
  if (out.empty()) return;
  UseOneBlasThread();

  const bool by_rows = out.rows() > out.cols();
  const size_t length = by_rows ? out.rows() : out.cols();
  const size_t work = out.rows() * out.cols() * depth;
  size_t strips = 1;
  while (work / strips >= 2 * kLeastStripWork && (strips == 1 || length / strips > kWidestStrip)) {
    strips *= 2;
  }
  const size_t strip = ((length + strips - 1) / strips + 15) / 16 * 16;

  ParallelFor(length, strip, [&](size_t begin, size_t end) {
    const size_t count = end - begin;
    if (by_rows) {
      Gemm(left_op == kPlain ? left.Rows(begin, count) : left.Columns(begin, count), left_op, right,
           right_op, out.Rows(begin, count), alpha, beta);
    } else {
      Gemm(left, left_op,
           right_op == kPlain ? right.Columns(begin, count) : right.Rows(begin, count), right_op,
           out.Columns(begin, count), alpha, beta);
    }
  });
}

template <typename T>
Matrix<T> NewProduct(MatrixView<const T> left, Op left_op, MatrixView<const T> right, Op right_op) {
  Matrix<T> out(RowsOf(left, left_op), ColsOf(right, right_op));
  MultiplyInStrips<T>(left, left_op, right, right_op, out, 1, 0);
  return out;
}

}  // namespace

void UseOneBlasThread() {
  static std::once_flag once;
  std::call_once(once, openblas_set_num_threads, 1);
}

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

}  // namespace robam::kernels
