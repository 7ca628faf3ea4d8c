// BitTable's searches. A block of distances is looked into only if its least could change a result.
#include <algorithm>
#include <cmath>

#include "kernels/bits/hamming.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/bits/search.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/bits/count_bits-inl.h"
#include "kernels/bits/mask_bits-inl.h"

HWY_BEFORE_NAMESPACE();
namespace robam::kernels::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using CountTag = hn::CappedTag<BitCount, 16>;
using CountVector = hn::Vec<CountTag>;
using BlockCounts = BitCount[kBlockPatterns];

// The least of each lane, or with kMost the greatest.
template <bool kMost = false>
HWY_INLINE CountVector LaneExtremes(const BlockCounts& counts) {
  const CountTag d;
  CountVector extremes = hn::LoadU(d, counts);
#pragma GCC unroll 16
  for (size_t p = hn::Lanes(d); p < kBlockPatterns; p += hn::Lanes(d)) {
    const CountVector more = hn::LoadU(d, counts + p);
    extremes = kMost ? hn::Max(extremes, more) : hn::Min(extremes, more);
  }
  return extremes;
}

HWY_INLINE bool AnyBelow(const BlockCounts& counts, int32_t limit) {
  return !hn::AllFalse(CountTag(), hn::Lt(LaneExtremes(counts), hn::Set(CountTag(), limit)));
}

// One bit for each pattern of the block.
HWY_INLINE uint64_t PlacesBelow(const BlockCounts& counts, int32_t limit) {
  const CountTag d;
  uint64_t places = 0;
#pragma GCC unroll 16
  for (size_t p = 0; p < kBlockPatterns; p += hn::Lanes(d))
    places |= MaskBits(d, hn::Lt(hn::LoadU(d, counts + p), hn::Set(d, limit))) << p;
  return places;
}

HWY_INLINE Found LeastOfBlock(const BlockCounts& counts, size_t first) {
  const int32_t least = hn::GetLane(hn::MinOfLanes(CountTag(), LaneExtremes(counts)));
  return {least, static_cast<uint32_t>(first + std::countr_zero(PlacesBelow(counts, least + 1)))};
}

// Takes in one block's nearest pattern, and then its nearest outside the leading group. It
// overwrites `counts`.
HWY_NOINLINE void Admit(BlockCounts& counts, size_t first, std::span<const uint32_t> groups,
                        Standing& standing) {
  auto& [nearest, rival, farthest] = standing;
  const size_t count = std::min(kBlockPatterns, groups.size() - first);
  if (const Found least = LeastOfBlock(counts, first); least.distance < nearest.distance) {
    if (nearest.any() && groups[nearest.pattern] != groups[least.pattern]) rival = nearest;
    nearest = least;
  }
  const uint32_t own = groups[nearest.pattern], *HWY_RESTRICT theirs = &groups[first];
  const auto strike_out = [&](size_t end) HWY_ATTR {
    for (size_t p = 0; p < end; ++p) counts[p] = theirs[p] == own ? INT32_MAX - 1 : counts[p];
    std::fill(counts + end, counts + kBlockPatterns, INT32_MAX - 1);
  };
  // A constant count becomes a few vector instructions.
  count == kBlockPatterns ? strike_out(kBlockPatterns) : strike_out(count);
  const Found other = LeastOfBlock(counts, first);
  if (other.distance < std::min(rival.distance, INT32_MAX - 1)) rival = other;
}

// Calls scan(group, cues in it as a constant, its first row, its first cue, begin, end) so that
// every cue meets every span of patterns.
template <typename Scan>
HWY_INLINE void ForEachSpan(size_t patterns, MatrixView<const uint64_t> cues,
                            MatrixView<const uint64_t> known, const Scan& scan) {
  CueGroup group;
  for (size_t begin = 0, span = PatternsPerSpan(cues.cols()); begin < patterns; begin += span) {
    const size_t end = std::min(patterns, begin + span);
    for (size_t cue = 0; cue < cues.rows(); cue += kCuesTogether) {
      const size_t count = std::min(kCuesTogether, cues.rows() - cue);
      group.Load(cues.Rows(cue, count), known.empty() ? known : known.Rows(cue, count));
      if (count == kCuesTogether) {
        scan(group, std::integral_constant<size_t, kCuesTogether>(), 0, cue, begin, end);
        continue;
      }
      for (size_t row = 0; row < count; ++row)
        scan(group, std::integral_constant<size_t, 1>(), row, cue + row, begin, end);
    }
  }
}

void FindStandings(const uint64_t* table, MatrixView<const uint64_t> cues,
                   MatrixView<const uint64_t> known, std::span<const uint32_t> groups,
                   Standing* standings) {
  const size_t words = cues.cols();
  const auto scan = [&](const CueGroup& group, auto together, size_t row, size_t cue, size_t begin,
                        size_t end) HWY_ATTR {
    constexpr size_t kCues = together;
    CountVector farthest[kCues];
    for (CountVector& most : farthest) most = hn::Zero(CountTag());
    for (size_t first = begin; first < end; first += kBlockPatterns) {
      alignas(64) BlockCounts counts[kCues];
      group.Count(row, reinterpret_cast<const BlockUnit*>(table + first * words), 2 * words,
                  counts);
#pragma GCC unroll 4
      for (size_t i = 0; i < kCues; ++i) {
        farthest[i] = hn::Max(farthest[i], LaneExtremes<true>(counts[i]));
        if (AnyBelow(counts[i], standings[cue + i].rival.distance))
          Admit(counts[i], first, groups, standings[cue + i]);
      }
    }
    for (size_t i = 0; i < kCues; ++i) {
      int32_t& most = standings[cue + i].farthest;
      most = std::max(most, hn::GetLane(hn::MaxOfLanes(CountTag(), farthest[i])));
    }
  };
  ForEachSpan(groups.size(), cues, known, scan);
}

HWY_NOINLINE bool TakeNearer(const CueGroup& group, size_t row, const BlockUnit* block,
                             size_t quads, size_t first, Found& found) {
  alignas(64) BlockCounts counts[1];
  group.Count(row, block, quads, counts);
  if (!AnyBelow(counts[0], found.distance)) return false;
  found = LeastOfBlock(counts[0], first);
  return true;
}

// Replaces each of `found` by the nearest pattern, if that is nearer.
//
// A distance over the first bits that is too great already rules a pattern out. So `lead` quads are
// counted first, and it follows the least number that rules out nearly every block.
void FindNearer(const uint64_t* table, size_t patterns, MatrixView<const uint64_t> cues,
                MatrixView<const uint64_t> known, Found* found) {
  const size_t words = cues.cols(), quads = 2 * words;
  // So much work without waste, and a shorter lead is tried.
  constexpr size_t kQuietQuads = 20'000;
  size_t lead = found->any() ? words : quads, quiet = 0;
  const auto scan = [&](const CueGroup& group, auto together, size_t row, size_t cue, size_t begin,
                        size_t end) HWY_ATTR {
    constexpr size_t kCues = together;
    size_t needless = 0;  // Counts in full that found nothing.
    for (size_t first = begin; first < end; first += kBlockPatterns) {
      const auto* block = reinterpret_cast<const BlockUnit*>(table + first * words);
      alignas(64) BlockCounts counts[kCues];
      group.Count(row, block, lead, counts);
      const CountTag d;
      CountVector spare[kCues], least_spare = hn::Zero(d);  // Negative where a pattern is left in.
#pragma GCC unroll 4
      for (size_t i = 0; i < kCues; ++i) {
        spare[i] = hn::Sub(LaneExtremes(counts[i]), hn::Set(d, found[cue + i].distance));
        least_spare = hn::Min(least_spare, spare[i]);
      }
      if (HWY_LIKELY(hn::AllFalse(d, hn::Lt(least_spare, hn::Zero(d))))) continue;
#pragma GCC unroll 4
      for (size_t i = 0; i < kCues; ++i) {
        if (hn::AllFalse(d, hn::Lt(spare[i], hn::Zero(d)))) continue;
        needless += !TakeNearer(group, row + i, block, quads, first, found[cue + i]);
      }
    }
    // Each of those costs its quads and a mispredicted branch; a longer lead, a quad in each block.
    const size_t blocks = kCues * (1 + (end - begin - 1) / kBlockPatterns);
    if (needless * (quads + 16) > 2 * blocks) lead = std::min(quads, lead + 1 + lead / 16);
    quiet = needless == 0 ? quiet + 1 : 0;
    if (quiet * blocks * lead > kQuietQuads && lead > 1) {
      --lead;
      quiet = 0;
    }
  };
  ForEachSpan(patterns, cues, known, scan);
}

}  // namespace robam::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace robam::kernels {

HWY_EXPORT(FindStandings);
HWY_EXPORT(FindNearer);

std::vector<Standing> BitTable::Standings(MatrixView<const uint64_t> cues,
                                          MatrixView<const uint64_t> known,
                                          std::span<const uint32_t> groups) const {
  std::vector<Standing> standings(cues.rows());
  HWY_DYNAMIC_DISPATCH(FindStandings)(words_.data(), cues, known, groups, standings.data());
  return standings;
}

// Cues of one batch tend to be damaged alike. So a few are searched in full, the rest only a little
// beyond the middle one's distance, and those that find nothing there are searched again.
std::vector<Found> BitTable::Nearest(MatrixView<const uint64_t> cues,
                                     MatrixView<const uint64_t> known) const {
  const auto search = [&](MatrixView<const uint64_t> some, MatrixView<const uint64_t> masks,
                          std::vector<Found>& found, size_t first, size_t count) {
    if (count == 0) return;
    HWY_DYNAMIC_DISPATCH(FindNearer)
    (words_.data(), count_, some.Rows(first, count),
     masks.empty() ? masks : masks.Rows(first, count), &found[first]);
  };
  std::vector<Found> found(cues.rows());
  const size_t sample = std::min<size_t>(8, cues.rows());
  search(cues, known, found, 0, sample);
  if (sample == cues.rows()) return found;

  std::vector<Found> sampled(found.begin(), found.begin() + sample);
  std::ranges::sort(sampled, {}, &Found::distance);
  const int32_t middle = sampled[sample / 2].distance;
  // Independent flips have a standard deviation below the root of their mean.
  const Found nothing{middle + 1 + static_cast<int32_t>(2.5 * std::sqrt(middle))};
  std::fill(found.begin() + sample, found.end(), nothing);
  search(cues, known, found, sample, cues.rows() - sample);

  std::vector<size_t> missed;
  for (size_t cue = sample; cue < cues.rows(); ++cue) {
    if (found[cue] == nothing) missed.push_back(cue);
  }
  std::vector<Found> again(missed.size());
  const Matrix<uint64_t> their_cues = Matrix<uint64_t>::FromRows(cues, missed);
  const Matrix<uint64_t> their_known =
      known.empty() ? Matrix<uint64_t>() : Matrix<uint64_t>::FromRows(known, missed);
  search(their_cues, their_known, again, 0, missed.size());
  for (size_t k = 0; k < missed.size(); ++k) found[missed[k]] = again[k];
  return found;
}

}  // namespace robam::kernels
#endif
