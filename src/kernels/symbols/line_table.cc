#include "kernels/symbols/line_table.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/symbols/line_table.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace robam::kernels::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr size_t kLineBlock = 32, kPartLength = 16;

// Lowrance and Wagner's table (1975), a row for each character of the cue and a lane for each line.
// At unit costs a swap need only reach over insertions or over deletions, never both. `across` and
// `down` are the cheapest such swaps that have begun, so three rows are enough.
void FillEditTable(Line cue, std::span<const Line> lines, size_t limit, int* distances) {
  constexpr int kFar = 1 << 29;
  const hn::CappedTag<int32_t, kLinesAtOnce> d;
  const size_t lanes = hn::Lanes(d);
  const auto one = hn::Set(d, 1), far = hn::Set(d, kFar);
  thread_local AlignedVector<int32_t> room;
  for (size_t first = 0; first < lines.size(); first += lanes) {
    const auto some = lines.subspan(first, std::min(lanes, lines.size() - first));
    const size_t longest = std::ranges::max(some, {}, &Line::size).size();
    const size_t band = std::min(limit, std::max(longest, cue.size()));
    // Column j lies at j + 1, after one that no path reaches.
    const size_t stride = (longest + 2) * lanes;
    if (room.size() < 5 * stride) room.resize(5 * stride);
    int32_t *symbols = room.data(), *down = symbols + stride;
    int32_t *row = down + stride, *above = row + stride, *second = above + stride;
    for (size_t at = 0; at < 5 * stride; at += lanes) hn::Store(far, d, symbols + at);
    for (size_t j = 0; j <= longest; ++j) hn::Store(hn::Set(d, j), d, row + (j + 1) * lanes);
    for (size_t lane = 0; lane < some.size(); ++lane) {
      for (size_t j = 0; j < some[lane].size(); ++j)
        symbols[(j + 2) * lanes + lane] = some[lane][j];
    }
    for (size_t i = 1; i <= cue.size() && i <= longest + band; ++i) {
      second = std::exchange(above, std::exchange(row, second));
      const size_t from = i > band ? i - band : 1, to = std::min(longest, i + band);
      const auto own = hn::Set(d, cue[i - 1]), last = hn::Set(d, i > 1 ? cue[i - 2] : -1);
      auto left = from == 1 ? hn::Set(d, i) : far, across = far;
      hn::Store(left, d, row + from * lanes);
      for (size_t at = (from + 1) * lanes; at <= (to + 1) * lanes; at += lanes) {
        const auto symbol = hn::Load(d, symbols + at), start = hn::Load(d, second + at - 2 * lanes);
        const auto own_fits = hn::Eq(hn::Load(d, symbols + at - lanes), own);
        const auto last_fits = hn::Eq(symbol, last);
        across = hn::Add(hn::IfThenElse(own_fits, hn::Min(across, start), across), one);
        auto deep = hn::Load(d, down + at);
        deep = hn::Add(hn::IfThenElse(last_fits, hn::Min(deep, start), deep), one);
        hn::Store(deep, d, down + at);
        auto best =
            hn::Add(hn::Load(d, above + at - lanes), hn::IfThenZeroElse(hn::Eq(symbol, own), one));
        best = hn::IfThenElse(last_fits, hn::Min(best, across), best);
        best = hn::IfThenElse(own_fits, hn::Min(best, deep), best);
        left = hn::Min(best, hn::Add(hn::Min(left, hn::Load(d, above + at)), one));
        hn::Store(left, d, row + at);
      }
    }
    for (size_t lane = 0; lane < some.size(); ++lane) {
      const size_t length = some[lane].size();
      const bool near = length <= cue.size() + band && cue.size() <= length + band;
      distances[first + lane] = near ? row[(length + 1) * lanes + lane] : kFar;
    }
  }
}

// The length of the longest common subsequence, a bit for each place (Crochemore and others, 2001).
// `rows` has the places of each of the cue's characters. Parts of a longer line pass on carries.
template <bool kCarries, typename D>
HWY_INLINE auto CommonLength(D d, std::span<const uint16_t* const> rows, size_t begin, size_t end,
                             uint16_t* carries) {
  auto common = hn::Zero(d);
  for (size_t at = begin; at < end; at += kLineBlock) {
    auto unused = hn::Set(d, UINT16_MAX);
    for (size_t k = 0; k < rows.size(); ++k) {
      const auto fits = hn::And(unused, hn::Load(d, rows[k] + at));
      auto sum = hn::Add(unused, fits);
      if constexpr (kCarries) {
        uint16_t* carry = carries + k * hn::Lanes(d);
        if (at > begin) sum = hn::Add(sum, hn::LoadU(d, carry));
        hn::StoreU(hn::ShiftRight<15>(hn::Or(fits, hn::AndNot(sum, unused))), d, carry);
      }
      unused = hn::Or(sum, hn::Xor(unused, fits));
    }
    common = hn::SaturatedAdd(common, hn::PopulationCount(hn::Not(unused)));
  }
  return common;
}

void BoundEdits(std::span<const uint16_t* const> rows, std::span<const size_t> first_parts,
                const uint32_t* lengths, std::span<float> bounds) {
  const hn::CappedTag<uint16_t, kLineBlock> d;
  std::vector<uint16_t> carries(rows.size() * hn::Lanes(d));
  uint16_t common[kLineBlock];
  for (size_t block = 0, first = 0; first < bounds.size(); ++block, first += kLineBlock) {
    const size_t begin = first_parts[block] * kLineBlock, end = first_parts[block + 1] * kLineBlock;
    for (size_t lane = 0; lane < kLineBlock; lane += hn::Lanes(d)) {
      hn::StoreU(end - begin > kLineBlock
                     ? CommonLength<true>(d, rows, begin + lane, end, carries.data())
                     : CommonLength<false>(d, rows, begin + lane, end, nullptr),
                 d, common + lane);
    }
    const int own = static_cast<int>(rows.size());
    for (size_t k = 0, count = std::min(kLineBlock, bounds.size() - first); k < count; ++k)
      bounds[first + k] = std::min(std::max<int>(own, lengths[first + k]), UINT16_MAX) - common[k];
  }
}

}  // namespace robam::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace robam::kernels {

HWY_EXPORT(FillEditTable);
HWY_EXPORT(BoundEdits);

void EditDistances(Line cue, std::span<const Line> lines, size_t limit, std::span<int> distances) {
  HWY_DYNAMIC_DISPATCH(FillEditTable)(cue, lines, limit, distances.data());
}

int EditDistance(Line x, Line y, size_t limit) {
  int distance = 0;
  EditDistances(x, {&y, 1}, limit, {&distance, 1});
  return distance;
}

LineTable::LineTable(Matrix<uint16_t> lines) : lines_(std::move(lines)), first_parts_{0} {
  using HWY_NAMESPACE::kLineBlock, HWY_NAMESPACE::kPartLength;
  constexpr size_t kMostClasses = 61;
  for (size_t line = 0; line < size(); ++line) {
    size_t length = lines_.cols();
    while (length > 0 && lines_(line, length - 1) == 0) --length;
    lengths_.push_back(length);
    if (line % kLineBlock == 0) first_parts_.push_back(first_parts_.back());
    first_parts_.back() =
        std::max(first_parts_.back(),
                 first_parts_[line / kLineBlock] + (length + kPartLength - 1) / kPartLength);
  }
  classes_ = std::min<size_t>(kMostClasses, std::ranges::max(lines_.values()) + 1);
  places_.resize(classes_ * first_parts_.back() * kLineBlock);
  for (size_t line = 0; line < size(); ++line) {
    for (size_t k = 0; k < lengths_[line]; ++k) {
      const size_t part = lines_(line, k) % classes_ * first_parts_.back() +
                          first_parts_[line / kLineBlock] + k / kPartLength;
      places_[part * kLineBlock + line % kLineBlock] |= 1 << k % kPartLength;
    }
  }
}

// No edit takes more than one character of either line out of their common subsequence.
void LineTable::LowerBounds(Line cue, std::span<float> bounds) const {
  std::vector<const uint16_t*> rows;
  for (const uint16_t symbol : cue)
    rows.push_back(places_.data() + symbol % classes_ * (places_.size() / classes_));
  HWY_DYNAMIC_DISPATCH(BoundEdits)(rows, first_parts_, lengths_.data(), bounds);
}

}  // namespace robam::kernels
#endif
