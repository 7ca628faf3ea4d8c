#include "kernels/hamming.h"

#include <algorithm>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/hamming.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace robam::kernels::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <typename D>
uint64_t MaskBits(D d, hn::Mask<D> mask) {
  uint8_t bytes[8] = {};
  hn::StoreMaskBits(d, mask, bytes);
  uint64_t bits;
  std::memcpy(&bits, bytes, sizeof bits);
  return bits;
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
    uint64_t positive_bits = 0, known_bits = 0;
    for (size_t bit = 0; bit < 64; bit += hn::Lanes(d)) {
      const auto v = hn::LoadU(d, from + bit);
      const auto sure = hn::Eq(hn::Abs(v), one);
      ternary = hn::And(ternary, hn::Or(sure, hn::Eq(v, zero)));
      positive_bits |= MaskBits(d, hn::Gt(v, zero)) << bit;
      known_bits |= MaskBits(d, sure) << bit;
    }
    if (!hn::AllTrue(d, ternary)) return false;
    positive[word] = positive_bits;
    known[word] = known_bits;
  }
  return true;
}

// out(c, p) = bases[c] + factor * the distance from cue c to pattern p of one block.
template <typename T>
void CompareBlock(const uint64_t* HWY_RESTRICT block, MatrixView<const uint64_t> cues,
                  MatrixView<const uint64_t> known, const int32_t* bases, int factor,
                  MatrixView<T> out) {
  constexpr size_t kVectors = 4;
  const hn::CappedTag<uint64_t, BitTable::kBlock / kVectors> d;
  const size_t lanes = hn::Lanes(d);
  for (size_t cue = 0; cue < cues.rows(); ++cue) {
    uint64_t counts[BitTable::kBlock];
    for (size_t first = 0; first < BitTable::kBlock; first += kVectors * lanes) {
      hn::Vec<decltype(d)> sums[kVectors] = {hn::Zero(d), hn::Zero(d), hn::Zero(d), hn::Zero(d)};
      for (size_t word = 0; word < cues.cols(); ++word) {
        const auto bits = hn::Set(d, cues(cue, word)), mask = hn::Set(d, known(cue, word));
#pragma GCC unroll 4
        for (size_t v = 0; v < kVectors; ++v) {
          const auto stored = hn::LoadU(d, block + word * BitTable::kBlock + first + v * lanes);
          sums[v] = hn::Add(sums[v], hn::PopulationCount(hn::And(hn::Xor(stored, bits), mask)));
        }
      }
#pragma GCC unroll 4
      for (size_t v = 0; v < kVectors; ++v) hn::StoreU(sums[v], d, counts + first + v * lanes);
    }
    T* HWY_RESTRICT to = out.Row(cue).data();
    const int32_t base = bases[cue];
    for (size_t p = 0; p < out.cols(); ++p) to[p] = base + factor * static_cast<int32_t>(counts[p]);
  }
}

template <typename T>
void CompareTable(const uint64_t* table, MatrixView<const uint64_t> cues,
                  MatrixView<const uint64_t> known, const int32_t* bases, int factor,
                  MatrixView<T> out) {
  for (size_t first = 0; !cues.empty() && first < out.cols(); first += BitTable::kBlock) {
    CompareBlock(table + first * cues.cols(), cues, known, bases, factor,
                 out.Columns(first, std::min(BitTable::kBlock, out.cols() - first)));
  }
}

void TableDistances(const uint64_t* table, MatrixView<const uint64_t> cues,
                    MatrixView<const uint64_t> known, MatrixView<int32_t> out) {
  CompareTable(table, cues, known, std::vector<int32_t>(cues.rows()).data(), 1, out);
}

void TableOverlaps(const uint64_t* table, MatrixView<const uint64_t> cues,
                   MatrixView<const uint64_t> known, MatrixView<float> out) {
  std::vector<int32_t> known_bits(cues.rows());
  for (size_t cue = 0; cue < cues.rows(); ++cue) {
    for (const uint64_t word : known.Row(cue)) known_bits[cue] += hwy::PopCount(word);
  }
  CompareTable(table, cues, known, known_bits.data(), -2, out);
}

}  // namespace robam::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace robam::kernels {

HWY_EXPORT(PackTernaryWords);
HWY_EXPORT(TableDistances);
HWY_EXPORT(TableOverlaps);

void PackSigns(std::span<const int8_t> values, std::span<uint64_t> positive) {
  std::ranges::fill(positive, 0);
  for (size_t i = 0; i < values.size(); ++i) {
    positive[i / 64] |= static_cast<uint64_t>(values[i] > 0) << (i % 64);
  }
}

bool PackTernary(std::span<const float> values, std::span<uint64_t> positive,
                 std::span<uint64_t> known) {
  return HWY_DYNAMIC_DISPATCH(PackTernaryWords)(values.data(), values.size(), positive.data(),
                                                known.data());
}

BitTable::BitTable(MatrixView<const uint64_t> patterns)
    : count_(patterns.rows()), words_((count_ + kBlock - 1) / kBlock * kBlock * patterns.cols()) {
  for (size_t p = 0; p < count_; ++p) {
    uint64_t* block = words_.data() + (p - p % kBlock) * patterns.cols();
    for (size_t word = 0; word < patterns.cols(); ++word) {
      block[word * kBlock + p % kBlock] = patterns(p, word);
    }
  }
}

Matrix<int32_t> BitTable::Distances(MatrixView<const uint64_t> cues,
                                    MatrixView<const uint64_t> known) const {
  Matrix<int32_t> distances(cues.rows(), count_);
  HWY_DYNAMIC_DISPATCH(TableDistances)(words_.data(), cues, known, distances);
  return distances;
}

Matrix<float> BitTable::Overlaps(MatrixView<const uint64_t> cues,
                                 MatrixView<const uint64_t> known) const {
  Matrix<float> overlaps(cues.rows(), count_);
  HWY_DYNAMIC_DISPATCH(TableOverlaps)(words_.data(), cues, known, overlaps);
  return overlaps;
}

}  // namespace robam::kernels
#endif
