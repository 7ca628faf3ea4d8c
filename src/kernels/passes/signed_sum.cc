#include "kernels/passes/signed_sum.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/passes/signed_sum.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace robam::kernels::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

void SumSignsInRegisters(std::span<const WeightedSigns> terms, std::span<double> sums) {
  constexpr size_t kVectors = 8;
  const hn::CappedTag<double, 64 / kVectors> d;
  const hn::RebindToUnsigned<decltype(d)> du;
  const size_t lanes = hn::Lanes(d);
  for (size_t first = 0; first < sums.size(); first += kVectors * lanes) {
    hn::Vec<decltype(d)> totals[kVectors];
    hn::Vec<decltype(du)> places[kVectors];
    for (size_t v = 0; v < kVectors; ++v) {
      totals[v] = hn::Zero(d);
      places[v] = hn::Shl(hn::Set(du, 1), hn::Iota(du, first % 64 + v * lanes));
    }
    for (const WeightedSigns& term : terms) {
      const auto word = hn::Set(du, term.words[first / 64]);
      const auto plus = hn::Set(d, term.weight), minus = hn::Neg(plus);
#pragma GCC unroll 8
      for (size_t v = 0; v < kVectors; ++v) {
        const auto set = hn::RebindMask(d, hn::TestBit(word, places[v]));
        totals[v] = hn::Add(totals[v], hn::IfThenElse(set, plus, minus));
      }
    }
    double block[64];
#pragma GCC unroll 8
    for (size_t v = 0; v < kVectors; ++v) hn::StoreU(totals[v], d, block + v * lanes);
    std::copy_n(block, std::min(kVectors * lanes, sums.size() - first), &sums[first]);
  }
}

}  // namespace robam::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace robam::kernels {

HWY_EXPORT(SumSignsInRegisters);

void SumSigns(std::span<const WeightedSigns> terms, std::span<double> sums) {
  HWY_DYNAMIC_DISPATCH(SumSignsInRegisters)(terms, sums);
}

}  // namespace robam::kernels
#endif
