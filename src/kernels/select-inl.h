// Picks from a row of distances the few that can join a list, with hardly a branch to mispredict.
// Included once for each of Highway's targets, hence the guard that toggles.
#if defined(ROBAM_KERNELS_SELECT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef ROBAM_KERNELS_SELECT_INL_H
#undef ROBAM_KERNELS_SELECT_INL_H
#else
#define ROBAM_KERNELS_SELECT_INL_H
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include "kernels/bits/mask_bits-inl.h"
#include "kernels/shortlist.h"

HWY_BEFORE_NAMESPACE();
namespace robam::kernels::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// A row has at most so many values. It is padded to a multiple of 64 with what no list takes.
inline constexpr size_t kLongestRow = 1024;
template <typename T>
inline constexpr T kPadding = std::numeric_limits<T>::has_infinity
                                  ? std::numeric_limits<T>::infinity()
                                  : std::numeric_limits<T>::max();

// Pads the first `count` values, in room that is aligned and long enough. It rewrites whole
// vectors, which the processor can hand straight on to the next load.
template <typename T>
HWY_INLINE std::span<const T> Padded(T* values, size_t count) {
  const hn::ScalableTag<T> d;
  const size_t size = (count + 63) / 64 * 64;
  for (size_t k = count - count % hn::Lanes(d); k < size; k += hn::Lanes(d)) {
    const auto real = hn::FirstN(d, count - std::min(k, count));
    hn::Store(hn::IfThenElse(real, hn::Load(d, values + k), hn::Set(d, kPadding<T>)), d,
              values + k);
  }
  return {values, size};
}

// A value of a row stands for the distance base + step * value.
struct Units {
  double base = 0, step = 1;

  double Of(double value) const { return base + step * value; }
  // The greatest value that could still join the list.
  template <typename T>
  T LevelOf(const Shortlist& list) const {
    const double bound = (list.bound() - base) / step;
    if constexpr (std::is_integral_v<T>) {
      return static_cast<T>(std::ceil(std::clamp<double>(bound, 0, kPadding<T>)) - 1);
    } else {
      return static_cast<T>(std::min<double>(bound, std::numeric_limits<T>::max()));
    }
  }
};

// As many values as one or a few vectors hold, each of which can be set against all the others.
template <typename T>
struct Handful {
  static constexpr size_t kSize = 32;
  using Tag = hn::CappedTag<T, kSize>;

  // One bit for each value that passes test(vector of values).
  template <typename Test>
  HWY_INLINE uint32_t Where(const Test& test) const {
    uint32_t places = 0;
#pragma GCC unroll 8
    for (size_t k = 0; k < kSize; k += hn::Lanes(Tag()))
      places |= MaskBits(Tag(), test(hn::Load(Tag(), values + k))) << k;
    return places;
  }
  HWY_INLINE uint32_t Below(T level) const {
    return Where([&](auto some) HWY_ATTR { return hn::Lt(some, hn::Set(Tag(), level)); });
  }
  HWY_INLINE uint32_t AtMost(T level) const {
    return ~Where([&](auto some) HWY_ATTR { return hn::Gt(some, hn::Set(Tag(), level)); });
  }

  // The value that would be number `count` if they were sorted.
  HWY_INLINE T Smallest(size_t count) const {
    const Tag d;
    auto largest = hn::Set(d, std::numeric_limits<T>::lowest());
    for (size_t k = 0; k < kSize; k += hn::Lanes(d)) {
      const auto some = hn::Load(d, values + k);
      auto smaller = hn::Zero(d), more = smaller;  // Two sums, which need not wait for each other.
      const auto add = [&](auto sum, T other) HWY_ATTR {
        return hn::IfThenElse(hn::Lt(hn::Set(d, other), some), hn::Add(sum, hn::Set(d, 1)), sum);
      };
#pragma GCC unroll 16
      for (size_t other = 0; other < kSize; other += 2) {
        smaller = add(smaller, values[other]);
        more = add(more, values[other + 1]);
      }
      const auto is_early = hn::Lt(hn::Add(smaller, more), hn::Set(d, static_cast<T>(count)));
      largest = hn::IfThenElse(is_early, hn::Max(largest, some), largest);
    }
    return hn::GetLane(hn::MaxOfLanes(d, largest));
  }

  alignas(64) T values[kSize];
};

// The least value of each column, with the row laid out in lines of a handful.
template <typename T>
HWY_INLINE Handful<T> LeastOfColumns(std::span<const T> row) {
  const typename Handful<T>::Tag d;
  Handful<T> least;
  for (size_t k = 0; k < least.kSize; k += hn::Lanes(d)) {
    auto even = hn::Set(d, kPadding<T>), odd = even;
    for (size_t at = k; at < row.size(); at += 2 * least.kSize) {
      even = hn::Min(even, hn::LoadU(d, &row[at]));
      odd = hn::Min(odd, hn::LoadU(d, &row[at + least.kSize]));
    }
    hn::Store(hn::Min(even, odd), d, least.values + k);
  }
  return least;
}

// The places of the values that are at most `level` and not yet marked in `met`. Returns how many.
template <typename T>
HWY_INLINE size_t PlacesUpTo(T level, std::span<const T> row, uint64_t* met, uint32_t* places) {
  const hn::CappedTag<T, 64> d;
  constexpr uint64_t kLast = uint64_t{1} << 63;  // Keeps the compiler from testing for no bit.
  uint64_t marks[kLongestRow / 64];
  for (size_t word = 0; word < row.size() / 64; ++word) {
    uint64_t above = 0;
#pragma GCC unroll 16
    for (size_t k = 0; k < 64; k += hn::Lanes(d))
      above |= MaskBits(d, hn::Gt(hn::LoadU(d, &row[64 * word + k]), hn::Set(d, level))) << k;
    marks[word] = ~above & ~std::exchange(met[word], ~above);
  }
  size_t count = 0;
  for (size_t word = 0; word < row.size() / 64; ++word) {
    uint64_t found = marks[word];
    uint32_t* to = places + count;
    count += std::popcount(found);
    // Three at a time, whether they are there or not: a word seldom has more.
    do {
#pragma GCC unroll 3
      for (int k = 0; k < 3; ++k, found &= found - 1)
        *to++ = 64 * word + std::countr_zero(found | kLast);
    } while (found != 0);
  }
  return count;
}

// Offers at most a handful of places, nearest first, so that the list seldom has to move one.
template <typename T>
HWY_INLINE void OfferSorted(std::span<const uint32_t> places, std::span<const T> row, size_t first,
                            Units units, Shortlist& list) {
  Handful<T> found{};
  for (size_t k = 0; k < places.size(); ++k) found.values[k] = row[places[k]];
  const uint32_t all = ~uint32_t{0} >> (found.kSize - places.size());
  uint32_t sorted[found.kSize];
  for (size_t k = 0; k < places.size(); ++k) {
    const uint32_t earlier = (uint32_t{1} << k) - 1;
    const T value = found.values[k];
    sorted[std::popcount((found.Below(value) & all) | (found.AtMost(value) & earlier))] = places[k];
  }
  for (const size_t place : std::span(sorted, places.size())) {
    if (units.Of(row[place]) >= list.bound()) return;
    list.Offer(first + place, units.Of(row[place]));
  }
}

// Offers the patterns from `first` on, whose values are those of a padded row. The k-th
// least of the columns' minima has at least k values at or below it, and seldom many more.
template <typename T>
void OfferRow(std::span<const T> row, size_t first, Units units, Shortlist& list) {
  const Handful<T> columns = LeastOfColumns(row);
  uint64_t met[kLongestRow / 64] = {};
  uint32_t places[kLongestRow + 3];
  // The list may want more than its length, if some of those are of one group.
  for (size_t wanted = list.likely_offers();; wanted *= 4) {
    const T level = units.LevelOf<T>(list);
    const size_t in_reach = std::popcount(columns.AtMost(level));
    if (in_reach == 0) return;
    const T cut = in_reach > wanted ? columns.Smallest(wanted) : level;
    const size_t count = PlacesUpTo(cut, row, met, places);
    for (size_t k = 0; k < count; k += columns.kSize)
      OfferSorted({places + k, std::min(columns.kSize, count - k)}, row, first, units, list);
    if (cut == level || units.Of(cut) >= list.bound()) return;
  }
}

}  // namespace robam::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
