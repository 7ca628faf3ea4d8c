// If rounding moves the cue c by r_c to c', and the point x by r_x to x', then
//
//   |c . x - c' . x'| <= |c| r_x + r_c (|x| + r_x),
//
// and c' . x' is exact in integers. The terms of |c - x|^2 = |c|^2 + |x|^2 - 2 c . x and of this
// bound add up to at most 12 (|c|^2 + |x|^2) in size, since rounding to the nearest step at most
// doubles a value. None is rounded to a float more than 10 times, so kFloatSlack covers that.
#include "kernels/products/vector_screen.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/products/vector_screen.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/products/byte_tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace robam::kernels::HWY_NAMESPACE {

constexpr float kFloatSlack = 0x1p-17F, kUnderflowSlack = 0x1p-100F;
// A cue that is longer than this could overflow a float, so its bounds are 0.
constexpr float kLongestCue = 0x1p50F;
// Older processors add two products in 16 bits, which leaves a cue 7.
constexpr int kCueBits = HWY_TARGET <= HWY_AVX3_DL ? 8 : 7, kCueOffset = 1 << (kCueBits - 1);

double SquaredGapOf(Point x, Point y) {
  const hn::ScalableTag<double> d;
  const hn::Rebind<float, decltype(d)> narrow;
  const size_t lanes = hn::Lanes(d), size = x.values.size();
  auto even = hn::Zero(d), odd = even;
  const auto add = [&](size_t k, auto& sum) HWY_ATTR {
    const auto gap =
        hn::Sub(hn::Mul(hn::PromoteTo(d, hn::LoadU(narrow, &x.values[k])), hn::Set(d, x.factor)),
                hn::Mul(hn::PromoteTo(d, hn::LoadU(narrow, &y.values[k])), hn::Set(d, y.factor)));
    sum = hn::MulAdd(gap, gap, sum);
  };
  size_t k = 0;
  for (; k + 2 * lanes <= size; k += 2 * lanes) add(k, even), add(k + lanes, odd);
  double sum = hn::GetLane(hn::SumOfLanes(d, hn::Add(even, odd)));
  for (; k < size; ++k) sum += std::pow(x.values[k] * x.factor - y.values[k] * y.factor, 2);
  return sum;
}

void WidenHalvesOf(const void* halves, std::span<float> values) {
  const auto widen = [&](auto d, size_t k) HWY_ATTR {
    const hn::Rebind<hwy::float16_t, decltype(d)> narrow;
    for (; k + hn::Lanes(d) <= values.size(); k += hn::Lanes(d)) {
      const auto some = hn::LoadU(narrow, static_cast<const hwy::float16_t*>(halves) + k);
      hn::StoreU(hn::PromoteTo(d, some), d, &values[k]);
    }
    return k;
  };
  widen(hn::CappedTag<float, 1>(), widen(hn::ScalableTag<float>(), 0));
}

// Writes the point's steps plus `offset`, and its entry of `rounding`. The steps are few enough for
// a product to fit in 32 bits.
void RoundPoint(Point point, std::span<const double> centre, double scale, int offset,
                uint8_t* bytes, VectorScreen::Rounding& rounding, size_t entry) {
  const size_t size = centre.size();
  double largest = 0, squares = 0, lost = 0;
  // Calls part(tag, begin, end, value_at) for the whole vectors, and then for single values.
  const auto in_two_parts = [&](const auto& part) HWY_ATTR {
    const auto run = [&](auto d, size_t begin, size_t end) HWY_ATTR {
      const auto factor = hn::Set(d, point.factor), times = hn::Set(d, scale);
      const float* values = point.values.data();
      part(d, begin, end, [=](size_t k) HWY_ATTR {
        const auto value =
            hn::PromoteTo(d, hn::LoadU(hn::Rebind<float, decltype(d)>(), values + k));
        return hn::Mul(hn::Sub(hn::Mul(value, factor), hn::LoadU(d, &centre[k])), times);
      });
    };
    const size_t whole = size - size % hn::Lanes(hn::ScalableTag<double>());
    run(hn::ScalableTag<double>(), 0, whole);
    run(hn::CappedTag<double, 1>(), whole, size);
  };
  in_two_parts([&](auto d, size_t begin, size_t end, auto value_at) HWY_ATTR {
    auto most = hn::Zero(d), sum = most;
    for (size_t k = begin; k < end; k += hn::Lanes(d)) {
      const auto value = value_at(k);
      most = hn::Max(most, hn::Abs(value));
      sum = hn::MulAdd(value, value, sum);
    }
    largest = std::max(largest, hn::GetLane(hn::MaxOfLanes(d, most)));
    squares += hn::GetLane(hn::SumOfLanes(d, sum));
  });
  const double most = std::min(offset == 0 ? 127.0 : offset - 1, std::floor(46340 / sqrt(size)));
  const double step = std::max(largest / most, 0x1p-100);
  in_two_parts([&](auto d, size_t begin, size_t end, auto value_at) HWY_ATTR {
    const hn::Rebind<int32_t, decltype(d)> words;
    const hn::Rebind<int8_t, decltype(d)> narrow;
    const auto per_step = hn::Set(d, 1 / step), one_step = hn::Set(d, step);
    const auto added = hn::Set(narrow, static_cast<int8_t>(offset));
    auto* const out = reinterpret_cast<int8_t*>(bytes);
    auto sum = hn::Zero(d);
    for (size_t k = begin; k < end; k += hn::Lanes(d)) {
      const auto value = value_at(k), steps = hn::Round(hn::Mul(value, per_step));
      const auto rest = hn::NegMulAdd(steps, one_step, value);
      sum = hn::MulAdd(rest, rest, sum);
      hn::StoreU(hn::Add(hn::DemoteTo(narrow, hn::DemoteTo(words, steps)), added), narrow, out + k);
    }
    lost += hn::GetLane(hn::SumOfLanes(d, sum));
  });
  rounding.steps[entry] = static_cast<float>(step);
  rounding.lengths[entry] = static_cast<float>(std::sqrt(squares));
  rounding.residuals[entry] = static_cast<float>(std::sqrt(lost));
}

void ScanPoints(std::span<const Point> cues, std::span<const double> centre, double scale,
                std::span<const VectorScreen::Chunk> chunks, const VectorScreen::Visit& visit) {
  constexpr size_t kCuesAtOnce = 4 * kTileRows;
  Matrix<uint8_t> bytes(cues.size(), (centre.size() + 3) / 4 * 4);
  VectorScreen::Rounding own(cues.size());
  for (size_t cue = 0; cue < cues.size(); ++cue)
    RoundPoint(cues[cue], centre, scale, kCueOffset, &bytes(cue, 0), own, cue);
  thread_local MatrixRoom<float> room;
  const MatrixView<float> lows = room.Take(kCuesAtOnce, chunks[0].rounding.steps.size() + 16);
  for (size_t first = 0; const VectorScreen::Chunk& chunk : chunks) {
    const float *steps = chunk.rounding.steps.data(), *lengths = chunk.rounding.lengths.data();
    const float* residuals = chunk.rounding.residuals.data();
    const int32_t* sums = chunk.bytes.sums().data();
    for (size_t cue = 0; cue < cues.size(); cue += kCuesAtOnce) {
      const auto take = [&](size_t row, size_t column, const int32_t* products) HWY_ATTR {
        const hn::ScalableTag<float> d;
        const float length = own.lengths[cue + row], residual = own.residuals[cue + row];
        const auto base = hn::Set(d, length * length * (1 - kFloatSlack) - kUnderflowSlack);
        const auto by_length = hn::Set(d, -2 * residual),
                   by_step = hn::Set(d, -2 * own.steps[cue + row]);
        const auto by_residual = hn::Set(d, -2 * (length + residual));
        float* to = &lows(row, column);
#pragma GCC unroll 4
        for (size_t k = 0; k < kPanelWidth; k += hn::Lanes(d)) {
          const size_t at = column + k;
          const auto shift = hn::ShiftLeft<kCueBits - 1>(hn::LoadU(Words(), sums + at));
          const auto product = hn::ConvertTo(d, hn::Sub(hn::LoadU(Words(), products + k), shift));
          const auto theirs = hn::LoadU(d, lengths + at);
          auto low = hn::MulAdd(theirs, hn::Set(d, 1 - kFloatSlack), by_length);
          low =
              hn::MulAdd(hn::LoadU(d, residuals + at), by_residual, hn::MulAdd(theirs, low, base));
          hn::Store(hn::MulAdd(hn::Mul(product, hn::LoadU(d, steps + at)), by_step, low), d,
                    to + k);
        }
      };
      const size_t count = std::min(kCuesAtOnce, cues.size() - cue);
      VisitByteProduct<ByteRange::kSevenBit>(bytes.Rows(cue, count), chunk.bytes, take);
      for (size_t row = 0; row < count; ++row) {
        const std::span<float> some = lows.Row(row).first(chunk.bytes.outputs());
        if (own.lengths[cue + row] > kLongestCue) std::ranges::fill(some, 0);
        visit(cue + row, first, some);
      }
    }
    first += chunk.bytes.outputs();
  }
}

}  // namespace robam::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace robam::kernels {

HWY_EXPORT(SquaredGapOf);
HWY_EXPORT(WidenHalvesOf);
HWY_EXPORT(RoundPoint);
HWY_EXPORT(ScanPoints);

double SquaredGap(Point x, Point y) { return HWY_DYNAMIC_DISPATCH(SquaredGapOf)(x, y); }

void WidenHalves(const void* halves, std::span<float> values) {
  HWY_DYNAMIC_DISPATCH(WidenHalvesOf)(halves, values);
}

VectorScreen::Rounding::Rounding(size_t count)
    : steps(PanelsFor(count) * kPanelWidth), lengths(steps), residuals(steps) {}

// Any centre is right. One near the mean leaves least to round.
VectorScreen::VectorScreen(size_t count, const std::function<Point(size_t)>& point_at)
    : centre_(point_at(0).values.size()) {
  const size_t sampled = std::min<size_t>(count, 1024);
  for (size_t at = 0; at < sampled; ++at) {
    const auto [values, factor] = point_at(at * count / sampled);
    for (size_t k = 0; k < values.size(); ++k) centre_[k] += values[k] * factor / sampled;
  }
  double longest = FLT_MIN * 1.0 * FLT_MIN;
  for (size_t at = 0; at < count; ++at) {
    const Point point = point_at(at);
    longest = std::max(longest, SquaredGap(point, {point.values, 0}));
  }
  scale_ = std::ldexp(1.0, -std::ilogb(longest) / 2);
  constexpr size_t kChunk = 2048;
  for (size_t first = 0; first < count; first += kChunk) {
    const size_t size = std::min(kChunk, count - first);
    Chunk& chunk = chunks_.emplace_back(Chunk{Rounding(size)});
    chunk.bytes = PackedBytes(centre_.size(), size, [&](size_t at, std::span<int8_t> bytes) {
      HWY_DYNAMIC_DISPATCH(RoundPoint)
      (point_at(first + at), centre_, scale_, 0, reinterpret_cast<uint8_t*>(bytes.data()),
       chunk.rounding, at);
    });
  }
}

void VectorScreen::Scan(std::span<const Point> cues, const Visit& visit) const {
  HWY_DYNAMIC_DISPATCH(ScanPoints)(cues, centre_, scale_, chunks_, visit);
}

}  // namespace robam::kernels
#endif
