#include "kernels/bits/hamming.h"

#include <algorithm>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/bits/hamming.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/bits/mask_bits-inl.h"

HWY_BEFORE_NAMESPACE();
namespace robam::kernels::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Without `known`, only the signs.
bool PackByteWords(std::span<const int8_t> values, uint64_t* positive, uint64_t* known) {
  const hn::CappedTag<int8_t, 64> d;
  const auto zero = hn::Zero(d), one = hn::Set(d, 1), minus_one = hn::Set(d, -1);
  auto beyond = hn::Gt(zero, zero);
  int8_t last[64] = {};
  for (size_t word = 0; word < WordsFor(values.size()); ++word) {
    const int8_t* from = &values[64 * word];
    if (values.size() - 64 * word < 64) {
      std::copy(from, values.data() + values.size(), last);
      from = last;
    }
    uint64_t above = 0, below = 0;
    for (size_t bit = 0; bit < 64; bit += hn::Lanes(d)) {
      const auto v = hn::LoadU(d, from + bit);
      beyond = hn::Or(beyond, hn::Or(hn::Gt(v, one), hn::Lt(v, minus_one)));
      above |= MaskBits(d, hn::Gt(v, zero)) << bit;
      below |= MaskBits(d, hn::Lt(v, zero)) << bit;
    }
    positive[word] = above;
    if (known != nullptr) known[word] = above | below;
  }
  return hn::AllFalse(d, beyond);
}

bool PackTernaryWords(const float* values, size_t count, uint64_t* positive, uint64_t* known) {
  const hn::CappedTag<float, 16> d;
  const auto zero = hn::Zero(d), one = hn::Set(d, 1.0f);
  auto ternary = hn::Eq(zero, zero);
  float last[64] = {};
  for (size_t word = 0; word < WordsFor(count); ++word) {
    const float* from = values + 64 * word;
    if (count - 64 * word < 64) {
      std::copy(from, values + count, last);
      from = last;
    }
    positive[word] = known[word] = 0;
#pragma GCC unroll 4
    for (size_t bit = 0; bit < 64; bit += hn::Lanes(d)) {
      const auto v = hn::LoadU(d, from + bit);
      const auto sure = hn::Eq(hn::Abs(v), one);
      ternary = hn::And(ternary, hn::Or(sure, hn::Eq(v, zero)));
      PutMaskBits(d, hn::Gt(v, zero), bit, &positive[word]);
      PutMaskBits(d, sure, bit, &known[word]);
    }
    if (!hn::AllTrue(d, ternary)) return false;
  }
  return true;
}

// Byte k of `order` has the bit that comes k-th.
void UnpackBytes(const uint8_t* bytes, uint64_t order, std::span<int8_t> values) {
  size_t done = 0;
#if HWY_TARGET != HWY_SCALAR
  const hn::CappedTag<int8_t, 64> d;
  const auto each_word = [&](uint64_t word) HWY_ATTR {
    return hn::BitCast(d, hn::Set(hn::Repartition<uint64_t, decltype(d)>(), word));
  };
  const auto byte_of_lane = hn::ShiftRight<3>(hn::Iota(d, 0)), bit_of_lane = each_word(order);
  for (; done + hn::Lanes(d) <= values.size(); done += hn::Lanes(d)) {
    uint64_t word = 0;
    std::memcpy(&word, bytes + done / 8, hn::Lanes(d) / 8);
    const auto is_set =
        hn::TestBit(hn::TableLookupBytes(each_word(word), byte_of_lane), bit_of_lane);
    hn::StoreU(hn::IfThenElse(is_set, hn::Set(d, 1), hn::Set(d, -1)), d, &values[done]);
  }
#endif
  for (; done < values.size(); ++done)
    values[done] = static_cast<int8_t>(2 * ((bytes[done / 8] & order >> done % 8 * 8) != 0) - 1);
}

}  // namespace robam::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace robam::kernels {

HWY_EXPORT(PackByteWords);
HWY_EXPORT(PackTernaryWords);
HWY_EXPORT(UnpackBytes);

constexpr uint64_t kLowBitFirst = 0x8040201008040201;

void PackSigns(std::span<const int8_t> values, std::span<uint64_t> positive) {
  HWY_DYNAMIC_DISPATCH(PackByteWords)(values, positive.data(), nullptr);
}

void UnpackSigns(std::span<const uint64_t> positive, std::span<int8_t> values) {
  HWY_DYNAMIC_DISPATCH(UnpackBytes)
  (reinterpret_cast<const uint8_t*>(positive.data()), kLowBitFirst, values);
}

void UnpackHighBitFirst(const uint8_t* bytes, std::span<int8_t> values) {
  HWY_DYNAMIC_DISPATCH(UnpackBytes)(bytes, __builtin_bswap64(kLowBitFirst), values);
}

bool PackTernary(std::span<const int8_t> values, std::span<uint64_t> positive,
                 std::span<uint64_t> known) {
  return HWY_DYNAMIC_DISPATCH(PackByteWords)(values, positive.data(), known.data());
}

bool PackTernary(std::span<const float> values, std::span<uint64_t> positive,
                 std::span<uint64_t> known) {
  return HWY_DYNAMIC_DISPATCH(PackTernaryWords)(values.data(), values.size(), positive.data(),
                                                known.data());
}

std::vector<uint64_t> AllKnown(size_t bits) {
  std::vector<uint64_t> known(WordsFor(bits), ~uint64_t{0});
  if (bits % 64 != 0) known.back() >>= 64 - bits % 64;
  return known;
}

}  // namespace robam::kernels
#endif
