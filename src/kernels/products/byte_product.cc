// The instructions multiply an unsigned byte by a signed one. So each row is shifted up by an
// offset, and the offset times each output's sum of weights is taken away again.
#include "kernels/products/byte_product.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "kernels/passes/row_passes.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/products/byte_product.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/products/byte_tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace robam::kernels::HWY_NAMESPACE {

// bytes = round(row * scale) + offset. Returns at least the sum of the rounding errors, in 128ths.
int64_t RoundToBytes(std::span<const float> row, float scale, int offset, uint8_t* bytes) {
  const hn::ScalableTag<float> d;
  const hn::Rebind<uint8_t, Words> narrow;
  WordVector errors = hn::Zero(Words());
  size_t i = 0;
  for (; i + hn::Lanes(d) <= row.size(); i += hn::Lanes(d)) {
    const auto scaled = hn::Mul(hn::LoadU(d, &row[i]), hn::Set(d, scale));
    const WordVector whole = hn::NearestInt(scaled);
    const auto error = hn::AbsDiff(scaled, hn::ConvertTo(d, whole));
    errors = hn::Add(errors, hn::NearestInt(hn::Mul(error, hn::Set(d, 128))));
    hn::StoreU(hn::DemoteTo(narrow, hn::Add(whole, hn::Set(Words(), offset))), narrow, bytes + i);
  }
  // Half a step for each value of the tail, and a 128th for each error's own rounding.
  const int64_t slack = 64 * (row.size() - i) + row.size();
  for (; i < row.size(); ++i) bytes[i] = std::lrint(row[i] * scale) + offset;
  return hn::GetLane(hn::SumOfLanes(Words(), errors)) + slack;
}

// out(r, k) = steps[r] * (bytes x weights - offset * sums)
template <typename T>
void MultiplyBytes(MatrixView<const uint8_t> bytes, const PackedBytes& weights, uint32_t offset,
                   const float* steps, MatrixView<T> out) {
  const auto take = [&](size_t row, size_t column, const int32_t* products) HWY_ATTR {
    T* HWY_RESTRICT to = &out(row, column);
    const T step = steps[row];
    const int32_t* sums = &weights.sums()[column];
    // The true result fits in 32 bits.
    for (size_t k = 0, width = std::min(kPanelWidth, out.cols() - column); k < width; ++k) {
      to[k] = step * static_cast<int32_t>(products[k] - offset * sums[k]);
    }
  };
  VisitByteProduct<ByteRange::kTiny>(bytes, weights, take);
}

void TernaryRows(MatrixView<const float> rows, const PackedBytes& weights, MatrixView<double> out) {
  Matrix<uint8_t> bytes = BytesFor(rows);
  for (size_t row = 0; row < rows.rows(); ++row) RoundToBytes(rows.Row(row), 1, 1, &bytes(row, 0));
  MultiplyBytes(bytes, weights, 1, std::vector<float>(rows.rows(), 1).data(), out);
}

void RoundedRows(MatrixView<const float> rows, const PackedBytes& patterns, MatrixView<float> out,
                 double* errors) {
  Matrix<uint8_t> bytes = BytesFor(rows);
  std::vector<float> steps(rows.rows());
  for (size_t row = 0; row < rows.rows(); ++row) {
    // The step is a power of two, so scaling is exact, and the largest value comes to 64..127
    // steps.
    const Range range = RangeOf(rows.Row(row));
    const double largest = std::max({-range.lowest, range.highest, 0x1p-100f});
    steps[row] = std::ldexp(1.0f, std::ilogb(largest / 127) + 1);
    const int64_t error = RoundToBytes(rows.Row(row), 1 / steps[row], 128, &bytes(row, 0));
    errors[row] = error / 128.0 * steps[row];
  }
  MultiplyBytes(bytes, patterns, 128, steps.data(), out);
}

}  // namespace robam::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include <numeric>

#include "kernels/threads/parallel.h"

namespace robam::kernels {
namespace {

HWY_EXPORT(TernaryRows);
HWY_EXPORT(RoundedRows);

// Whole tiles, shared evenly between the threads, and few enough to stay in the cache.
size_t ByteRowsPerTask(size_t rows) {
  constexpr size_t kMostRows = 20 * kTileRows;
  const size_t threads = AvailableThreads();
  const size_t tasks = (rows / (threads * kMostRows) + 1) * threads;
  return std::max<size_t>(1, (rows + tasks * kTileRows - 1) / (tasks * kTileRows)) * kTileRows;
}

// Each row holds the weights of one of the panel's outputs.
void PackByteRows(MatrixView<const int8_t> source, int8_t* panel, int32_t* sums) {
  const size_t whole = source.cols() / 4 * 4;
  for (size_t out = 0; out < source.rows(); ++out) {
    const auto row = source.Row(out);
    int8_t* const to = panel + 4 * out;
    for (size_t in = 0; in < whole; in += 4) std::memcpy(to + in * kPanelWidth, &row[in], 4);
    std::copy(row.begin() + whole, row.end(), to + whole * kPanelWidth);
    sums[out] = std::accumulate(row.begin(), row.end(), 0);
  }
}

// Each column does. Four rows at a time, so that the compiler can interleave whole vectors.
void PackByteColumns(MatrixView<const int8_t> source, int8_t* __restrict panel,
                     int32_t* __restrict sums) {
  const int8_t zeros[kPanelWidth] = {};
  const auto row = [&](size_t in) { return in < source.rows() ? &source(in, 0) : zeros; };
  for (size_t in = 0; in < source.rows(); in += 4, panel += 4 * kPanelWidth) {
    const int8_t* const rows[] = {row(in), row(in + 1), row(in + 2), row(in + 3)};
    for (size_t out = 0, outputs = source.cols(); out < outputs; ++out) {
#pragma GCC unroll 4
      for (size_t i = 0; i < 4; ++i) sums[out] += panel[4 * out + i] = rows[i][out];
    }
  }
}

}  // namespace

PackedBytes::PackedBytes(MatrixView<const int8_t> source, bool transposed)
    : inputs_(transposed ? source.cols() : source.rows()),
      outputs_(transposed ? source.rows() : source.cols()),
      values_(panels() * PanelSize()),
      sums_(panels() * kPanelWidth) {
  ParallelFor(outputs_, kPanelWidth, [&](size_t begin, size_t end) {
    int8_t* const panel = values_.data() + begin / kPanelWidth * PanelSize();
    if (transposed) return PackByteRows(source.Rows(begin, end - begin), panel, &sums_[begin]);
    PackByteColumns(source.Columns(begin, end - begin), panel, &sums_[begin]);
  });
}

PackedBytes::PackedBytes(const Matrix<double>& source, bool transposed) {
  Matrix<int8_t> bytes(source.rows(), source.cols());
  CopyRows(source, bytes.View());
  *this = {bytes, transposed};
}

PackedBytes::PackedBytes(size_t inputs, size_t outputs,
                         const std::function<void(size_t, std::span<int8_t>)>& fill)
    : inputs_(inputs),
      outputs_(outputs),
      values_(panels() * PanelSize()),
      sums_(panels() * kPanelWidth) {
  Matrix<int8_t> rows(kPanelWidth, inputs);
  for (size_t first = 0; first < outputs; first += kPanelWidth) {
    const size_t count = std::min(kPanelWidth, outputs - first);
    for (size_t row = 0; row < count; ++row) fill(first + row, rows.Row(row));
    PackByteRows(rows.Rows(0, count), &values_[first / kPanelWidth * PanelSize()], &sums_[first]);
  }
}

Matrix<double> TernaryProduct(MatrixView<const float> rows, const PackedBytes& weights) {
  assert(rows.cols() == weights.inputs());
  Matrix<double> out(rows.rows(), weights.outputs());
  ParallelFor(rows.rows(), ByteRowsPerTask(rows.rows()), [&](size_t begin, size_t end) {
    HWY_DYNAMIC_DISPATCH(TernaryRows)
    (rows.Rows(begin, end - begin), weights, out.Rows(begin, end - begin));
  });
  return out;
}

RoughProduct RoundedProduct(MatrixView<const float> rows, const PackedBytes& patterns) {
  assert(rows.cols() == patterns.inputs());
  RoughProduct out{{rows.rows(), patterns.outputs()}, std::vector<double>(rows.rows())};
  ParallelFor(rows.rows(), ByteRowsPerTask(rows.rows()), [&](size_t begin, size_t end) {
    HWY_DYNAMIC_DISPATCH(RoundedRows)
    (rows.Rows(begin, end - begin), patterns, out.values.Rows(begin, end - begin),
     &out.errors[begin]);
  });
  return out;
}

}  // namespace robam::kernels
#endif
