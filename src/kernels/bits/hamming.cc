#include "kernels/bits/hamming.h"

#include <algorithm>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/bits/hamming.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/bits/count_bits-inl.h"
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

AlignedVector<uint64_t> Interleave(MatrixView<const uint64_t> patterns) {
  const size_t blocks = (patterns.rows() + kBlockPatterns - 1) / kBlockPatterns;
  AlignedVector<uint64_t> table(blocks * kBlockPatterns * patterns.cols());
  // The last pattern fills up its block, so that no extreme of a block is made up.
  for (size_t p = 0; p < blocks * kBlockPatterns; ++p) {
    PutInBlock(patterns.Row(std::min(p, patterns.rows() - 1)), p % kBlockPatterns,
               table.data() + (p - p % kBlockPatterns) * patterns.cols());
  }
  return table;
}

// For kCues cues from `cue` on, which are in `group`, and the block of patterns from `pattern` on.
template <size_t kCues>
HWY_INLINE void CompareBlock(const uint64_t* table, size_t words, const CueGroup& group, size_t cue,
                             size_t pattern, MatrixView<int32_t> out) {
  BitCount counts[kCues][kBlockPatterns];
  group.Count(cue % kCuesTogether, reinterpret_cast<const BlockUnit*>(table + pattern * words),
              2 * words, counts);
  const size_t left = out.cols() - pattern;
  for (size_t i = 0; i < kCues; ++i) {
    // A constant count becomes a few vector instructions.
    left >= kBlockPatterns ? std::memcpy(&out(cue + i, pattern), counts[i], sizeof counts[i])
                           : std::memcpy(&out(cue + i, pattern), counts[i], 4 * left);
  }
}

void TableDistances(const uint64_t* table, MatrixView<const uint64_t> cues,
                    MatrixView<const uint64_t> known, MatrixView<int32_t> out) {
  ForEachSpan(out.cols(), cues, known,
              [&](const CueGroup& group, auto together, size_t /*row*/, size_t cue, size_t begin,
                  size_t end) HWY_ATTR {
                for (size_t first = begin; first < end; first += kBlockPatterns)
                  CompareBlock<together>(table, cues.cols(), group, cue, first, out);
              });
}

}  // namespace robam::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace robam::kernels {

HWY_EXPORT(PackByteWords);
HWY_EXPORT(PackTernaryWords);
HWY_EXPORT(Interleave);
HWY_EXPORT(TableDistances);

void PackSigns(std::span<const int8_t> values, std::span<uint64_t> positive) {
  HWY_DYNAMIC_DISPATCH(PackByteWords)(values, positive.data(), nullptr);
}

void UnpackSigns(std::span<const uint64_t> positive, std::span<int8_t> values) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(positive.data());
  int8_t* to = values.data();
  const size_t whole = values.size() / 8;
  for (size_t k = 0; k < whole; ++k) std::memcpy(to + 8 * k, &kSignsOfByte[bytes[k]], 8);
  if (values.size() % 8 > 0)
    std::memcpy(to + 8 * whole, &kSignsOfByte[bytes[whole]], values.size() % 8);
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

BitTable::BitTable(MatrixView<const uint64_t> patterns)
    : count_(patterns.rows()), words_(HWY_DYNAMIC_DISPATCH(Interleave)(patterns)) {}

Matrix<int32_t> BitTable::Distances(MatrixView<const uint64_t> cues,
                                    MatrixView<const uint64_t> known) const {
  Matrix<int32_t> distances(cues.rows(), count_);
  HWY_DYNAMIC_DISPATCH(TableDistances)(words_.data(), cues, known, distances);
  return distances;
}

}  // namespace robam::kernels
#endif
