#include "kernels/symbols/line_table.h"

#include <algorithm>
#include <bit>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/symbols/line_table.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#ifndef ROBAM_KERNELS_LINE_PARTS
#define ROBAM_KERNELS_LINE_PARTS
namespace robam::kernels {
constexpr size_t kPartLength = 16;

inline uint16_t Capped(size_t count) { return std::min<size_t>(count, UINT16_MAX); }

// The blocks to be bounded.
struct LineBlocks {
  const size_t* first_parts;
  const uint16_t* lengths;
  size_t width;
  std::span<float> bounds;
};

// Sixteen places of a cue, a bit for each.
struct CuePart {
  std::vector<std::pair<const uint16_t*, uint16_t>> classes;  // The table's row, and the places.
  uint16_t free = 0;                                          // Where any symbol is right.
  size_t wrong_if_ended = 0;  // From here on, against a line that has only filling left.
};
}  // namespace robam::kernels
#endif

HWY_BEFORE_NAMESPACE();
namespace robam::kernels::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using ColumnTag = hn::CappedTag<uint64_t, kLinesAtOnce / 2>;
using Bits = hn::Vec<ColumnTag>;

// A column of Lowrance and Wagner's table (1975), with a bit for each of 64 characters of the cue
// and a lane for each line. As in Myers (1999), it holds only the differences between neighbours.
//
// At unit costs a swap need only reach over insertions or over deletions, never both, and at best
// it costs what a match would. It does if its first character came where the diagonal rose, and
// the table has risen at every step since. So such a swap is one more match (as in Hyyro, 2003).
struct Column {
  static constexpr size_t kCarries = 5;

  // Takes the places of the line's next character. In `carries` it reads what the 64 characters
  // before left there, if `carried`, and leaves its own, if `kPassesOn`.
  template <bool kPassesOn>
  HWY_INLINE void Step(Bits equal, uint64_t* carries, bool carried) {
    const ColumnTag d;
    const auto at = [&](size_t which) { return carries + which * hn::MaxLanes(d); };
    const auto carry = [&](size_t which) HWY_ATTR {
      return carried ? hn::ShiftRight<63>(hn::Load(d, at(which))) : hn::Set(d, which == 0);
    };
    const auto shifted = [&](size_t which, Bits bits) HWY_ATTR {
      const Bits moved = hn::Or(hn::Add(bits, bits), carry(which));
      if (kPassesOn) hn::Store(bits, d, at(which));
      return moved;
    };
    // Each bit, and those that follow it for as long as the column rises.
    const auto spread = [&](Bits bits) HWY_ATTR {
      return hn::Or(hn::Xor(hn::Add(hn::And(bits, rises), rises), rises), bits);
    };
    const Bits begun = hn::AndNot(level, equal);
    const Bits down = spread(hn::Or(hn::Add(begun, begun), carry(2)));
    if (kPassesOn) hn::Store(hn::OrAnd(begun, down, rises), d, at(2));
    const Bits swapped = hn::OrAnd(hn::And(down, equal_before), across, shifted(3, equal));
    level = hn::Or(spread(hn::Or3(equal, swapped, carry(1))), falls);
    rose = hn::Or(falls, hn::Not(hn::Or(level, rises)));
    fell = hn::And(level, rises);
    const Bits row_rises = shifted(0, rose), row_falls = shifted(1, fell);
    across = hn::OrAnd(hn::And(shifted(4, hn::Not(level)), equal), across, row_rises);
    rises = hn::Or(row_falls, hn::Not(hn::Or(level, row_rises)));
    falls = hn::And(level, row_rises);
    equal_before = equal;
  }

  Bits rises, falls;
  Bits level;   // Where the diagonal did not rise.
  Bits across;  // Where a swap has begun, and may end on a later character of the line.
  Bits equal_before;
  Bits rose, fell;  // From the column before.
};

// Each part of the cue is taken only over the columns that `limit` leaves it. So the distance is
// added up along a staircase: down each part's first column, then along its last row.
template <bool kLong>
HWY_INLINE void MeasureLines(Line cue, std::span<const Line> lines, size_t limit, int* distances) {
  const ColumnTag d;
  constexpr size_t kLanes = hn::MaxLanes(d), kWide = 2 * kLanes;
  const size_t longest = std::ranges::max(lines, {}, &Line::size).size();
  const size_t band = std::min(limit, longest + cue.size()) + 2;
  thread_local std::vector<uint64_t> places_of(1 << 16);
  thread_local MatrixRoom<uint64_t> room;
  constexpr size_t kStride = kLong ? (1 + Column::kCarries) * kWide : kWide;  // Places, carries.
  uint64_t* const columns = room.Take(longest, kStride).data();
  HWY_ALIGN int64_t lengths[kWide] = {}, sums[kWide] = {};
  std::ranges::transform(lines, lengths, &Line::size);
  uint64_t* const table = places_of.data();
  for (size_t top = 0, carried_to = 0; top < cue.size(); top += 64) {
    const Line part = cue.subspan(top, std::min<size_t>(64, cue.size() - top));
    const bool is_last = top + 64 >= cue.size();
    const size_t from = top - std::min(top, band), last = part.size() - 1;
    const size_t to = is_last ? longest : std::min(longest, top + 64 + band);
    const size_t summed_to = is_last ? to : top + 64 - std::min(top + 64, band);
    for (size_t k = 0; k < part.size(); ++k) table[part[k]] |= uint64_t{1} << k;
    for (size_t lane = 0; lane < lines.size(); ++lane) {
      const Line line = lines[lane].first(std::min(to, lines[lane].size()));
      uint64_t* HWY_RESTRICT out = columns + lane;
      for (size_t j = from; j < line.size(); ++j) out[j * kStride] = table[line[j]];
    }
    for (const uint16_t symbol : part) table[symbol] = 0;
    const Bits all = hn::Not(hn::Zero(d)), none = hn::Zero(d), one = hn::Set(d, 1);
    const Column start{all, none, all, none, none, none, none};
    Column two[2] = {start, start};
    for (size_t j = from; j < to; ++j) {
#pragma GCC unroll 2
      for (size_t v = 0; v < 2; ++v) {
        const hn::RebindToSigned<ColumnTag> s;
        uint64_t* at = columns + j * kStride;
        two[v].template Step<kLong>(hn::Load(d, at + v * kLanes),
                                    at + kWide + v * Column::kCarries * kLanes,
                                    kLong && j < carried_to);
        if (j >= summed_to) continue;
        const Bits change = hn::Sub(hn::And(hn::ShiftRightSame(two[v].rose, last), one),
                                    hn::And(hn::ShiftRightSame(two[v].fell, last), one));
        const auto within = hn::Lt(hn::Set(s, j), hn::Load(s, lengths + v * kLanes));
        hn::Store(hn::Add(hn::Load(s, sums + v * kLanes),
                          hn::IfThenElseZero(within, hn::BitCast(s, change))),
                  s, sums + v * kLanes);
      }
    }
    carried_to = to;
  }
  for (size_t lane = 0; lane < lines.size(); ++lane)
    distances[lane] = static_cast<int>(cue.empty() ? lengths[lane] : cue.size() + sums[lane]);
}

void FillEditTable(Line cue, std::span<const Line> lines, size_t limit, int* distances) {
  const size_t wide = 2 * hn::Lanes(ColumnTag());
  for (size_t first = 0; first < lines.size(); first += wide) {
    const auto some = lines.subspan(first, std::min(wide, lines.size() - first));
    cue.size() > 64 ? MeasureLines<true>(cue, some, limit, distances + first)
                    : MeasureLines<false>(cue, some, limit, distances + first);
  }
}

// Each step of a line waits for the one before, so many vectors of lines take turns.
constexpr size_t kPartVectors = 8;
using PartTag = hn::CappedTag<uint16_t, kLineBlock / kPartVectors>;
using Parts = hn::Vec<PartTag>;
constexpr size_t kPartLanes = hn::MaxLanes(PartTag()), kPartRun = kPartVectors * kPartLanes;

template <typename Work>
HWY_INLINE void ForEachOfRun(const Work& work) {
#pragma GCC unroll 8
  for (size_t v = 0; v < kPartVectors; ++v) work(v, v * kPartLanes);
}

// mark(at, part, parts, marks) marks places in one part of a run of lines, which begins at `at` in
// each row of the table. finish(line, parts, counts) makes bounds of the unmarked places.
template <typename Mark, typename Finish>
HWY_INLINE void BoundLines(LineBlocks blocks, size_t most_parts, const Mark& mark,
                           const Finish& finish) {
  const PartTag narrow;
  const hn::CappedTag<float, kPartLanes> d;
  const hn::RebindToSigned<decltype(d)> whole;
  const size_t end = blocks.width < kLineBlock ? blocks.width : blocks.bounds.size();
  float* const bounds = blocks.bounds.data();
  for (size_t line = 0; line < end; line += kPartRun) {
    const size_t* first_part = blocks.first_parts + line / kLineBlock;
    const size_t parts = std::min(most_parts, first_part[1] - first_part[0]);
    HWY_ALIGN uint16_t counts[kPartRun];
    for (size_t part = 0; part == 0 || part < parts; ++part) {
      Parts marks[kPartVectors];
      mark((*first_part + part) * blocks.width + line % kLineBlock, part, parts, marks);
      ForEachOfRun([&](size_t v, size_t lane) HWY_ATTR {
        Parts count = hn::PopulationCount(hn::Not(marks[v]));
        if (part > 0) count = hn::SaturatedAdd(count, hn::Load(narrow, counts + lane));
        hn::Store(part + 1 < parts ? count : finish(line + lane, parts, count), narrow,
                  counts + lane);
      });
    }
#pragma GCC unroll 16
    for (size_t k = 0; k < kPartRun; k += hn::Lanes(d)) {
      const auto some =
          hn::PromoteTo(whole, hn::Load(hn::Rebind<uint16_t, decltype(d)>(), counts + k));
      hn::Store(hn::ConvertTo(d, some), d, bounds + line + k);
    }
  }
}

// Marks the places that the longest common subsequence leaves unused (Crochemore and others, 2001).
// `rows` has the places of each of the cue's characters. Parts of a longer line pass on carries.
template <bool kCarries>
HWY_INLINE void MarkUnused(std::span<const uint16_t* const> rows, size_t at, uint16_t* carries,
                           Parts* marks) {
  const PartTag d;
  Parts unused[kPartVectors];
  ForEachOfRun([&](size_t v, size_t /*lane*/) HWY_ATTR { unused[v] = hn::Set(d, UINT16_MAX); });
  for (const uint16_t* row : rows) {
    ForEachOfRun([&](size_t v, size_t lane) HWY_ATTR {
      const Parts fits = hn::And(unused[v], hn::Load(d, row + at + lane));
      Parts sum = hn::Add(unused[v], fits);
      if constexpr (kCarries) {
        sum = hn::Add(sum, hn::Load(d, carries));
        hn::Store(hn::ShiftRight<15>(hn::Or(fits, hn::AndNot(sum, unused[v]))), d, carries);
        carries += kPartLanes;
      }
      unused[v] = hn::Or(sum, hn::Xor(unused[v], fits));
    });
  }
  ForEachOfRun([&](size_t v, size_t /*lane*/) HWY_ATTR { marks[v] = unused[v]; });
}

// No edit takes more than one character of either line out of their common subsequence. What a line
// has past `most_parts` may all belong to it.
void BoundByCommonLength(std::span<const uint16_t* const> rows, size_t length, size_t most_parts,
                         LineBlocks blocks) {
  AlignedVector<uint16_t> carries;
  const auto mark = [&](size_t at, size_t part, size_t parts, Parts* unused) HWY_ATTR {
    if (parts == 1) return MarkUnused<false>(rows, at, nullptr, unused);
    if (part == 0) carries.assign(rows.size() * kPartRun, 0);
    MarkUnused<true>(rows, at, carries.data(), unused);
  };
  const PartTag d;
  const Parts seen = hn::Set(d, most_parts * kPartLength), own = hn::Set(d, length);
  BoundLines(blocks, most_parts, mark, [=](size_t line, size_t /*parts*/, Parts common) HWY_ATTR {
    const Parts theirs = hn::Load(d, blocks.lengths + line), head = hn::Min(theirs, seen);
    return hn::Sub(hn::Max(head, hn::SaturatedSub(own, hn::Sub(theirs, head))), common);
  });
}

void CountOtherPlaces(std::span<const CuePart> cue, LineBlocks blocks) {
  const auto mark = [&](size_t at, size_t part, size_t /*parts*/, Parts* equal) HWY_ATTR {
    const PartTag d;
    ForEachOfRun([&](size_t v, size_t /*lane*/)
                     HWY_ATTR { equal[v] = hn::Set(d, cue[part].free); });
    for (const auto& of_class : cue[part].classes) {
      ForEachOfRun([&](size_t v, size_t lane) HWY_ATTR {
        equal[v] = hn::OrAnd(equal[v], hn::Load(d, of_class.first + at + lane),
                             hn::Set(d, of_class.second));
      });
    }
  };
  BoundLines(blocks, SIZE_MAX, mark, [=](size_t /*line*/, size_t parts, Parts wrong) HWY_ATTR {
    return hn::SaturatedAdd(wrong, hn::Set(PartTag(), Capped(cue[parts].wrong_if_ended)));
  });
}

}  // namespace robam::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace robam::kernels {

HWY_EXPORT(FillEditTable);
HWY_EXPORT(BoundByCommonLength);
HWY_EXPORT(CountOtherPlaces);

void EditDistances(Line cue, std::span<const Line> lines, size_t limit, std::span<int> distances) {
  HWY_DYNAMIC_DISPATCH(FillEditTable)(cue, lines, limit, distances.data());
}

int EditDistance(Line x, Line y, size_t limit) {
  int distance = 0;
  EditDistances(x, {&y, 1}, limit, {&distance, 1});
  return distance;
}

LineTable::LineTable(Matrix<uint16_t> lines, size_t symbols)
    : lines_(std::move(lines)),
      first_parts_{0},
      classes_(std::clamp<size_t>(symbols, 2, kMostClasses)),
      block_width_(std::min(kLineBlock, (size() + 31) / 32 * 32)) {
  std::vector<uint32_t> parts;
  for (size_t line = 0; line < size(); ++line) {
    size_t length = lines_.cols();
    while (length > 0 && lines_(line, length - 1) == 0) --length;
    lengths_.push_back(length);
    capped_lengths_.push_back(Capped(length));
    parts.push_back(std::max<size_t>(1, (length + kPartLength - 1) / kPartLength));
    if (line % kLineBlock == 0) first_parts_.push_back(first_parts_.back());
    first_parts_.back() =
        std::max(first_parts_.back(), first_parts_[line / kLineBlock] + parts.back());
  }
  const auto usual = parts.begin() + size() * 99 / 100;
  std::ranges::nth_element(parts, usual);
  usual_parts_ = std::min<size_t>(*usual, UINT16_MAX / kPartLength);  // So that a count fits.
  capped_lengths_.resize((first_parts_.size() - 1) * kLineBlock);
  const size_t row = first_parts_.back() * block_width_;
  places_.resize(classes_ * row + kLineBlock);   // A narrow block is read past its end.
  std::fill_n(places_.data(), row, UINT16_MAX);  // Filling.
  for (size_t line = 0; line < size(); ++line) {
    for (size_t k = 0; k < lengths_[line]; ++k) {
      const size_t at =
          (first_parts_[line / kLineBlock] + k / kPartLength) * block_width_ + line % kLineBlock;
      places_[at] ^= 1 << k % kPartLength;
      places_[ClassOf(lines_(line, k)) * row + at] |= 1 << k % kPartLength;
    }
  }
}

LineBlocks LineTable::Blocks(size_t first, std::span<float> bounds) const {
  return {&first_parts_[first / kLineBlock], &capped_lengths_[first], block_width_, bounds};
}

void LineTable::BoundEdits(Line cue, size_t first, std::span<float> bounds) const {
  // No bound could come near the distance of so long a cue.
  if (cue.size() > UINT16_MAX) return static_cast<void>(std::ranges::fill(bounds, 0));
  std::vector<const uint16_t*> rows;
  rows.reserve(cue.size());
  for (const uint16_t symbol : cue) {
    if (symbol != 0) rows.push_back(PlacesOf(ClassOf(symbol)));
  }
  HWY_DYNAMIC_DISPATCH(BoundByCommonLength)
  (rows, cue.size(), usual_parts_, Blocks(first, bounds));
}

void LineTable::BoundPlaces(std::span<const float> cue, size_t base, bool wildcards, size_t first,
                            std::span<float> bounds) const {
  std::vector<CuePart> parts((cue.size() + kPartLength - 1) / kPartLength + 1);
  parts.back().wrong_if_ended = base;
  for (size_t part = parts.size() - 1; part-- > 0;) {
    auto& [classes, free, wrong_if_ended] = parts[part];
    uint16_t places[kMostClasses] = {};
    for (size_t k = 0, at = part * kPartLength; k < kPartLength; ++k, ++at) {
      if (at >= cue.size() || (wildcards && cue[at] == 0)) {
        free |= 1 << k;
      } else if (!std::isnan(cue[at])) {
        places[ClassOf(static_cast<size_t>(cue[at]))] |= 1 << k;
      }
    }
    if (wildcards) places[0] = UINT16_MAX;
    classes.reserve(kPartLength + 1);
    for (size_t each = 0; each < classes_; ++each) {
      if (places[each] != 0) classes.emplace_back(PlacesOf(each), places[each]);
    }
    wrong_if_ended = parts[part + 1].wrong_if_ended + std::popcount<uint16_t>(~(free | places[0]));
  }
  HWY_DYNAMIC_DISPATCH(CountOtherPlaces)(parts, Blocks(first, bounds));
}

}  // namespace robam::kernels
#endif
