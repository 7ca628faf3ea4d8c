#include "kernels/passes/row_passes.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/passes/row_passes.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/bits/mask_bits-inl.h"

HWY_BEFORE_NAMESPACE();
namespace robam::kernels::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr float kInfinity = std::numeric_limits<float>::infinity();

// Calls step(tag, place) for whole vectors of T, and then for the rest one lane at a time.
template <typename T, typename Step>
HWY_INLINE void ForEachVector(size_t count, const Step& step) {
  const hn::ScalableTag<T> d;
  size_t i = 0;
  for (; i + hn::Lanes(d) <= count; i += hn::Lanes(d)) step(d, i);
  for (; i < count; ++i) step(hn::CappedTag<T, 1>(), i);
}

// A sum in double precision that takes whole vectors and single lanes.
class Sum {
 public:
  // Written out, because a generated one would not be compiled for the target.
  HWY_INLINE Sum() : lanes_(hn::Zero(Whole())) {}

  template <typename D>
  HWY_INLINE void Add(D /*tag*/, hn::Vec<D> terms) {
    if constexpr (std::is_same_v<D, Whole>) {
      lanes_ = hn::Add(lanes_, terms);
    } else {
      rest_ += hn::GetLane(terms);
    }
  }
  HWY_INLINE double Total() const { return hn::GetLane(hn::SumOfLanes(Whole(), lanes_)) + rest_; }

 private:
  using Whole = hn::ScalableTag<double>;
  hn::Vec<Whole> lanes_;
  double rest_ = 0;
};

template <typename D>
HWY_INLINE hn::Vec<D> LoadAsDouble(D d, const float* from) {
  return hn::PromoteTo(d, hn::LoadU(hn::Rebind<float, D>(), from));
}

template <typename D>
HWY_INLINE auto LoadAsInt32(D /*tag*/, const int8_t* from) {
  return hn::PromoteTo(hn::Rebind<int32_t, D>(), hn::LoadU(hn::Rebind<int8_t, D>(), from));
}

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

bool TernaryPass(std::span<const float> values) {
  const hn::ScalableTag<float> d;
  size_t i = 0;
  for (; i + hn::Lanes(d) <= values.size(); i += hn::Lanes(d)) {
    const auto size = hn::Abs(hn::LoadU(d, &values[i]));
    if (!hn::AllTrue(d, hn::Or(hn::Eq(size, hn::Zero(d)), hn::Eq(size, hn::Set(d, 1)))))
      return false;
  }
  return std::all_of(values.begin() + i, values.end(),
                     [](float value) { return value == 0 || std::abs(value) == 1; });
}

double CleanPass(std::span<const float> cue, float limit, float* cleaned, float* clamped) {
  bool within = true;
  ForEachVector<float>(cue.size(), [&](auto d, size_t i) HWY_ATTR {
    const auto given = hn::LoadU(d, &cue[i]);
    // The comparison is false for NaN and for -0, so both become 0.
    const auto value = hn::IfThenElseZero(hn::Gt(hn::Abs(given), hn::Zero(d)), given);
    within &= hn::AllFalse(d, hn::Gt(hn::Abs(value), hn::Set(d, limit)));
    hn::StoreU(value, d, cleaned + i);
    hn::StoreU(hn::Clamp(value, hn::Set(d, -1), hn::Set(d, 1)), d, clamped + i);
  });
  Sum excess;
  ForEachVector<double>(cue.size(), [&](auto d, size_t i) HWY_ATTR {
    excess.Add(d,
               hn::ZeroIfNegative(hn::Sub(hn::Abs(LoadAsDouble(d, cleaned + i)), hn::Set(d, 1))));
  });
  return within ? excess.Total() : kInfinity;
}

// If the cue's whole vectors hold only -1, 0 and +1, floats count them exactly and far faster. Then
// this drops that part from both operands; otherwise it takes nothing.
CueMoments TakeTernaryMoments(std::span<const float>& cue, const int8_t*& pattern) {
  const hn::ScalableTag<float> d;
  const size_t lanes = hn::Lanes(d), size = std::min(cue.size(), size_t{1} << 24) / lanes * lanes;
  if (size == 0 || !TernaryPass(cue.first(lanes))) return {};
  auto known = hn::Zero(d), x = known, y = known, xy = known, others = known;
  for (size_t i = 0; i < size; i += lanes) {
    const auto value = hn::LoadU(d, &cue[i]), magnitude = hn::Abs(value);
    const auto bit = hn::ConvertTo(d, LoadAsInt32(d, pattern + i));
    // Of finite numbers only 0 and 1 are their own squares.
    others = hn::Or(others, hn::Xor(hn::Mul(value, value), magnitude));
    known = hn::Add(known, magnitude);
    x = hn::Add(x, value);
    y = hn::Add(y, hn::Mul(magnitude, bit));
    xy = hn::Add(xy, hn::Mul(value, bit));
  }
  if (!hn::AllTrue(d, hn::Eq(others, hn::Zero(d)))) return {};
  cue = cue.subspan(size);
  pattern += size;
  const auto total = [&](auto sums) HWY_ATTR { return hn::GetLane(hn::SumOfLanes(d, sums)); };
  return {total(known), total(x), total(y), total(known), total(xy)};
}

CueMoments MomentsPass(std::span<const float> cue, const int8_t* pattern) {
  const CueMoments head = TakeTernaryMoments(cue, pattern);
  Sum known, x, y, xx, xy;
  ForEachVector<double>(cue.size(), [&](auto d, size_t i) HWY_ATTR {
    const auto value = LoadAsDouble(d, &cue[i]);
    const auto bit = hn::PromoteTo(d, LoadAsInt32(d, pattern + i));
    const auto unknown = hn::Eq(value, hn::Zero(d));
    known.Add(d, hn::IfThenZeroElse(unknown, hn::Set(d, 1)));
    x.Add(d, value);
    y.Add(d, hn::IfThenZeroElse(unknown, bit));
    xx.Add(d, hn::Mul(value, value));
    xy.Add(d, hn::Mul(value, bit));
  });
  return {head.known + known.Total(), head.x + x.Total(), head.y + y.Total(), head.xx + xx.Total(),
          head.xy + xy.Total()};
}

double OverlapPass(std::span<const float> cue, const int8_t* pattern) {
  Sum overlap;
  ForEachVector<double>(cue.size(), [&](auto d, size_t i) HWY_ATTR {
    overlap.Add(d,
                hn::Mul(LoadAsDouble(d, &cue[i]), hn::PromoteTo(d, LoadAsInt32(d, pattern + i))));
  });
  return overlap.Total();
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
HWY_EXPORT(TernaryPass);
HWY_EXPORT(CleanPass);
HWY_EXPORT(MomentsPass);
HWY_EXPORT(OverlapPass);
HWY_EXPORT(LargestBelowPass);
HWY_EXPORT(SizePlacesPass);
HWY_EXPORT(ShrinkPass);
HWY_EXPORT(SizesPass);
HWY_EXPORT(TakeSignsPass);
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

bool AllTernary(std::span<const float> values) { return HWY_DYNAMIC_DISPATCH(TernaryPass)(values); }

double CleanCue(std::span<const float> cue, float limit, std::span<float> cleaned,
                std::span<float> clamped) {
  return HWY_DYNAMIC_DISPATCH(CleanPass)(cue, limit, cleaned.data(), clamped.data());
}

CueMoments MomentsOf(std::span<const float> cue, std::span<const int8_t> pattern) {
  return HWY_DYNAMIC_DISPATCH(MomentsPass)(cue, pattern.data());
}

double Overlap(std::span<const float> cue, std::span<const int8_t> pattern) {
  return HWY_DYNAMIC_DISPATCH(OverlapPass)(cue, pattern.data());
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
