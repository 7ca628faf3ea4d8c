#include "kernels/hamming.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/hamming.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/mask_bits-inl.h"

HWY_BEFORE_NAMESPACE();
namespace robam::kernels::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

void PackSignWords(std::span<const int8_t> values, uint64_t* positive) {
  const hn::CappedTag<int8_t, 64> d;
  std::fill_n(positive, WordsFor(values.size()), 0);
  size_t i = 0;
  for (; i + hn::Lanes(d) <= values.size(); i += hn::Lanes(d)) {
    positive[i / 64] |= MaskBits(d, hn::Gt(hn::LoadU(d, &values[i]), hn::Zero(d))) << (i % 64);
  }
  for (; i < values.size(); ++i) positive[i / 64] |= uint64_t{values[i] > 0} << (i % 64);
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
#pragma GCC unroll 4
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

// Cues that share each load of the patterns. AVX-512 has the registers for their sums.
constexpr size_t kCuesTogether = HWY_TARGET <= HWY_AVX3 ? 4 : 1;

// out(c, p) = bases[c] + factor * the distance from cue c to pattern p.
template <typename T>
struct Comparison {
  MatrixView<const uint64_t> cues;
  MatrixView<const uint64_t> known;  // Empty if every bit is.
  const int32_t* bases;
  int factor;
  MatrixView<T> out;
};

// For kCues cues from `cue` on, and the block of patterns from `pattern` on.
template <size_t kCues, bool kMasked, typename T>
HWY_INLINE void CompareBlock(const uint64_t* HWY_RESTRICT block, const Comparison<T>& job,
                             size_t cue, size_t pattern) {
  constexpr size_t kVectors = 4;
  const hn::CappedTag<uint64_t, BitTable::kBlock / kVectors> d;
  const size_t lanes = hn::Lanes(d);
  uint64_t counts[kCues][BitTable::kBlock];
  for (size_t first = 0; first < BitTable::kBlock; first += kVectors * lanes) {
    hn::Vec<decltype(d)> sums[kCues * kVectors];
#pragma GCC unroll 16
    for (auto& sum : sums) sum = hn::Zero(d);
    for (size_t word = 0; word < job.cues.cols(); ++word) {
      const uint64_t* stored = block + word * BitTable::kBlock + first;
#pragma GCC unroll 16
      for (size_t i = 0; i < kCues * kVectors; ++i) {
        const size_t row = cue + i / kVectors;
        auto differ =
            hn::Xor(hn::LoadU(d, stored + i % kVectors * lanes), hn::Set(d, job.cues(row, word)));
        if constexpr (kMasked) differ = hn::And(differ, hn::Set(d, job.known(row, word)));
        sums[i] = hn::Add(sums[i], hn::PopulationCount(differ));
      }
    }
#pragma GCC unroll 16
    for (size_t i = 0; i < kCues * kVectors; ++i) {
      hn::StoreU(sums[i], d, counts[i / kVectors] + first + i % kVectors * lanes);
    }
  }
  const size_t left = job.out.cols() - pattern;
  for (size_t i = 0; i < kCues; ++i) {
    T* HWY_RESTRICT to = &job.out(cue + i, pattern);
    const auto write = [&, base = job.bases[cue + i], factor = job.factor](size_t count) HWY_ATTR {
      for (size_t p = 0; p < count; ++p) to[p] = base + factor * static_cast<int32_t>(counts[i][p]);
    };
    // A constant count becomes a few vector instructions.
    left >= BitTable::kBlock ? write(BitTable::kBlock) : write(left);
  }
}

template <bool kMasked, typename T>
void CompareTable(const uint64_t* table, const Comparison<T> job) {
  // Patterns that stay in the first-level cache while every cue passes.
  const size_t words = job.cues.cols(), span = (1 + 96 / words) * BitTable::kBlock;
  for (size_t begin = 0; begin < job.out.cols(); begin += span) {
    const size_t end = std::min(job.out.cols(), begin + span);
    size_t cue = 0;
    for (; cue + kCuesTogether <= job.cues.rows(); cue += kCuesTogether) {
      for (size_t first = begin; first < end; first += BitTable::kBlock) {
        CompareBlock<kCuesTogether, kMasked>(table + first * words, job, cue, first);
      }
    }
    for (; cue < job.cues.rows(); ++cue) {
      for (size_t first = begin; first < end; first += BitTable::kBlock) {
        CompareBlock<1, kMasked>(table + first * words, job, cue, first);
      }
    }
  }
}

void TableDistances(const uint64_t* table, MatrixView<const uint64_t> cues,
                    MatrixView<int32_t> out) {
  const std::vector<int32_t> zeros(cues.rows());
  CompareTable<false, int32_t>(table, {cues, {}, zeros.data(), 1, out});
}

void TableOverlaps(const uint64_t* table, size_t bits, MatrixView<const uint64_t> cues,
                   MatrixView<const uint64_t> known, MatrixView<float> out) {
  std::vector<int32_t> known_bits(cues.rows());
  for (size_t cue = 0; cue < cues.rows(); ++cue) {
    for (const uint64_t word : known.Row(cue)) known_bits[cue] += hwy::PopCount(word);
  }
  if (std::ranges::count(known_bits, static_cast<int32_t>(bits)) == std::ssize(known_bits)) {
    CompareTable<false, float>(table, {cues, {}, known_bits.data(), -2, out});
  } else {
    CompareTable<true, float>(table, {cues, known, known_bits.data(), -2, out});
  }
}

}  // namespace robam::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace robam::kernels {

HWY_EXPORT(PackSignWords);
HWY_EXPORT(PackTernaryWords);
HWY_EXPORT(TableDistances);
HWY_EXPORT(TableOverlaps);

void PackSigns(std::span<const int8_t> values, std::span<uint64_t> positive) {
  HWY_DYNAMIC_DISPATCH(PackSignWords)(values, positive.data());
}

bool PackTernary(std::span<const float> values, std::span<uint64_t> positive,
                 std::span<uint64_t> known) {
  return HWY_DYNAMIC_DISPATCH(PackTernaryWords)(values.data(), values.size(), positive.data(),
                                                known.data());
}

BitTable::BitTable(MatrixView<const uint64_t> patterns, size_t bits)
    : bits_(bits),
      count_(patterns.rows()),
      words_((count_ + kBlock - 1) / kBlock * kBlock * patterns.cols()) {
  for (size_t p = 0; p < count_; ++p) {
    uint64_t* block = words_.data() + (p - p % kBlock) * patterns.cols();
    for (size_t word = 0; word < patterns.cols(); ++word) {
      block[word * kBlock + p % kBlock] = patterns(p, word);
    }
  }
}

Matrix<int32_t> BitTable::Distances(MatrixView<const uint64_t> cues) const {
  Matrix<int32_t> distances(cues.rows(), count_);
  HWY_DYNAMIC_DISPATCH(TableDistances)(words_.data(), cues, distances);
  return distances;
}

Matrix<float> BitTable::Overlaps(MatrixView<const uint64_t> cues,
                                 MatrixView<const uint64_t> known) const {
  Matrix<float> overlaps(cues.rows(), count_);
  HWY_DYNAMIC_DISPATCH(TableOverlaps)(words_.data(), bits_, cues, known, overlaps);
  return overlaps;
}

}  // namespace robam::kernels
#endif
