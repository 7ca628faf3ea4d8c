#include "kernels/passes/cue_passes.h"

#include <algorithm>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/passes/cue_passes.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/passes/passes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace robam::kernels::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// The sum in double precision of term(tag, place), which gives a vector of floats.
template <typename Term>
HWY_INLINE double SumOfFloats(size_t count, const Term& term) {
  constexpr size_t kRun = 64;
  const hn::ScalableTag<float> d;
  const hn::ScalableTag<double> wide;
  Sum even, odd;  // Each addition waits for the one before.
  size_t first = 0;
  for (; first + kRun <= count; first += kRun) {
    alignas(64) float terms[kRun];
#pragma GCC unroll 4
    for (size_t i = 0; i < kRun; i += hn::Lanes(d)) hn::Store(term(d, first + i), d, terms + i);
#pragma GCC unroll 4
    for (size_t i = 0; i < kRun; i += 2 * hn::Lanes(wide)) {
      even.Add(wide, LoadAsDouble(wide, terms + i));
      odd.Add(wide, LoadAsDouble(wide, terms + i + hn::Lanes(wide)));
    }
  }
  double rest = 0;
  for (; first < count; ++first) rest += hn::GetLane(term(hn::CappedTag<float, 1>(), first));
  return even.Total() + odd.Total() + rest;
}

template <typename D>
HWY_INLINE hn::Vec<D> LoadClamped(D d, const float* from) {
  return hn::Clamp(hn::LoadU(d, from), hn::Set(d, -1), hn::Set(d, 1));
}

// Plain loops, which the compiler turns into the target's vector instructions.
template <typename T>
HWY_INLINE Extremes ExtremesIn(std::span<const T> values) {
  constexpr size_t kLanes = 128 / sizeof(T);
  using Limits = std::numeric_limits<T>;
  T lows[kLanes], highs[kLanes];
  std::ranges::fill(lows, Limits::has_infinity ? Limits::infinity() : Limits::max());
  std::ranges::fill(highs, Limits::has_infinity ? -Limits::infinity() : Limits::min());
  const auto take = [&](size_t first, auto count) HWY_ATTR {
    for (size_t k = 0; k < count; ++k) {
      const T value = values[first + k];
      lows[k] = value < lows[k] ? value : lows[k];
      highs[k] = value > highs[k] ? value : highs[k];
    }
  };
  if (values.size() < kLanes) take(0, values.size());
  // The last run overlaps the one before.
  for (size_t first = 0; values.size() >= kLanes && first < values.size(); first += kLanes)
    take(std::min(first, values.size() - kLanes), std::integral_constant<size_t, kLanes>());
  T low = lows[0], high = highs[0];
  for (size_t k = 0; k < kLanes; ++k) {
    low = std::min(low, lows[k]);
    high = std::max(high, highs[k]);
  }
  uint8_t between = 0;
  for (size_t first = 0; first < values.size() && between == 0; first += 512) {
    for (const T value : values.subspan(first, std::min<size_t>(512, values.size() - first)))
      between |= (low < value) & (value < high);
  }
  return {static_cast<double>(low), static_cast<double>(high), between != 0};
}

Extremes ExtremesPass(const AnyValues& values) {
  return std::visit([](auto some) HWY_ATTR { return ExtremesIn(some); }, values);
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

double CleanPass(std::span<const float> cue, float limit, float* cleaned) {
  bool within = true;
  size_t beyond_one = 0;
  // |value| - 1 may need more digits than a float has, so the ones are taken off afterwards.
  const double sizes = SumOfFloats(cue.size(), [&](auto d, size_t i) HWY_ATTR {
    const auto given = hn::LoadU(d, &cue[i]), size = hn::Abs(given);
    // The comparison is false for NaN and for -0, so both become 0.
    hn::StoreU(hn::IfThenElseZero(hn::Gt(size, hn::Zero(d)), given), d, cleaned + i);
    within &= hn::AllFalse(d, hn::Gt(size, hn::Set(d, limit)));
    const auto is_beyond = hn::Gt(size, hn::Set(d, 1));
    beyond_one += hn::CountTrue(d, is_beyond);
    return hn::IfThenElseZero(is_beyond, size);
  });
  return within ? sizes - beyond_one : kInfinity;
}

void ClampPass(std::span<const float> cue, float* clamped) {
  ForEachVector<float>(cue.size(), [&](auto d, size_t i) HWY_ATTR {
    hn::StoreU(LoadClamped(d, &cue[i]), d, clamped + i);
  });
}

size_t UnknownPass(std::span<const float> cue, float unknown) {
  size_t count = 0;
  ForEachVector<float>(cue.size(), [&](auto d, size_t i) HWY_ATTR {
    const auto value = hn::LoadU(d, &cue[i]);
    count += hn::CountTrue(d, hn::Or(hn::IsNaN(value), hn::Eq(value, hn::Set(d, unknown))));
  });
  return count;
}

void InkPass(std::span<const float> cue, float paper, float* ink) {
  ForEachVector<float>(cue.size(), [&](auto d, size_t i) HWY_ATTR {
    const auto bit = LoadClamped(d, &cue[i]);
    const auto share = hn::Sub(hn::Set(d, 0.5F), hn::Mul(bit, hn::Set(d, paper / 2)));
    hn::StoreU(hn::IfThenZeroElse(hn::Eq(bit, hn::Zero(d)), share), d, ink + i);
  });
}

double StepsPass(std::span<const float> values) {
  return SumOfFloats(values.size() - 1, [&](auto d, size_t i) HWY_ATTR {
    return hn::AbsDiff(hn::LoadU(d, &values[i + 1]), hn::LoadU(d, &values[i]));
  });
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
  return SumOfFloats(cue.size(), [&](auto d, size_t i) HWY_ATTR {
    return hn::Mul(hn::LoadU(d, &cue[i]), hn::ConvertTo(d, LoadAsInt32(d, pattern + i)));
  });
}

}  // namespace robam::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace robam::kernels {

HWY_EXPORT(ExtremesPass);
HWY_EXPORT(TernaryPass);
HWY_EXPORT(CleanPass);
HWY_EXPORT(ClampPass);
HWY_EXPORT(UnknownPass);
HWY_EXPORT(InkPass);
HWY_EXPORT(StepsPass);
HWY_EXPORT(MomentsPass);
HWY_EXPORT(OverlapPass);

Extremes ExtremesOf(const AnyValues& values) { return HWY_DYNAMIC_DISPATCH(ExtremesPass)(values); }

bool AllTernary(std::span<const float> values) { return HWY_DYNAMIC_DISPATCH(TernaryPass)(values); }

double CleanCue(std::span<const float> cue, float limit, std::span<float> cleaned) {
  return HWY_DYNAMIC_DISPATCH(CleanPass)(cue, limit, cleaned.data());
}

void Clamp(std::span<const float> cue, std::span<float> clamped) {
  HWY_DYNAMIC_DISPATCH(ClampPass)(cue, clamped.data());
}

size_t CountUnknown(std::span<const float> cue, float unknown) {
  return HWY_DYNAMIC_DISPATCH(UnknownPass)(cue, unknown);
}

void InkOfBits(std::span<const float> cue, float paper, std::span<float> ink) {
  HWY_DYNAMIC_DISPATCH(InkPass)(cue, paper, ink.data());
}

double SumOfSteps(std::span<const float> values) { return HWY_DYNAMIC_DISPATCH(StepsPass)(values); }

CueMoments MomentsOf(std::span<const float> cue, std::span<const int8_t> pattern) {
  return HWY_DYNAMIC_DISPATCH(MomentsPass)(cue, pattern.data());
}

double Overlap(std::span<const float> cue, std::span<const int8_t> pattern) {
  return HWY_DYNAMIC_DISPATCH(OverlapPass)(cue, pattern.data());
}

}  // namespace robam::kernels
#endif
