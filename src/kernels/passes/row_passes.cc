#include "kernels/passes/row_passes.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/passes/row_passes.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// After highway.h, once for each target.
#include <hwy/contrib/math/math-inl.h>

#include "kernels/bits/mask_bits-inl.h"
#include "kernels/passes/passes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace robam::kernels::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <typename D>
HWY_INLINE hn::Vec<D> SignOf(D d, hn::Vec<D> values) {
  return hn::IfThenZeroElse(hn::Eq(values, hn::Zero(d)), hn::CopySignToAbs(hn::Set(d, 1), values));
}

Range RangePass(std::span<const float> values) {
  const hn::ScalableTag<float> d;
  auto lowest = hn::Set(d, kInfinity), highest = hn::Set(d, -kInfinity);
  size_t i = 0;
  // Two vectors a step, since each step waits for the one before.
  for (; i + 2 * hn::Lanes(d) <= values.size(); i += 2 * hn::Lanes(d)) {
    const auto x = hn::LoadU(d, &values[i]), y = hn::LoadU(d, &values[i + hn::Lanes(d)]);
    lowest = hn::Min(lowest, hn::Min(x, y));
    highest = hn::Max(highest, hn::Max(x, y));
  }
  Range range{hn::GetLane(hn::MinOfLanes(d, lowest)), hn::GetLane(hn::MaxOfLanes(d, highest))};
  for (; i < values.size(); ++i) {
    range = {std::min(range.lowest, values[i]), std::max(range.highest, values[i])};
  }
  return range;
}

void LeastPass(std::span<const float> values, float added, int32_t mark, float* least, float* next,
               int32_t* marks) {
  ForEachVector<float>(values.size(), [&](auto d, size_t i) HWY_ATTR {
    const hn::RebindToSigned<decltype(d)> whole;
    const auto value = hn::Add(hn::LoadU(d, &values[i]), hn::Set(d, added)),
               old = hn::LoadU(d, least + i);
    const auto less = hn::RebindMask(whole, hn::Lt(value, old));
    hn::StoreU(hn::IfThenElse(less, hn::Set(whole, mark), hn::LoadU(whole, marks + i)), whole,
               marks + i);
    hn::StoreU(hn::Min(hn::Max(value, old), hn::LoadU(d, next + i)), d, next + i);
    hn::StoreU(hn::Min(value, old), d, least + i);
  });
}

std::vector<size_t> PlacesPass(std::span<const float> values, float level, size_t enough) {
  std::vector<size_t> places;
  places.reserve(32);
  const auto collect = [&](uint64_t bits, size_t i) HWY_ATTR {
    for (; bits != 0; bits &= bits - 1) places.push_back(i + std::countr_zero(bits));
  };
  const hn::ScalableTag<float> d;
  const size_t lanes = hn::Lanes(d);
  size_t first = 0;
  // Few values reach the level, so four vectors are dismissed at a time.
  for (; first + 4 * lanes <= values.size(); first += 4 * lanes) {
    if (places.size() >= enough && first % 64 == 0) return places;
    const auto at = [&](size_t v) HWY_ATTR { return hn::LoadU(d, &values[first + v * lanes]); };
    const auto lowest = hn::Min(hn::Min(at(0), at(1)), hn::Min(at(2), at(3)));
    if (HWY_LIKELY(hn::AllFalse(d, hn::Le(lowest, hn::Set(d, level))))) continue;
    uint64_t bits = 0;
    for (size_t v = 0; v < 4; ++v)
      bits |= MaskBits(d, hn::Le(at(v), hn::Set(d, level))) << v * lanes;
    collect(bits, first);
  }
  if (places.size() >= enough && first % 64 == 0) return places;
  ForEachVector<float>(values.size() - first, [&](auto tag, size_t i) HWY_ATTR {
    collect(MaskBits(tag, hn::Le(hn::LoadU(tag, &values[first + i]), hn::Set(tag, level))),
            first + i);
  });
  return places;
}

double LargestBelowPass(std::span<const double> weights, double limit) {
  double top = 0;
  ForEachVector<double>(weights.size(), [&](auto d, size_t i) HWY_ATTR {
    const auto size = hn::Abs(hn::LoadU(d, &weights[i]));
    const auto below = hn::IfThenElseZero(hn::Lt(size, hn::Set(d, limit)), size);
    if (!hn::AllFalse(d, hn::Gt(below, hn::Set(d, top))))
      top = hn::GetLane(hn::MaxOfLanes(d, below));
  });
  return top;
}

std::vector<uint32_t> SizePlacesPass(std::span<const double> weights, double least, double limit) {
  std::vector<uint32_t> places;
  // A word at a time, since the end of each loop over set bits is mispredicted.
  for (size_t first = 0; first < weights.size(); first += 64) {
    uint64_t found = 0;
    ForEachVector<double>(
        std::min<size_t>(64, weights.size() - first), [&](auto d, size_t i) HWY_ATTR {
          const auto size = hn::Abs(hn::LoadU(d, &weights[first + i]));
          found |=
              MaskBits(d, hn::And(hn::Ge(size, hn::Set(d, least)), hn::Lt(size, hn::Set(d, limit))))
              << i;
        });
    for (; found != 0; found &= found - 1) places.push_back(first + std::countr_zero(found));
  }
  return places;
}

double ShrinkPass(std::span<const double> weights, double cut, float* shrunk) {
  Sum total;
  ForEachVector<double>(weights.size(), [&](auto d, size_t i) HWY_ATTR {
    const hn::Rebind<float, decltype(d)> narrow;
    const auto weight = hn::LoadU(d, &weights[i]);
    const auto size = hn::Max(hn::Sub(hn::Abs(weight), hn::Set(d, cut)), hn::Zero(d));
    total.Add(d, size);
    hn::StoreU(hn::DemoteTo(narrow, hn::CopySignToAbs(size, weight)), narrow, shrunk + i);
  });
  return total.Total();
}

RowSizes SizesPass(std::span<const double> weights, double* totals, double* largest) {
  Sum total;
  const hn::ScalableTag<double> all;
  auto tops = hn::Zero(all);
  double top = 0;
  bool whole = true;
  ForEachVector<double>(weights.size(), [&](auto d, size_t i) HWY_ATTR {
    const auto size = hn::Abs(hn::LoadU(d, &weights[i]));
    total.Add(d, size);
    whole &= hn::AllTrue(d, hn::Eq(size, hn::Trunc(size)));
    hn::StoreU(hn::Add(hn::LoadU(d, totals + i), size), d, totals + i);
    hn::StoreU(hn::Max(hn::LoadU(d, largest + i), size), d, largest + i);
    if constexpr (std::is_same_v<decltype(d), hn::ScalableTag<double>>) {
      tops = hn::Max(tops, size);
    } else {
      top = std::max(top, hn::GetLane(size));
    }
  });
  return {total.Total(), std::max(top, hn::GetLane(hn::MaxOfLanes(all, tops))), whole};
}

bool TakeSignsPass(const int8_t* signs, int8_t on_tie, std::span<int8_t> state) {
  bool same = true;
  ForEachVector<int8_t>(state.size(), [&](auto d, size_t i) HWY_ATTR {
    const auto before = hn::LoadU(d, &state[i]), sign = hn::LoadU(d, signs + i);
    const auto after =
        hn::IfThenElse(hn::Eq(sign, hn::Zero(d)), on_tie == 0 ? before : hn::Set(d, on_tie), sign);
    same &= hn::AllTrue(d, hn::Eq(before, after));
    hn::StoreU(after, d, &state[i]);
  });
  return !same;
}

double ExpPass(std::span<float> values, float top, float scale) {
  ForEachVector<float>(values.size(), [&](auto d, size_t i) HWY_ATTR {
    const auto gaps = hn::Sub(hn::LoadU(d, &values[i]), hn::Set(d, top));
    hn::StoreU(hn::Exp(d, hn::Mul(gaps, hn::Set(d, scale))), d, &values[i]);
  });
  Sum sum;
  ForEachVector<double>(
      values.size(), [&](auto d, size_t i) HWY_ATTR { sum.Add(d, LoadAsDouble(d, &values[i])); });
  return sum.Total();
}

void WidenPass(std::span<const int8_t> bytes, float* values) {
  ForEachVector<float>(bytes.size(), [&](auto d, size_t i) HWY_ATTR {
    hn::StoreU(hn::ConvertTo(d, LoadAsInt32(d, &bytes[i])), d, values + i);
  });
}

void StepPass(const float* directions, float step, const float* centres, Range range,
              std::span<float> values) {
  ForEachVector<float>(values.size(), [&](auto d, size_t i) HWY_ATTR {
    const auto centre = hn::LoadU(d, centres + i);
    const auto moved = hn::Add(hn::LoadU(d, &values[i]),
                               hn::Mul(hn::Set(d, step), SignOf(d, hn::LoadU(d, directions + i))));
    const auto along =
        hn::Clamp(hn::Mul(centre, moved), hn::Set(d, range.lowest), hn::Set(d, range.highest));
    hn::StoreU(hn::Mul(centre, along), d, &values[i]);
  });
}

void FaintPass(std::span<float> values, const float* signs) {
  ForEachVector<float>(values.size(), [&](auto d, size_t i) HWY_ATTR {
    const auto value = hn::LoadU(d, &values[i]),
               least = hn::Set(d, std::numeric_limits<float>::min());
    const auto normal = hn::Ge(hn::Abs(value), least);
    if (HWY_LIKELY(hn::AllTrue(d, normal))) return;
    hn::StoreU(hn::IfThenElse(normal, value, hn::Mul(least, hn::LoadU(d, signs + i))), d,
               &values[i]);
  });
}

template <typename T>
void SignsPass(std::span<const T> values, int8_t* signs) {
  ForEachVector<T>(values.size(), [&](auto d, size_t i) HWY_ATTR {
    const hn::Rebind<int32_t, decltype(d)> words;
    const hn::Rebind<int8_t, decltype(d)> bytes;
    const auto sign = SignOf(d, hn::LoadU(d, &values[i]));
    if constexpr (std::is_same_v<T, float>) {
      hn::StoreU(hn::DemoteTo(bytes, hn::NearestInt(sign)), bytes, signs + i);
    } else {
      hn::StoreU(hn::DemoteTo(bytes, hn::DemoteTo(words, sign)), bytes, signs + i);
    }
  });
}

void FloatSignsPass(std::span<const float> values, int8_t* signs) { SignsPass(values, signs); }
void DoubleSignsPass(std::span<const double> values, int8_t* signs) { SignsPass(values, signs); }

}  // namespace robam::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace robam::kernels {

HWY_EXPORT(RangePass);
HWY_EXPORT(LeastPass);
HWY_EXPORT(PlacesPass);
HWY_EXPORT(LargestBelowPass);
HWY_EXPORT(SizePlacesPass);
HWY_EXPORT(ShrinkPass);
HWY_EXPORT(SizesPass);
HWY_EXPORT(TakeSignsPass);
HWY_EXPORT(ExpPass);
HWY_EXPORT(WidenPass);
HWY_EXPORT(StepPass);
HWY_EXPORT(FaintPass);
HWY_EXPORT(FloatSignsPass);
HWY_EXPORT(DoubleSignsPass);

Range RangeOf(std::span<const float> values) { return HWY_DYNAMIC_DISPATCH(RangePass)(values); }

void TakeLeast(std::span<const float> values, float added, int32_t mark, float* least, float* next,
               int32_t* marks) {
  HWY_DYNAMIC_DISPATCH(LeastPass)(values, added, mark, least, next, marks);
}

std::vector<size_t> PlacesAtMost(std::span<const float> values, float level, size_t enough) {
  return HWY_DYNAMIC_DISPATCH(PlacesPass)(values, level, enough);
}

double LargestSizeBelow(std::span<const double> weights, double limit) {
  return HWY_DYNAMIC_DISPATCH(LargestBelowPass)(weights, limit);
}

std::vector<uint32_t> PlacesOfSizes(std::span<const double> weights, double least, double limit) {
  return HWY_DYNAMIC_DISPATCH(SizePlacesPass)(weights, least, limit);
}

double ShrinkTowardsZero(std::span<const double> weights, double cut, std::span<float> shrunk) {
  return HWY_DYNAMIC_DISPATCH(ShrinkPass)(weights, cut, shrunk.data());
}

RowSizes MeasureRow(std::span<const double> weights, std::span<double> column_totals,
                    std::span<double> column_largest) {
  return HWY_DYNAMIC_DISPATCH(SizesPass)(weights, column_totals.data(), column_largest.data());
}

bool TakeSigns(std::span<const int8_t> signs, int8_t on_tie, std::span<int8_t> state) {
  return HWY_DYNAMIC_DISPATCH(TakeSignsPass)(signs.data(), on_tie, state);
}

double Exponentiate(std::span<float> values, float top, float scale) {
  return HWY_DYNAMIC_DISPATCH(ExpPass)(values, top, scale);
}

void Widen(std::span<const int8_t> bytes, std::span<float> values) {
  HWY_DYNAMIC_DISPATCH(WidenPass)(bytes, values.data());
}

void StepAlongSigns(std::span<const float> directions, float step, std::span<const float> centres,
                    Range range, std::span<float> values) {
  HWY_DYNAMIC_DISPATCH(StepPass)(directions.data(), step, centres.data(), range, values);
}

void ReplaceFaint(std::span<float> values, std::span<const float> signs) {
  HWY_DYNAMIC_DISPATCH(FaintPass)(values, signs.data());
}

void Signs(std::span<const float> values, std::span<int8_t> signs) {
  HWY_DYNAMIC_DISPATCH(FloatSignsPass)(values, signs.data());
}

void Signs(std::span<const double> values, std::span<int8_t> signs) {
  HWY_DYNAMIC_DISPATCH(DoubleSignsPass)(values, signs.data());
}

}  // namespace robam::kernels
#endif
