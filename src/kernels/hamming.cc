#include "kernels/hamming.h"

#include <hwy/cache_control.h>

#include <algorithm>

#include "kernels/row_passes.h"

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

// Patterns are taken in spans of about this many words, which stay in the second-level cache while
// every cue passes.
constexpr size_t kWordsPerSpan = 40'000;

// out(c, p) = bases[c] + factor * the distance from cue c to pattern p.
template <typename T>
struct Comparison {
  const uint64_t* table;
  MatrixView<const uint64_t> cues, known;
  const int32_t* bases;
  int factor;
  MatrixView<T> out;
};

// For kCues cues from `cue` on, and the block of patterns from `pattern` on. Unless kMasked, every
// bit is known.
template <size_t kCues, bool kMasked, typename T>
HWY_INLINE void CompareBlock(const Comparison<T>& job, size_t cue, size_t pattern) {
  constexpr size_t kVectors = 4;
  const hn::CappedTag<uint64_t, BitTable::kBlock / kVectors> d;
  const size_t lanes = hn::Lanes(d);
  const uint64_t* const block = job.table + pattern * job.cues.cols();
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

// Up to kCuesTogether cues from `cue` on, with the patterns [begin, end). Meanwhile it fetches
// `upcoming`, so that waiting for memory and counting overlap.
template <bool kMasked, typename T>
void CompareSpan(const Comparison<T> job, size_t cue, size_t begin, size_t end,
                 std::span<const float> upcoming) {
  constexpr size_t kLine = 64 / sizeof(float);
  const size_t share = upcoming.size() * BitTable::kBlock / (end - begin) + kLine;
  for (size_t first = begin, fetched = 0; first < end; first += BitTable::kBlock) {
    for (const size_t stop = std::min(upcoming.size(), fetched + share); fetched < stop;
         fetched += kLine) {
      hwy::Prefetch(&upcoming[fetched]);
    }
    if (cue + kCuesTogether <= job.cues.rows()) {
      CompareBlock<kCuesTogether, kMasked>(job, cue, first);
      continue;
    }
    for (size_t row = cue; row < job.cues.rows(); ++row) CompareBlock<1, kMasked>(job, row, first);
  }
}

size_t PatternsPerSpan(size_t words) {
  return (1 + kWordsPerSpan / (words * BitTable::kBlock)) * BitTable::kBlock;
}

void TableDistances(const uint64_t* table, MatrixView<const uint64_t> cues,
                    MatrixView<int32_t> out) {
  const std::vector<int32_t> zeros(cues.rows());
  const Comparison<int32_t> job{table, cues, {}, zeros.data(), 1, out};
  for (size_t begin = 0, span = PatternsPerSpan(cues.cols()); begin < out.cols(); begin += span) {
    for (size_t cue = 0; cue < cues.rows(); cue += kCuesTogether) {
      CompareSpan<false>(job, cue, begin, std::min(out.cols(), begin + span), {});
    }
  }
}

// Cues are packed as they meet the first span.
bool TableOverlaps(const uint64_t* table, MatrixView<const float> cues, MatrixView<float> out) {
  const size_t count = cues.rows(), words = WordsFor(cues.cols());
  Matrix<uint64_t> positive(count, words), known(count, words);
  std::vector<int32_t> known_bits(count);
  const Comparison<float> job{table, positive, known, known_bits.data(), -2, out};
  for (size_t begin = 0, span = PatternsPerSpan(words); begin < out.cols(); begin += span) {
    for (size_t cue = 0; cue < count; cue += kCuesTogether) {
      const size_t next = std::min(count, cue + kCuesTogether);
      std::span<const float> upcoming;
      for (size_t row = cue; begin == 0 && row < next; ++row) {
        if (!PackTernaryWords(&cues(row, 0), cues.cols(), &positive(row, 0), &known(row, 0))) {
          return false;
        }
        for (const uint64_t word : known.Row(row)) known_bits[row] += hwy::PopCount(word);
      }
      if (begin == 0 && next < count && cues.stride() == cues.cols()) {
        upcoming = {&cues(next, 0), std::min(kCuesTogether, count - next) * cues.cols()};
      }
      const bool masked = *std::min_element(known_bits.begin() + cue, known_bits.begin() + next) <
                          static_cast<int32_t>(cues.cols());
      const auto compare = masked ? CompareSpan<true, float> : CompareSpan<false, float>;
      compare(job, cue, begin, std::min(out.cols(), begin + span), upcoming);
    }
  }
  return true;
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

BitTable::BitTable(MatrixView<const uint64_t> patterns)
    : count_(patterns.rows()), words_((count_ + kBlock - 1) / kBlock * kBlock * patterns.cols()) {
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

std::optional<Matrix<float>> BitTable::Overlaps(MatrixView<const float> cues) const {
  // Real-valued cues nearly always show it at once, before the result is allocated.
  if (!cues.empty() && !AllTernary(cues.Row(0).first(std::min<size_t>(64, cues.cols())))) {
    return std::nullopt;
  }
  Matrix<float> overlaps(cues.rows(), count_);
  if (!HWY_DYNAMIC_DISPATCH(TableOverlaps)(words_.data(), cues, overlaps)) return std::nullopt;
  return overlaps;
}

}  // namespace robam::kernels
#endif
