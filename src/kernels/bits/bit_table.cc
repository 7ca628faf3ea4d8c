// The table has a plane for each bit of a pattern, which holds that bit of a whole tile of them. A
// cue picks planes to add up, and needs only those of its rarer value. For a pattern p of W bits,
//
//   score = (W - ones of p) + (ones of p where the cue is unknown) + 2 (ones of p where it is rare)
//
// and the distance is (ones of the cue) + W - score if ones are rare, or else the same - W + score.
#include "kernels/bits/bit_table.h"

#include <algorithm>
#include <bit>
#include <vector>

#include "kernels/aligned.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/bits/bit_table.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include <array>

#include "kernels/bits/planes-inl.h"
#include "kernels/select-inl.h"

HWY_BEFORE_NAMESPACE();
namespace robam::kernels::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Words = std::span<const uint64_t>;

// For each byte, the places of the bits that are set.
template <typename Lane>
constexpr auto kPlacesInByte = [] {
  std::array<std::array<Lane, 8>, 256> places{};
  for (unsigned byte = 0; byte < places.size(); ++byte) {
    for (unsigned rest = byte, k = 0; rest != 0; rest &= rest - 1)
      places[byte][k++] = std::countr_zero(rest);
  }
  return places;
}();

// A Count holds any score. A tile is kVectors vectors wide, and pattern n of it lies in lane
// n % Lanes() at bit n / Lanes(), so that transposing leaves the scores in their order.
template <typename Count, size_t kVectors>
class PlaneTable final : public BitTable {
  using Lane = std::make_unsigned_t<Count>;
  using Scores = Counters<Lane, kVectors>;
  using Tag = typename Scores::Tag;
  static constexpr size_t kLaneBits = Scores::kLaneBits, kLanes = hn::MaxLanes(Tag());
  // A tile's distances, with room for the padding.
  using Row = Count[kLongestRow + 64];

  // What one cue asks of each tile.
  struct Query {
    size_t cue = 0;
    std::span<const Lane> rare, unknown;  // The places of those bits.
    int32_t offset = 0, sign = 1;         // distance = offset + sign * score.
    // Only a distance up to the one, or beyond the other, is of any use.
    int32_t level = 0, farthest = 0;
  };

 public:
  explicit PlaneTable(MatrixView<const uint64_t> patterns)
      : count_(patterns.rows()),
        words_(patterns.cols()),
        score_planes_(std::bit_width(96 * words_ + 1)),
        tile_size_(Start() + kLaneBits * Lanes()),
        planes_((count_ + PerTile() - 1) / PerTile() * tile_size_) {
    for (size_t first = 0; first < count_; first += PerTile()) FillTile(patterns, first);
  }

  Matrix<int32_t> Distances(MatrixView<const uint64_t> cues,
                            MatrixView<const uint64_t> known) const override {
    Matrix<int32_t> distances(cues.rows(), count_);
    const auto write = [&](const Query& query, const Lane* tile, size_t first) HWY_ATTR {
      alignas(64) Row row;
      Measure(query, tile, row);
      std::copy_n(row, std::min(PerTile(), count_ - first), &distances(query.cue, first));
    };
    ForEachTile(cues, known, {}, write);
    return distances;
  }

  void Scan(MatrixView<const uint64_t> cues, MatrixView<const uint64_t> known,
            std::span<const double> bases, double step, bool with_farthest,
            std::span<Shortlist> lists) const override {
    const auto offer = [&](Query& query, const Lane* tile, size_t first) HWY_ATTR {
      Shortlist& list = lists[query.cue];
      const Units units{bases[query.cue], step};
      if (first == 0) {
        query.level = units.LevelOf<Count>(list);
        query.farthest = with_farthest ? -1 : kPadding<Count>;
      }
      alignas(64) Row row;
      if (!Measure(query, tile, row)) return;
      const size_t count = std::min(PerTile(), count_ - first);
      if (with_farthest) {
        query.farthest = std::max<int32_t>(query.farthest, Largest(row, count));
        list.farthest = units.Of(query.farthest);
      }
      OfferRow(Padded(row, count), first, units, list);
      if (first + count < count_) query.level = units.LevelOf<Count>(list);
    };
    ForEachTile(cues, known, lists, offer);
  }

 private:
  static constexpr size_t Lanes() { return kVectors * kLanes; }  // Of one plane.
  static constexpr size_t PerTile() { return kLaneBits * Lanes(); }
  // After a tile's bits come a plane of zeros, and the planes of the score's first term.
  size_t Zeros() const { return 64 * words_ * Lanes(); }
  size_t Start() const { return Zeros() + Lanes(); }

  // The last pattern fills up its tile, so that no extreme of a tile is made up.
  void FillTile(MatrixView<const uint64_t> patterns, size_t first) {
    Lane* const tile = &planes_[first / PerTile() * tile_size_];
    const auto put = [&](size_t place, const auto& lane_of) HWY_ATTR {
      alignas(64) Lane lanes[kLongestRow];
      for (size_t n = 0, last = count_ - 1; n < PerTile(); ++n)
        lanes[n] = lane_of(patterns.Row(std::min(first + n, last)));
      for (size_t lane = 0; lane < Lanes(); lane += kLanes) {
        typename Scores::Vector rows[kLaneBits];
        for (size_t b = 0; b < kLaneBits; ++b)
          rows[b] = hn::LoadU(Tag(), lanes + b * Lanes() + lane);
        TransposeBits(Tag(), rows);
        for (size_t b = 0; b < kLaneBits; ++b)
          hn::StoreU(rows[b], Tag(), tile + place + b * Lanes() + lane);
      }
    };
    for (size_t bit = 0; bit < 64 * words_; bit += kLaneBits)
      put(bit * Lanes(), [=](Words pattern) { return pattern[bit / 64] >> bit % 64; });
    std::fill_n(tile + Zeros(), Lanes(), 0);
    put(Start(), [](Words pattern) HWY_ATTR {
      size_t zeros = 0;
      for (const uint64_t word : pattern) zeros += hwy::PopCount(~word);
      return zeros;
    });
  }

  // Writes the place of each bit that is set in word_at(0), word_at(1) and so on.
  template <typename WordAt>
  std::span<const Lane> ListPlaces(const WordAt& word_at, Lane* list) const {
    const hn::CappedTag<Lane, 8> d;
    size_t size = 0;
    for (size_t k = 0, words = words_; k < words; ++k) {
      const uint64_t word = word_at(k);
      const auto first = hn::Set(d, 64 * k);
#pragma GCC unroll 8
      for (size_t bit = 0; bit < 64; bit += 8) {
        const uint8_t byte = word >> bit;
        for (size_t lane = 0; lane < 8; lane += hn::Lanes(d)) {
          const auto places = hn::LoadU(d, &kPlacesInByte<Lane>[byte][lane]);
          hn::StoreU(hn::Add(hn::Add(first, hn::Set(d, bit)), places), d, list + size + lane);
        }
        size += hwy::PopCount(byte);
      }
    }
    std::fill_n(list + size, kPlanesTogether, 64 * words_);  // The plane of zeros.
    return {list, (size + kPlanesTogether - 1) / kPlanesTogether * kPlanesTogether};
  }

  Query QueryOf(Words bits, Words known, Lane* room) const {
    int32_t ones = 0, zeros = 0;
    for (size_t k = 0; k < words_; ++k) {
      ones += hwy::PopCount(bits[k] & known[k]);
      zeros += hwy::PopCount(~bits[k] & known[k]);
    }
    const int32_t sign = ones <= zeros ? -1 : 1, width = 64 * words_;
    const uint64_t flip = ones <= zeros ? 0 : ~uint64_t{0};
    Query query{.offset = ones - sign * width, .sign = sign};
    query.rare = ListPlaces([&](size_t k) { return (bits[k] ^ flip) & known[k]; }, room);
    if (ones + zeros < width)
      query.unknown = ListPlaces([&](size_t k) { return ~known[k]; }, room + query.rare.size());
    return query;
  }

  // Calls visit(query, tile, its first pattern), for each cue in the order of the tiles. It leaves
  // out a cue whose list is closed.
  template <typename Visit>
  HWY_INLINE void ForEachTile(MatrixView<const uint64_t> cues, MatrixView<const uint64_t> known,
                              std::span<const Shortlist> lists, const Visit& visit) const {
    // So many cues' places stay in the second-level cache, while each tile in turn is in the first.
    const size_t together = count_ <= PerTile() ? 1 : std::min(1 + 2048 / words_, cues.rows());
    const auto places =
        std::make_unique_for_overwrite<Lane[]>(together * (64 * words_ + 3 * kPlanesTogether));
    boost::container::small_vector<Query, 1> queries;
    for (size_t cue = 0; cue < cues.rows(); queries.clear()) {
      for (Lane* room = places.get(); cue < cues.rows() && queries.size() < together; ++cue) {
        if (!lists.empty() && lists[cue].closed()) continue;
        Query& query = queries.emplace_back(
            QueryOf(cues.Row(cue), known.empty() ? Words(all_) : known.Row(cue), room));
        query.cue = cue;
        room += query.rare.size() + query.unknown.size();
      }
      const Lane* tile = planes_.data();
      for (size_t first = 0; first < count_; first += PerTile(), tile += tile_size_) {
        for (Query& query : queries) visit(query, tile, first);
      }
    }
  }

  // Writes the tile's distances, unless none is of use.
  HWY_NOINLINE bool Measure(const Query& query, const Lane* tile, Count* row) const {
    typename Scores::Plane room[kLaneBits];
    Scores scores(tile + Start(), Lanes(), score_planes_, room);
    scores.template Add<0>(tile, query.unknown);
    scores.template Add<1>(tile, query.rare);
    if (const int64_t level = query.level, farthest = query.farthest; level < farthest) {
      const int64_t least = query.sign > 0 ? level + 1 - query.offset : query.offset - farthest;
      const auto fitted = [&](int64_t score) {
        return std::clamp<int64_t>(score, 0, (int64_t{1} << score_planes_) - 1);
      };
      if (scores.AllBetween(fitted(least), fitted(least + farthest - level))) return false;
    }
    const hn::RebindToSigned<Tag> d;
    const auto sign = hn::Set(d, query.sign), offset = hn::Set(d, query.offset);
#pragma GCC unroll 2
    for (size_t v = 0; v < kVectors; ++v) {
      typename Scores::Vector rows[kLaneBits];
      scores.Read(v, rows);
#pragma GCC unroll 32
      for (size_t b = 0; b < kLaneBits; ++b)
        hn::StoreU(hn::Add(hn::Mul(hn::BitCast(d, rows[b]), sign), offset), d,
                   row + b * Lanes() + v * kLanes);
    }
    return true;
  }

  static Count Largest(const Count* row, size_t count) {
    const hn::RebindToSigned<Tag> d;
    auto even = hn::Zero(d), odd = even;
    for (size_t k = 0; k < count; k += 2 * kLanes) {
      even = hn::Max(even, hn::Load(d, row + k));
      odd = hn::Max(odd, hn::Load(d, row + k + kLanes));
    }
    return hn::GetLane(hn::MaxOfLanes(d, hn::Max(even, odd)));
  }

  size_t count_, words_, score_planes_;
  size_t tile_size_;  // In lanes.
  AlignedVector<Lane> planes_;
  std::vector<uint64_t> all_ =
      std::vector(words_, ~uint64_t{0});  // The marks of a cue that has none.
};

// A tile takes the time and room of hundreds of patterns, however few it has. So those are
// compared a word at a time, with a lane for each.
class WordTable final : public BitTable {
  using Tag = hn::ScalableTag<uint64_t>;
  static constexpr size_t kLanes = hn::MaxLanes(Tag());

 public:
  static constexpr size_t kMostPatterns = 256;

  explicit WordTable(MatrixView<const uint64_t> patterns)
      : count_(patterns.rows()), words_((count_ + kLanes - 1) / kLanes * kLanes * patterns.cols()) {
    for (size_t n = 0; n < count_; ++n) {
      for (size_t k = 0; k < patterns.cols(); ++k)
        words_[(n / kLanes * patterns.cols() + k) * kLanes + n % kLanes] = patterns(n, k);
    }
  }

  Matrix<int32_t> Distances(MatrixView<const uint64_t> cues,
                            MatrixView<const uint64_t> known) const override {
    Matrix<int32_t> distances(cues.rows(), count_);
    alignas(64) int32_t row[kMostPatterns] = {};
    for (size_t cue = 0; cue < cues.rows(); ++cue) {
      Measure(cues.Row(cue), known.empty() ? Words() : known.Row(cue), row);
      std::copy_n(row, count_, distances.Row(cue).data());
    }
    return distances;
  }

  void Scan(MatrixView<const uint64_t> cues, MatrixView<const uint64_t> known,
            std::span<const double> bases, double step, bool with_farthest,
            std::span<Shortlist> lists) const override {
    alignas(64) int32_t row[kMostPatterns] = {};
    for (size_t cue = 0; cue < cues.rows(); ++cue) {
      const Units units{bases[cue], step};
      Measure(cues.Row(cue), known.empty() ? Words() : known.Row(cue), row);
      if (with_farthest) lists[cue].farthest = units.Of(std::ranges::max(std::span(row, count_)));
      OfferRow(Padded(row, count_), 0, units, lists[cue]);
    }
  }

 private:
  void Measure(Words cue, Words known, int32_t* row) const {
    const Tag d;
    const hn::Rebind<uint32_t, Tag> narrow;
    const uint64_t* stored = words_.data();
    for (size_t first = 0; first < count_; first += kLanes) {
      auto counts = hn::Zero(d);
      for (size_t k = 0; k < cue.size(); ++k, stored += kLanes) {
        auto differing = hn::Xor(hn::Load(d, stored), hn::Set(d, cue[k]));
        if (!known.empty()) differing = hn::And(differing, hn::Set(d, known[k]));
        counts = hn::Add(counts, hn::PopulationCount(differing));
      }
      hn::StoreU(hn::TruncateTo(narrow, counts), narrow, reinterpret_cast<uint32_t*>(row + first));
    }
  }

  size_t count_;
  AlignedVector<uint64_t> words_;
};

std::unique_ptr<const BitTable> TableOf(MatrixView<const uint64_t> patterns) {
  // Older processors take several steps to count the bits of a vector.
  if (patterns.rows() <= WordTable::kMostPatterns / (HWY_TARGET <= HWY_AVX3_DL ? 1 : 8))
    return std::make_unique<WordTable>(patterns);
  // A score is at most one and a half times the bits.
  if (96 * patterns.cols() >= INT16_MAX) return std::make_unique<PlaneTable<int32_t, 1>>(patterns);
  if (patterns.rows() <= 8 * HWY_MAX_BYTES)
    return std::make_unique<PlaneTable<int16_t, 1>>(patterns);
  // Only AVX-512 has the registers for a tile of two vectors.
  return std::make_unique < PlaneTable<int16_t, HWY_MAX_BYTES<64 ? 1 : 2>>(patterns);
}

}  // namespace robam::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace robam::kernels {

HWY_EXPORT(TableOf);

std::unique_ptr<const BitTable> BitTable::Of(MatrixView<const uint64_t> patterns) {
  return HWY_DYNAMIC_DISPATCH(TableOf)(patterns);
}

}  // namespace robam::kernels
#endif
