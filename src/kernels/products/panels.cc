#include "kernels/products/panels.h"

#include <hwy/cache_control.h>

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/products/panels.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace robam::kernels::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// A tile's sums stay in registers: 6 x 4 of the 32 of AVX-512 and Arm, or 6 x 2 of the others' 16.
constexpr size_t kTileVectors = HWY_TARGET <= HWY_AVX3 || HWY_ARCH_ARM_A64 ? 4 : 2;

// Copies a square of one vector a side, transposed, into a panel. Parting the even lanes from the
// odd ones rotates the bits of every value's index by one place, so log2(lanes) such rounds swap
// the row with the column.
template <typename T>
HWY_INLINE void TransposeSquare(const T* from, size_t stride, T* to) {
  constexpr hn::ScalableTag<T> d;
  constexpr size_t kLanes = hn::MaxLanes(d);
  hn::Vec<decltype(d)> rows[kLanes];
#pragma GCC unroll 16
  for (size_t i = 0; i < kLanes; ++i) rows[i] = hn::LoadU(d, from + i * stride);
#if HWY_TARGET != HWY_SCALAR
#pragma GCC unroll 4
  for (size_t round = 0; round < hwy::FloorLog2(kLanes); ++round) {
    hn::Vec<decltype(d)> parted[kLanes];
#pragma GCC unroll 8
    for (size_t i = 0; i < kLanes / 2; ++i) {
      parted[i] = hn::ConcatEven(d, rows[2 * i + 1], rows[2 * i]);
      parted[kLanes / 2 + i] = hn::ConcatOdd(d, rows[2 * i + 1], rows[2 * i]);
    }
#pragma GCC unroll 16
    for (size_t i = 0; i < kLanes; ++i) rows[i] = parted[i];
  }
#endif
#pragma GCC unroll 16
  for (size_t i = 0; i < kLanes; ++i) hn::StoreU(rows[i], d, to + i * kPanelWidth);
}

template <typename T>
void PackTransposed(MatrixView<const T> source, T* panels) {
  const size_t lanes = hn::Lanes(hn::ScalableTag<T>()), depth = source.cols();
  for (size_t first = 0; first < source.rows(); first += lanes) {
    T* const to = panels + first / kPanelWidth * kPanelWidth * depth + first % kPanelWidth;
    const size_t count = std::min(lanes, source.rows() - first);
    size_t in = 0;
    for (; count == lanes && in + lanes <= depth; in += lanes) {
      TransposeSquare(&source(first, in), source.stride(), to + in * kPanelWidth);
    }
    for (; in < depth; ++in) {
      for (size_t i = 0; i < count; ++i) to[in * kPanelWidth + i] = source(first + i, in);
    }
  }
}

template <typename T>
void PackPlain(MatrixView<const T> source, T* panels) {
  const hn::ScalableTag<T> d;
  const size_t depth = source.rows(), whole = source.cols() / kPanelWidth * kPanelWidth;
  for (size_t in = 0; in < depth; ++in) {
    const T* const from = source.Row(in).data();
    T* const to = panels + in * kPanelWidth;
    // Short rows that lie far apart defeat the processor's own prefetching.
    const T* const ahead = source.Row(std::min(in + 8, depth - 1)).data();
    for (size_t first = 0; first < whole; first += kPanelWidth) {
#pragma GCC unroll 4
      for (size_t i = 0; i < kPanelWidth; i += hn::Lanes(d)) {
        hwy::Prefetch(ahead + first + i);
        hn::StoreU(hn::LoadU(d, from + first + i), d, to + first * depth + i);
      }
    }
    if (whole < source.cols()) std::copy(from + whole, from + source.cols(), to + whole * depth);
  }
}

template <typename T>
void PackAny(MatrixView<const T> source, bool transposed, T* panels) {
  const size_t depth = transposed ? source.cols() : source.rows();
  const size_t columns = transposed ? source.rows() : source.cols();
  if (const size_t whole = columns / kPanelWidth * kPanelWidth; whole < columns) {
    std::fill_n(panels + whole * depth, kPanelWidth * depth, 0);
  }
  transposed ? PackTransposed(source, panels) : PackPlain(source, panels);
}

// Up to kTileRows rows of the left operand, and what to do with their sums.
template <typename T>
struct TileRows {
  const T* starts[kTileRows];  // The last row stands in for any that are missing.
  size_t count, step, depth;
  T alpha, beta;
};

// Writes kVectors whole vectors of each row, or their first `width` values if that is fewer.
template <size_t kRows, size_t kVectors, typename T>
HWY_NOINLINE void MultiplyTile(const TileRows<T>& rows, const T* HWY_RESTRICT panel, T* out,
                               size_t stride, size_t width) {
  const hn::ScalableTag<T> d;
  const size_t lanes = hn::Lanes(d);
  hn::Vec<decltype(d)> sums[kRows * kVectors];
#pragma GCC unroll 24
  for (size_t i = 0; i < kRows * kVectors; ++i) {
    sums[i] = hn::Zero(d);
    hwy::Prefetch(out + std::min(i / kVectors, rows.count - 1) * stride + i % kVectors * lanes);
  }
  for (size_t at = 0; at < rows.depth * rows.step; at += rows.step, panel += kPanelWidth) {
    hn::Vec<decltype(d)> weights[kVectors];
#pragma GCC unroll 4
    for (size_t v = 0; v < kVectors; ++v) weights[v] = hn::LoadU(d, panel + v * lanes);
#pragma GCC unroll 6
    for (size_t row = 0; row < kRows; ++row) {
      const auto value = hn::Set(d, rows.starts[row][at]);
#pragma GCC unroll 4
      for (size_t v = 0; v < kVectors; ++v) {
        sums[row * kVectors + v] = hn::MulAdd(value, weights[v], sums[row * kVectors + v]);
      }
    }
  }
  const T alpha = rows.alpha, beta = rows.beta;
  const auto finish = [&](auto tag, auto sum, T* to) HWY_ATTR {
    sum = hn::Mul(hn::Set(tag, alpha), sum);
    if (beta != 0) sum = hn::MulAdd(hn::Set(tag, beta), hn::LoadU(tag, to), sum);
    hn::StoreU(sum, tag, to);
  };
  if (rows.count == kRows && width == kVectors * lanes) {
#pragma GCC unroll 24
    for (size_t i = 0; i < kRows * kVectors; ++i) {
      finish(d, sums[i], out + i / kVectors * stride + i % kVectors * lanes);
    }
    return;
  }
  T tile[kRows * kVectors * hn::MaxLanes(d)];
#pragma GCC unroll 24
  for (size_t i = 0; i < kRows * kVectors; ++i) hn::StoreU(sums[i], d, tile + i * lanes);
  const hn::CappedTag<T, 1> one;
  for (size_t row = 0; row < rows.count; ++row, out += stride) {
    const T* const from = tile + row * kVectors * lanes;
    size_t i = 0;
    for (; i + lanes <= width; i += lanes) finish(d, hn::LoadU(d, from + i), out + i);
    for (; i < width; ++i) finish(one, hn::LoadU(one, from + i), out + i);
  }
}

// Picks the smallest tile that covers the rows and the width.
template <size_t kVectors, typename T>
HWY_INLINE void MultiplyFittedTile(const TileRows<T>& rows, const T* panel, T* out, size_t stride,
                                   size_t width) {
  if constexpr (kVectors > 1) {
    if (width <= (kVectors - 1) * hn::Lanes(hn::ScalableTag<T>())) {
      return MultiplyFittedTile<kVectors - 1>(rows, panel, out, stride, width);
    }
  }
  if constexpr (kVectors == kTileVectors) {
    if (rows.count <= 2) return MultiplyTile<2, kVectors>(rows, panel, out, stride, width);
    if (rows.count <= 4) return MultiplyTile<4, kVectors>(rows, panel, out, stride, width);
  }
  MultiplyTile<kTileRows, kVectors>(rows, panel, out, stride, width);
}

template <typename T>
void MultiplyAny(const PanelProduct<T>& product) {
  const auto& [left, transposed, panels, out, alpha, beta, diagonal] = product;
  const size_t lanes = hn::Lanes(hn::ScalableTag<T>()), tile_width = kTileVectors * lanes;
  const size_t depth = transposed ? left.rows() : left.cols();
  TileRows<T> rows{{}, 0, transposed ? left.stride() : 1, depth, alpha, beta};
  for (size_t first = 0; first < out.rows(); first += rows.count) {
    // A tile of two rows waits for its loads, so the last seven or eight are halved.
    const size_t left_over = out.rows() - first;
    rows.count = left_over == 7 || left_over == 8 ? 4 : std::min(kTileRows, left_over);
    for (size_t i = 0; i < kTileRows; ++i) {
      const size_t row = first + std::min(i, rows.count - 1);
      rows.starts[i] = left.data() + (transposed ? row : row * left.stride());
    }
    size_t column = std::max<ptrdiff_t>(0, static_cast<ptrdiff_t>(first) + diagonal);
    for (column -= column % lanes; column < out.cols();) {
      const size_t width = std::min(tile_width - column % tile_width, out.cols() - column);
      const size_t within = column % kPanelWidth;
      MultiplyFittedTile<kTileVectors>(rows, panels + (column - within) * depth + within,
                                       &out(first, column), out.stride(), width);
      column += width;
    }
  }
}

void PackFloats(MatrixView<const float> source, bool transposed, float* panels) {
  PackAny(source, transposed, panels);
}

void PackDoubles(MatrixView<const double> source, bool transposed, double* panels) {
  PackAny(source, transposed, panels);
}

void MultiplyFloats(const PanelProduct<float>& product) { MultiplyAny(product); }
void MultiplyDoubles(const PanelProduct<double>& product) { MultiplyAny(product); }

}  // namespace robam::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace robam::kernels {

HWY_EXPORT(PackFloats);
HWY_EXPORT(PackDoubles);
HWY_EXPORT(MultiplyFloats);
HWY_EXPORT(MultiplyDoubles);

void PackPanels(MatrixView<const float> source, bool transposed, float* panels) {
  HWY_DYNAMIC_DISPATCH(PackFloats)(source, transposed, panels);
}

void PackPanels(MatrixView<const double> source, bool transposed, double* panels) {
  HWY_DYNAMIC_DISPATCH(PackDoubles)(source, transposed, panels);
}

void MultiplyPanels(const PanelProduct<float>& product) {
  HWY_DYNAMIC_DISPATCH(MultiplyFloats)(product);
}

void MultiplyPanels(const PanelProduct<double>& product) {
  HWY_DYNAMIC_DISPATCH(MultiplyDoubles)(product);
}

}  // namespace robam::kernels
#endif
