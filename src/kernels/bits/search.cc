// BitTable::Scan. A block of distances is looked into only if its least could join a list.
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

// One bit for each pattern of the block.
HWY_INLINE uint64_t PlacesBelow(const BlockCounts& counts, int32_t limit) {
  const CountTag d;
  uint64_t places = 0;
#pragma GCC unroll 16
  for (size_t p = 0; p < kBlockPatterns; p += hn::Lanes(d))
    places |= MaskBits(d, hn::Lt(hn::LoadU(d, counts + p), hn::Set(d, limit))) << p;
  return places;
}

// One cue's list, in terms of counts of bits.
struct CountedList {
  void Offer(size_t pattern, int32_t count) {
    list->Offer(pattern, base + step * count);
    Update();
  }
  void Update() {
    limit = static_cast<int32_t>(
        std::clamp<double>(std::ceil((list->bound() - base) / step), 0, INT32_MAX));
  }

  Shortlist* list;
  double base, step;
  int32_t limit = INT32_MAX;  // Only a count below this can join.
};

// Offers the `count` patterns of a block from `first` on, and overwrites `counts`. Returns whether
// any was near enough.
HWY_NOINLINE bool Admit(BlockCounts& counts, size_t first, size_t count, CountedList& list) {
  std::fill(counts + count, counts + kBlockPatterns, INT32_MAX);
  // An empty list takes anything, so it is filled with the least first.
  for (size_t taken = 0; first == 0 && list.limit == INT32_MAX && taken < count; ++taken) {
    const int32_t least = hn::GetLane(hn::MinOfLanes(CountTag(), LaneExtremes(counts)));
    const int place = std::countr_zero(PlacesBelow(counts, least + 1));
    list.Offer(place, least);
    counts[place] = INT32_MAX;
  }
  uint64_t places = PlacesBelow(counts, list.limit);
  const bool any = first == 0 || places != 0;
  for (; places != 0; places &= places - 1) {
    const int place = std::countr_zero(places);
    if (counts[place] < list.limit) list.Offer(first + place, counts[place]);
  }
  return any;
}

HWY_NOINLINE void CountInFull(const CueGroup& group, size_t row, const BlockUnit* block,
                              size_t quads, BlockCounts& counts) {
  group.Count(row, block, quads, reinterpret_cast<BlockCounts(&)[1]>(counts));
}

// A distance over the first bits that is too great already rules a pattern out. So `lead` quads are
// counted first, and it follows the least number that rules out nearly every block.
template <bool kFarthest>
void ScanBlocks(const uint64_t* table, size_t patterns, MatrixView<const uint64_t> cues,
                MatrixView<const uint64_t> known, CountedList* lists) {
  const size_t words = cues.cols(), quads = 2 * words;
  // So much work without waste, and a shorter lead is tried.
  constexpr size_t kQuietQuads = 20'000;
  size_t lead = kFarthest || lists->limit == INT32_MAX ? quads : words, quiet = 0;
  const auto scan = [&](const CueGroup& group, auto together, size_t row, size_t cue, size_t begin,
                        size_t end) HWY_ATTR {
    constexpr size_t kCues = together;
    const CountTag d;
    CountVector farthest[kCues];
    for (CountVector& most : farthest) most = hn::Zero(d);
    size_t needless = 0;  // Counts in full that found nothing.
    for (size_t first = begin; first < end; first += kBlockPatterns) {
      const auto* block = reinterpret_cast<const BlockUnit*>(table + first * words);
      alignas(64) BlockCounts counts[kCues];
      group.Count(row, block, lead, counts);
      CountVector spare[kCues], least_spare = hn::Zero(d);  // Negative where a pattern is left in.
#pragma GCC unroll 4
      for (size_t i = 0; i < kCues; ++i) {
        if (kFarthest) farthest[i] = hn::Max(farthest[i], LaneExtremes<true>(counts[i]));
        spare[i] = hn::Sub(LaneExtremes(counts[i]), hn::Set(d, lists[cue + i].limit));
        least_spare = hn::Min(least_spare, spare[i]);
      }
      if (HWY_LIKELY(hn::AllFalse(d, hn::Lt(least_spare, hn::Zero(d))))) continue;
#pragma GCC unroll 4
      for (size_t i = 0; i < kCues; ++i) {
        if (hn::AllFalse(d, hn::Lt(spare[i], hn::Zero(d)))) continue;
        if (lead < quads) CountInFull(group, row + i, block, quads, counts[i]);
        needless += !Admit(counts[i], first, std::min(kBlockPatterns, end - first), lists[cue + i]);
      }
    }
    if (kFarthest) {
      for (size_t i = 0; i < kCues; ++i) {
        const auto& [list, base, step, limit] = lists[cue + i];
        const int32_t most = hn::GetLane(hn::MaxOfLanes(d, farthest[i]));
        list->farthest = std::max(list->farthest, base + step * most);
      }
      return;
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

void ScanTable(const uint64_t* table, size_t patterns, MatrixView<const uint64_t> cues,
               MatrixView<const uint64_t> known, const double* bases, double step,
               bool with_farthest, Shortlist* lists) {
  std::vector<CountedList> counted(cues.rows());
  for (size_t cue = 0; cue < counted.size(); ++cue)
    (counted[cue] = {&lists[cue], bases[cue], step}).Update();
  (with_farthest ? ScanBlocks<true> : ScanBlocks<false>)(table, patterns, cues, known,
                                                         counted.data());
}

}  // namespace robam::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace robam::kernels {

HWY_EXPORT(ScanTable);

void BitTable::Scan(MatrixView<const uint64_t> cues, MatrixView<const uint64_t> known,
                    std::span<const double> bases, double step, bool with_farthest,
                    std::span<Shortlist> lists) const {
  if (lists.empty()) return;
  HWY_DYNAMIC_DISPATCH(ScanTable)
  (words_.data(), count_, cues, known, bases.data(), step, with_farthest, lists.data());
}

}  // namespace robam::kernels
#endif
