#include "kernels/pictures/edges.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numbers>
#include <numeric>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/pictures/edges.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/products/byte_tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace robam::kernels::HWY_NAMESPACE {

using Floats = hn::CappedTag<float, kGrid>;
using Wholes = hn::RebindToSigned<Floats>;

// out[k] = the sum over t of weights[t] * in[k + t * stride]
HWY_INLINE void Blend(const float* in, size_t stride, std::span<const float> weights,
                      std::span<float> out) {
  const Floats d;
  size_t k = 0;
  const auto blend = [&](auto together) HWY_ATTR {
    constexpr size_t kVectors = together;
    for (; k + kVectors * hn::Lanes(d) <= out.size(); k += kVectors * hn::Lanes(d)) {
      hn::Vec<Floats> sums[kVectors] = {};
      for (size_t t = 0; t < weights.size(); ++t) {
#pragma GCC unroll 8
        for (size_t v = 0; v < kVectors; ++v) {
          const auto values = hn::LoadU(d, in + t * stride + k + v * hn::Lanes(d));
          sums[v] = hn::Add(sums[v], hn::Mul(hn::Set(d, weights[t]), values));
        }
      }
#pragma GCC unroll 8
      for (size_t v = 0; v < kVectors; ++v) hn::StoreU(sums[v], d, &out[k + v * hn::Lanes(d)]);
    }
  };
  blend(std::integral_constant<size_t, 8>());
  blend(std::integral_constant<size_t, 1>());
  for (; k < out.size(); ++k) {
    out[k] = 0;
    for (size_t t = 0; t < weights.size(); ++t) out[k] += weights[t] * in[k + t * stride];
  }
}

// In an order that does not depend on the width of a vector.
template <typename Term>
HWY_INLINE float SumOverCells(size_t count, const Term& term) {
  std::array<float, kGrid> lanes = {};
  for (size_t k = 0; k < count; k += kGrid) {
    for (size_t lane = 0; lane < kGrid; ++lane) lanes[lane] += term(k + lane);
  }
  return std::accumulate(lanes.begin(), lanes.end(), 0.0f);
}

// A Gaussian about the middle of `factor` rows, out to three sigmas beyond them.
std::vector<float> BlockWeights(size_t factor, float sigma) {
  std::vector<float> weights(factor + 2 * std::lround(std::max(0.0, 3 * sigma - factor / 2.0)));
  float sum = 0;
  for (size_t t = 0; t < weights.size(); ++t) {
    const float away = (t - (weights.size() - 1) / 2.0f) / sigma;
    sum += weights[t] = std::exp(-away * away / 2);
  }
  for (float& weight : weights) weight /= sum;
  return weights;
}

// Each row of `out` is the weighted sum about a block of `factor` rows of `in`.
void PoolRows(MatrixView<const float> in, size_t factor, std::span<const float> weights,
              MatrixView<float> out) {
  const size_t before = (weights.size() - factor) / 2;
  for (size_t row = 0; row < out.rows(); ++row) {
    const size_t skipped = before - std::min(before, row * factor);
    const size_t first = row * factor + skipped - before;
    const size_t count = std::min(weights.size() - skipped, in.rows() - first);
    Blend(&in(first, 0), in.stride(), weights.subspan(skipped, count), out.Row(row));
  }
}

// Pools cells that lie by row, direction and column into cells by column, direction and row.
template <size_t kFrom, size_t kTo>
void PoolCells(const float* in, std::span<const float> weights, float* out) {
  constexpr size_t kWide = kDirections * kFrom, kNarrow = kDirections * kTo;
  HWY_ALIGN float rows[kTo][kDirections][kFrom], columns[kFrom][kDirections][kTo];
  PoolRows({in, kFrom, kWide}, kFrom / kTo, weights, {rows[0][0], kTo, kWide});
  for (size_t way = 0; way < kDirections; ++way) {
    for (size_t x = 0; x < kFrom; ++x) {
#pragma GCC unroll 16
      for (size_t y = 0; y < kTo; ++y) columns[x][way][y] = rows[y][way][x];
    }
  }
  PoolRows({columns[0][0], kFrom, kNarrow}, kFrom / kTo, weights, {out, kTo, kNarrow});
}

// The roots of `cells`, scaled to a vector of this length. Four lines of kGrid are interleaved.
void RootBytes(const float* cells, float length, std::span<uint8_t> bytes) {
  const Floats d;
  const double sum = SumOverCells(bytes.size(), [&](size_t k) { return cells[k]; });
  const auto scale = hn::Set(d, length / std::sqrt(std::max(sum, 1e-20)));
  for (size_t first = 0; first < bytes.size(); first += 4 * kGrid) {
    for (size_t k = 0; k < kGrid; k += hn::Lanes(d)) {
      auto four = hn::Zero(Wholes());
      for (size_t line = 4; line-- > 0;) {
        const auto root = hn::Mul(hn::Sqrt(hn::LoadU(d, cells + first + line * kGrid + k)), scale);
        four = hn::Or(hn::ShiftLeft<8>(four), hn::NearestInt(hn::Min(root, hn::Set(d, 127))));
      }
      hn::StoreU(four, Wholes(), reinterpret_cast<int32_t*>(&bytes[first + 4 * k]));
    }
  }
}

// Bilinear.
void SampleFrame(const Matrix<float>& picture, const Framing& framing, MatrixView<float> frame) {
  const Floats d;
  const Wholes whole;
  const size_t width = picture.cols();
  for (size_t row = 0; row < kFrame; ++row) {
    for (size_t column = 0; column < kFrame; column += hn::Lanes(d)) {
      const auto along = [&](float Framing::Point::*axis, size_t size) HWY_ATTR {
        const auto start = hn::Set(d, framing.origin.*axis + row * framing.down.*axis);
        const auto at = hn::Mul(hn::Iota(d, column), hn::Set(d, framing.across.*axis));
        return hn::Clamp(hn::Add(start, at), hn::Zero(d), hn::Set(d, size - 1));
      };
      const auto y = along(&Framing::Point::y, picture.rows()),
                 x = along(&Framing::Point::x, width);
      const auto top = hn::Min(hn::Floor(y), hn::Set(d, picture.rows() - 2));
      const auto left = hn::Min(hn::Floor(x), hn::Set(d, width - 2));
      const auto index = hn::Add(hn::Mul(hn::ConvertTo(whole, top), hn::Set(whole, width)),
                                 hn::ConvertTo(whole, left));
      const auto mix = [](auto from, auto to, auto share)
                           HWY_ATTR { return hn::Add(from, hn::Mul(hn::Sub(to, from), share)); };
      const auto line = [&](const float* pixels) HWY_ATTR {
        return mix(hn::GatherIndex(d, pixels, index), hn::GatherIndex(d, pixels + 1, index),
                   hn::Sub(x, left));
      };
      hn::StoreU(mix(line(picture.data()), line(picture.data() + width), hn::Sub(y, top)), d,
                 &frame(row, column));
    }
  }
}

void FindEdges(const Matrix<float>& picture, const Framing& framing, Edges& edges) {
  // Sobel's two filters, each after a Gaussian of 0.8 pixels.
  static constexpr float kSmooth[] = {0.022f, 0.272f, 0.977f, 1.454f, 0.977f, 0.272f, 0.022f};
  static constexpr float kSlope[] = {-0.022f, -0.228f, -0.477f, 0, 0.477f, 0.228f, 0.022f};
  constexpr size_t kMargin = 3, kPadded = kFrame + 2 * kMargin;
  HWY_ALIGN float frame[kPadded][kFrame] = {}, planes[kFrame][kDirections][kFrame];
  SampleFrame(picture, framing, {frame[kMargin], kFrame, kFrame});
  float smooth[kFrame][kPadded] = {}, slope[kFrame][kPadded] = {};
  for (size_t y = 0; y < kFrame; ++y) {
    Blend(frame[y], kFrame, kSmooth, {smooth[y] + kMargin, kFrame});
    Blend(frame[y], kFrame, kSlope, {slope[y] + kMargin, kFrame});
  }
  for (size_t y = 0; y < kFrame; ++y) {
    float right[kFrame], down[kFrame];
    Blend(smooth[y], 1, kSlope, right);
    Blend(slope[y], 1, kSmooth, down);
    // The gradient is a sum of two parts, along the nearest axis and along the nearest diagonal.
    const Floats d;
    for (size_t x = 0; x < kFrame; x += hn::Lanes(d)) {
      auto u = hn::LoadU(d, right + x), v = hn::LoadU(d, down + x);
      for (size_t way = 0; way < kDirections; way += 2) {
        const auto diagonal = hn::Mul(hn::Min(u, v), hn::Set(d, std::numbers::sqrt2_v<float>));
        hn::Store(hn::Max(hn::Sub(u, hn::Abs(v)), hn::Zero(d)), d, &planes[y][way][x]);
        hn::Store(hn::Max(diagonal, hn::Zero(d)), d, &planes[y][way + 1][x]);
        const auto quarter_turned = hn::Neg(u);
        u = v;
        v = quarter_turned;
      }
    }
  }
  static const auto fine_weights = BlockWeights(kFrame / kGrid, 1.5f);
  static const auto coarse_weights = BlockWeights(2, 0.75f);
  HWY_ALIGN float fine[kGrid * kDirections * kGrid], coarse[kCoarseValues];
  PoolCells<kFrame, kGrid>(planes[0][0], fine_weights, fine);
  PoolCells<kGrid, kGrid / 2>(fine, coarse_weights, coarse);
  RootBytes(fine, Edges::kFineLength, edges.fine);
  RootBytes(coarse, Edges::kCoarseLength, edges.coarse);
}

Matrix<float> ReducePicture(MatrixView<const float> picture, size_t factor, float sigma) {
  const auto weights = BlockWeights(factor, sigma);
  Matrix<float> turned;
  for (int axis = 0; axis < 2; ++axis, picture = turned) {
    Matrix<float> pooled((picture.rows() + factor - 1) / factor, picture.cols());
    PoolRows(picture, factor, weights, pooled);
    turned = pooled.Transposed();
  }
  return turned;
}

void MultiplyCoarse(std::span<const Edges> cues, const PackedBytes& patterns, float* distances,
                    uint8_t* best_cues) {
  const auto take = [&](size_t cue, size_t first, const int32_t* HWY_RESTRICT sums) HWY_ATTR {
    float* HWY_RESTRICT least = distances + first;
    uint8_t* HWY_RESTRICT best = best_cues + first;
    for (size_t k = 0; k < kPanelWidth; ++k) {
      const float distance = -sums[k];
      best[k] = distance < least[k] ? cue : best[k];
      least[k] = distance < least[k] ? distance : least[k];
    }
  };
  VisitByteProduct<ByteRange::kSevenBit>(
      {cues[0].coarse.data(), cues.size(), kCoarseValues, sizeof(Edges)}, patterns, take);
}

// A cell's eight bytes are two words. Each line of them has an empty cell at either end.
struct BorderedCells {
  explicit BorderedCells(const uint8_t* fine) {
    const Words d;
    for (size_t line = 0; line < 2 * kGrid; ++line) {
      int32_t* to = &words[line / 2 + 1][line % 2][1];
      std::memcpy(to, fine + line * 4 * kGrid, 4 * kGrid);
      for (size_t k = 0; k < kGrid; k += hn::Lanes(d)) {
        int32_t* sums = &squares[line / 2 + 1][k + 1];
        WordVector sum = hn::LoadU(d, sums);
        AddQuadProducts<ByteRange::kSevenBit>(hn::LoadU(d, to + k), hn::LoadU(d, to + k), sum);
        hn::StoreU(sum, d, sums);
      }
    }
  }

  int32_t words[kGrid + 2][2][kGrid + 2] = {}, squares[kGrid + 2][kGrid + 2] = {};
};

// Costs are whole numbers, so they are exact.
double OneWay(const BorderedCells& fixed, const BorderedCells& moving) {
  constexpr size_t kContext = 5, kShifts = 9;
  const Words d;
  // For each shift, the costs of cells added up over kContext lines.
  int32_t down[kShifts][kGrid][kGrid + kContext - 1] = {};
  for (size_t shift = 0; shift < kShifts; ++shift) {
    for (size_t x = 0; x < kGrid; x += hn::Lanes(d)) {
      WordVector running[kGrid + 1] = {hn::Zero(d)};
#pragma GCC unroll 16
      for (size_t y = 0; y < kGrid; ++y) {
        const size_t to_y = y + shift / 3, to_x = x + shift % 3;
        WordVector product = hn::Zero(d);
        for (size_t half = 0; half < 2; ++half) {
          AddQuadProducts<ByteRange::kSevenBit>(hn::LoadU(d, &fixed.words[y + 1][half][x + 1]),
                                                hn::LoadU(d, &moving.words[to_y][half][to_x]),
                                                product);
        }
        const auto squares = hn::Add(hn::LoadU(d, &fixed.squares[y + 1][x + 1]),
                                     hn::LoadU(d, &moving.squares[to_y][to_x]));
        running[y + 1] = hn::Add(running[y], hn::Sub(squares, hn::Add(product, product)));
      }
#pragma GCC unroll 16
      for (size_t y = 0; y < kGrid; ++y) {
        hn::StoreU(hn::Sub(running[std::min(y + 3, kGrid)], running[y - std::min<size_t>(y, 2)]), d,
                   &down[shift][y][x + 2]);
      }
    }
  }
  float least[kGrid * kGrid];
  for (size_t cell = 0; cell < kGrid * kGrid; cell += hn::Lanes(d)) {
    WordVector best = hn::Set(d, INT32_MAX);
    for (const auto& sums : down) {
      const int32_t* first = &sums[cell / kGrid][cell % kGrid];
      WordVector cost = hn::LoadU(d, first);
#pragma GCC unroll 4
      for (size_t k = 1; k < kContext; ++k) cost = hn::Add(cost, hn::LoadU(d, first + k));
      best = hn::Min(best, cost);
    }
    hn::StoreU(hn::ConvertTo(Floats(), best), Floats(), least + cell);
  }
  return std::sqrt(SumOverCells(kGrid * kGrid, [&](size_t k) { return least[k] * least[k]; })) /
         (kContext * kContext * Edges::kFineLength * Edges::kFineLength);
}

double MatchElastically(const uint8_t* first, const uint8_t* second) {
  const BorderedCells one(first), other(second);
  return OneWay(one, other) + OneWay(other, one);
}

}  // namespace robam::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace robam::kernels {

HWY_EXPORT(ReducePicture);
HWY_EXPORT(FindEdges);
HWY_EXPORT(MultiplyCoarse);
HWY_EXPORT(MatchElastically);

Matrix<float> Reduced(MatrixView<const float> picture, size_t factor, float sigma) {
  return HWY_DYNAMIC_DISPATCH(ReducePicture)(picture, factor, sigma);
}

Edges EdgesIn(const Matrix<float>& picture, const Framing& framing) {
  Edges edges;
  HWY_DYNAMIC_DISPATCH(FindEdges)(picture, framing, edges);
  return edges;
}

CoarseLikeness LikenessTo(std::span<const Edges> cues, const PackedBytes& patterns) {
  const size_t room = patterns.panels() * kPanelWidth;
  CoarseLikeness best{std::vector<float>(room), std::vector<uint8_t>(room)};
  HWY_DYNAMIC_DISPATCH(MultiplyCoarse)(cues, patterns, best.distance.data(), best.cue.data());
  return best;
}

double ElasticDistance(std::span<const uint8_t> first, std::span<const uint8_t> second) {
  return HWY_DYNAMIC_DISPATCH(MatchElastically)(first.data(), second.data());
}

}  // namespace robam::kernels
#endif
