#include "kernels/row_product.h"

#include "kernels/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/row_product.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace robam::kernels::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// A tile's sums stay in registers: 6 x 4 of AVX-512's 32, or 6 x 2 of the others' 16.
constexpr size_t kTileRows = 6;
constexpr size_t kTileVectors = HWY_TARGET <= HWY_AVX3 ? 4 : 2;

// tile = rows[0, kRows) x panel, each of them kPanelWidth wide.
template <size_t kRows, typename T>
void MultiplyTile(MatrixView<const T> rows, const T* HWY_RESTRICT panel, T* HWY_RESTRICT tile) {
  if constexpr (kRows > 1) {
    if (rows.rows() < kRows) return MultiplyTile<kRows - 1>(rows, panel, tile);
  }
  const hn::ScalableTag<T> d;
  const size_t lanes = hn::Lanes(d);
  for (size_t first = 0; first < kPanelWidth; first += kTileVectors * lanes) {
    hn::Vec<decltype(d)> sums[kRows * kTileVectors];
#pragma GCC unroll 24
    for (auto& sum : sums) sum = hn::Zero(d);
    for (size_t in = 0; in < rows.cols(); ++in) {
      hn::Vec<decltype(d)> weights[kTileVectors];
#pragma GCC unroll 4
      for (size_t v = 0; v < kTileVectors; ++v) {
        weights[v] = hn::LoadU(d, panel + in * kPanelWidth + first + v * lanes);
      }
#pragma GCC unroll 6
      for (size_t row = 0; row < kRows; ++row) {
        const auto value = hn::Set(d, rows(row, in));
#pragma GCC unroll 4
        for (size_t v = 0; v < kTileVectors; ++v) {
          auto& sum = sums[row * kTileVectors + v];
          sum = hn::MulAdd(value, weights[v], sum);
        }
      }
    }
#pragma GCC unroll 24
    for (size_t i = 0; i < kRows * kTileVectors; ++i) {
      hn::StoreU(sums[i], d,
                 tile + i / kTileVectors * kPanelWidth + first + i % kTileVectors * lanes);
    }
  }
}

template <typename T>
void MultiplyPanel(MatrixView<const T> rows, const T* panel, MatrixView<T> out) {
  T tile[kTileRows * kPanelWidth];
  for (size_t first = 0; first < rows.rows(); first += kTileRows) {
    const size_t count = std::min(kTileRows, rows.rows() - first);
    MultiplyTile<kTileRows>(rows.Rows(first, count), panel, tile);
    for (size_t row = 0; row < count; ++row) {
      std::copy_n(tile + row * kPanelWidth, out.cols(), out.Row(first + row).data());
    }
  }
}

void FloatPanel(MatrixView<const float> rows, const float* panel, MatrixView<float> out) {
  MultiplyPanel(rows, panel, out);
}

void DoublePanel(MatrixView<const double> rows, const double* panel, MatrixView<double> out) {
  MultiplyPanel(rows, panel, out);
}

void BytePanel(MatrixView<const float> rows, const int8_t* panel, MatrixView<float> out) {
  const hn::ScalableTag<float> d;
  const hn::RebindToSigned<decltype(d)> words;
  const hn::Rebind<int8_t, decltype(d)> bytes;
  thread_local std::vector<float> widened;
  const size_t size = rows.cols() * kPanelWidth;
  widened.resize(size);
  float* const to = widened.data();
  for (size_t i = 0; i < size; i += hn::Lanes(d)) {
    hn::StoreU(hn::ConvertTo(d, hn::PromoteTo(words, hn::LoadU(bytes, panel + i))), d, to + i);
  }
  MultiplyPanel<float>(rows, to, out);
}

}  // namespace robam::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace robam::kernels {
namespace {

HWY_EXPORT(FloatPanel);
HWY_EXPORT(DoublePanel);
HWY_EXPORT(BytePanel);

// The rows that reuse a panel while it is in the cache.
constexpr size_t kRowsPerVisit = 192;
constexpr size_t kWorkPerTask = size_t{1} << 23;

template <typename T, typename Weight, typename Kernel>
Matrix<T> MultiplyPanels(MatrixView<const T> rows, const PackedMatrix<Weight>& weights,
                         Kernel kernel) {
  assert(rows.cols() == weights.inputs());
  Matrix<T> out(rows.rows(), weights.outputs());
  if (rows.empty()) return out;
  const size_t panels = weights.panels();
  const size_t visits = (rows.rows() + kRowsPerVisit - 1) / kRowsPerVisit * panels;
  const size_t work = std::min(rows.rows(), kRowsPerVisit) * rows.cols() * kPanelWidth;
  ParallelFor(visits, 1 + kWorkPerTask / work, [&](size_t begin, size_t end) {
    for (size_t visit = begin; visit < end; ++visit) {
      const size_t row = visit / panels * kRowsPerVisit, column = visit % panels * kPanelWidth;
      const size_t count = std::min(kRowsPerVisit, rows.rows() - row);
      kernel(rows.Rows(row, count), weights.Panel(visit % panels),
             out.Rows(row, count).Columns(column, std::min(kPanelWidth, out.cols() - column)));
    }
  });
  return out;
}

}  // namespace

Matrix<float> RowProduct(MatrixView<const float> rows, const PackedMatrix<float>& weights) {
  return MultiplyPanels(rows, weights, HWY_DYNAMIC_DISPATCH(FloatPanel));
}

Matrix<float> RowProduct(MatrixView<const float> rows, const PackedMatrix<int8_t>& weights) {
  return MultiplyPanels(rows, weights, HWY_DYNAMIC_DISPATCH(BytePanel));
}

Matrix<double> RowProduct(MatrixView<const double> rows, const PackedMatrix<double>& weights) {
  return MultiplyPanels(rows, weights, HWY_DYNAMIC_DISPATCH(DoublePanel));
}

}  // namespace robam::kernels
#endif
