#include "kernels/bits/bit_counts.h"

#include <algorithm>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/bits/bit_counts.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/bits/mask_bits-inl.h"

HWY_BEFORE_NAMESPACE();
namespace robam::kernels::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

void FloatSignWords(std::span<const float> values, uint64_t* positive, uint64_t* known) {
  const hn::CappedTag<float, 16> d;
  float last[64] = {};
  for (size_t first = 0; first < values.size(); first += 64) {
    const float* from = &values[first];
    if (values.size() - first < 64) {
      std::copy_n(from, values.size() - first, last);
      from = last;
    }
    uint64_t *above = &positive[first / 64], *either = &known[first / 64];
    *above = *either = 0;
#pragma GCC unroll 4
    for (size_t bit = 0; bit < 64; bit += hn::Lanes(d)) {
      const auto v = hn::LoadU(d, from + bit);
      PutMaskBits(d, hn::Gt(v, hn::Zero(d)), bit, above);
      PutMaskBits(d, hn::Ne(v, hn::Zero(d)), bit, either);
    }
  }
}

int64_t CountWordOnes(std::span<const uint64_t> bits) {
  int64_t count = 0;
  for (const uint64_t word : bits) count += hwy::PopCount(word);
  return count;
}

int64_t CountWordsOutside(std::span<const uint64_t> bits, const uint64_t* allowed) {
  int64_t count = 0;
  for (size_t i = 0; i < bits.size(); ++i) count += hwy::PopCount(bits[i] & ~allowed[i]);
  return count;
}

int64_t CountWordsDiffering(std::span<const uint64_t> bits, const uint64_t* others) {
  int64_t count = 0;
  for (size_t i = 0; i < bits.size(); ++i) count += hwy::PopCount(bits[i] ^ others[i]);
  return count;
}

// The operands are followed by zeros. Each lane holds two counts of 32 bits.
template <typename OtherPlace>
HWY_INLINE BitTally TallyWords(const uint64_t* cue, const uint64_t* places, size_t words,
                               const OtherPlace& other_place) {
  const hn::CappedTag<uint64_t, 8> d;
  const auto count_two = [](auto low, auto high) HWY_ATTR {
    return hn::Or(hn::PopulationCount(low), hn::ShiftLeft<32>(hn::PopulationCount(high)));
  };
  auto first = hn::Zero(d), second = first;
  for (size_t i = 0; i < words; i += hn::Lanes(d)) {
    auto mask = hn::LoadU(d, places + i);
    const auto other = other_place(d, i, mask), y = hn::And(mask, other);
    const auto x = hn::And(mask, hn::LoadU(d, cue + i));
    first = hn::Add(first, count_two(mask, x));
    second = hn::Add(second, count_two(y, hn::And(x, y)));
  }
  const uint64_t one = hn::GetLane(hn::SumOfLanes(d, first));
  const uint64_t two = hn::GetLane(hn::SumOfLanes(d, second));
  const auto low = [](uint64_t halves) { return static_cast<double>(halves & 0xffffffff); };
  return {low(one), low(one >> 32), low(two), low(two >> 32)};
}

std::array<CueTallies, 2> TallyCueWords(std::span<const uint64_t> cue, const uint64_t* known,
                                        const uint64_t* pattern, const uint64_t* rival,
                                        size_t row_bits) {
  const size_t words = cue.size(), padded = words + row_bits / 64 + 9;
  std::vector<uint64_t> copies(4 * padded);
  uint64_t *cues = copies.data(), *rivals = cues + padded, *places = rivals + padded;
  std::copy_n(cue.data(), words, cues);
  std::copy_n(rival, words, rivals);
  for (size_t i = 0; i < words; ++i) {
    places[i] = known[i] & ~pattern[i];
    places[padded + i] = known[i] & pattern[i];
  }

  std::array<CueTallies, 2> tallies;
  for (CueTallies& tally : tallies) {
    const auto with_later = [&](size_t bits) HWY_ATTR {
      return TallyWords(cues, places, words, [&](auto d, size_t i, auto& mask) HWY_ATTR {
        const auto later = [&](const uint64_t* from) HWY_ATTR {
          const auto low = hn::LoadU(d, from + i + bits / 64);
          const auto high = hn::ShiftLeft<1>(hn::LoadU(d, from + i + bits / 64 + 1));
          return hn::Or(hn::ShiftRightSame(low, bits % 64),
                        hn::ShiftLeftSame(high, 63 - bits % 64));
        };
        mask = hn::And(mask, later(places));
        return later(cues);
      });
    };
    tally.rival = TallyWords(cues, places, words, [&](auto d, size_t i, auto& /*mask*/) HWY_ATTR {
      return hn::LoadU(d, rivals + i);
    });
    tally.next = with_later(1);
    if (row_bits > 0) tally.below = with_later(row_bits);
    places += padded;
  }
  return tallies;
}

}  // namespace robam::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace robam::kernels {

HWY_EXPORT(FloatSignWords);
HWY_EXPORT(CountWordOnes);
HWY_EXPORT(CountWordsOutside);
HWY_EXPORT(CountWordsDiffering);
HWY_EXPORT(TallyCueWords);

void PackFloatSigns(std::span<const float> values, std::span<uint64_t> positive,
                    std::span<uint64_t> known) {
  HWY_DYNAMIC_DISPATCH(FloatSignWords)(values, positive.data(), known.data());
}

int64_t CountOnes(std::span<const uint64_t> bits) {
  return HWY_DYNAMIC_DISPATCH(CountWordOnes)(bits);
}

int64_t CountOutside(std::span<const uint64_t> bits, std::span<const uint64_t> allowed) {
  return HWY_DYNAMIC_DISPATCH(CountWordsOutside)(bits, allowed.data());
}

int64_t CountDiffering(std::span<const uint64_t> bits, std::span<const uint64_t> others) {
  return HWY_DYNAMIC_DISPATCH(CountWordsDiffering)(bits, others.data());
}

std::array<CueTallies, 2> TallyCue(std::span<const uint64_t> cue, std::span<const uint64_t> known,
                                   std::span<const uint64_t> pattern,
                                   std::span<const uint64_t> rival, size_t row_bits) {
  return HWY_DYNAMIC_DISPATCH(TallyCueWords)(cue, known.data(), pattern.data(), rival.data(),
                                             row_bits);
}

}  // namespace robam::kernels
#endif
