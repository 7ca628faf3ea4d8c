#include "search/vector_search.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "robam/limits.h"
#include "search/bounded_search.h"

namespace robam {
namespace {

using kernels::Point;

constexpr double kDegreesOfHalfAngle = 360 / std::numbers::pi;

class SearchOfVectors final : public BoundedSearch {
 public:
  SearchOfVectors(const Pairs& pairs, const VectorPoints& points, CueSet cues)
      : BoundedSearch(pairs, cues.size()), points_(points), cues_(std::move(cues)), own_(size()) {
    for (size_t cue = 0; cue < size(); ++cue) {
      Cue& own = own_[cue];
      const auto values = cues_.values().Row(cue);
      own.known = cues_.KnownShare(cue);
      if (own.known < 1) WhereKnown(values, values, own.filled);
      own.point = points.PointOf(own.known < 1 ? own.filled : values);
    }
  }

  double Distance(size_t cue, size_t pair) const override {
    const Point point = own_[cue].point;
    const double known = own_[cue].known;
    if (known == 1) return points_.Distance(point, points_.At(pair, room_));
    WhereKnown(cues_.values().Row(cue), points_.At(pair, room_).values, room_);
    const double distance = points_.Distance(point, points_.PointOf(room_));
    return points_.angles() || known == 0 ? distance : distance / std::sqrt(known);
  }

 private:
  static void WhereKnown(std::span<const float> cue, std::span<const float> values,
                         std::vector<float>& out) {
    out.resize(cue.size());
    std::ranges::transform(cue, values, out.data(),
                           [](float x, float y) { return x == x ? y : 0; });
  }

  RoughDistances Measure() const override {
    RoughDistances rough{{size(), pairs().size()}};
    for (size_t cue = 0; cue < size(); ++cue) {
      for (size_t pair = 0; pair < pairs().size(); ++pair)
        rough.values(cue, pair) = static_cast<float>(Distance(cue, pair));
      rough.errors.push_back(0x1p-23 * kernels::RangeOf(rough.values.Row(cue)).highest + 0x1p-140);
    }
    return rough;
  }

  float LevelAt(double distance) const override {
    return points_.screen().LevelAt(points_.SquaredGapAt(distance));
  }

  void OfferEach(size_t cue, std::span<const size_t> chosen, double reach,
                 Shortlist& list) const override {
    const double widest = points_.SquaredGapAt(reach);
    Neighbour measured[kAtOnce];
    size_t count = 0;
    for (size_t k = 0; k < chosen.size(); ++k) {
      if (k + 1 < chosen.size()) points_.Prefetch(chosen[k + 1]);
      auto& [last_cue, last_pair, gap] = recent_[chosen[k] % std::size(recent_)];
      if (last_cue != cue || last_pair != chosen[k])
        gap = SquaredGap(own_[cue].point, points_.At(chosen[k], room_));
      last_cue = cue, last_pair = chosen[k];
      measured[count] = {chosen[k], gap};
      count += measured[count].distance <= widest;
    }
    for (auto& [pair, gap] : std::span(measured, count))
      gap = points_.IsToldByGap(gap) ? points_.DistanceAt(gap) : Distance(cue, pair);
    for (const auto& [pair, distance] : std::span(measured, count)) list.Offer(pair, distance);
  }

  void Scan(size_t first, std::span<Shortlist> lists, const Wanted& wanted) const override {
    std::vector<size_t> screened;
    std::vector<Point> points;
    for (size_t cue = first; cue < first + lists.size(); ++cue) {
      Shortlist& list = lists[cue - first];
      const Cue& own = own_[cue];
      if (own.known < 1 || own.point.factor == 0) {
        for (size_t pair = 0; pair < pairs().size(); ++pair) list.Offer(pair, Distance(cue, pair));
      } else if (wanted.within <= own.met_within) {
        const float level = LevelAt(wanted.within);
        for (const auto& [pair, low] : own.met) {
          if (low <= level && (wanted.hidden.empty() || pairs().group(pair) != wanted.hidden[cue]))
            list.Offer(pair, Distance(cue, pair));
        }
      } else {
        screened.push_back(cue);
        points.push_back(own.point);
      }
    }
    if (points.empty()) return;
    points_.screen().Scan(points, [&](size_t row, size_t from, std::span<const float> lows) {
      Shortlist& list = lists[screened[row] - first];
      OfferBounded(screened[row], from, lows, wanted, list);
      if (from + lows.size() == pairs().size()) Flush(screened[row], list.bound(), list);
      if (wanted.one_of_each_group && pairs().many_to_one())
        Remember(from, lows, list.bound(), own_[screened[row]]);
    });
  }

  struct Cue {
    Point point;
    double known;               // As a share.
    std::vector<float> filled;  // With 0 for unknown, if any value is.
    // With their lower bounds, all pairs that may lie within that distance.
    std::vector<std::pair<uint32_t, float>> met;
    double met_within = -1;
  };

  // After the nearest of each group, a cue may ask for all that are nearer than its rival. A scan
  // for it alone would wait on memory, and take ten times as long as its share of this one.
  void Remember(size_t first, std::span<const float> lows, double within, Cue& cue) const {
    constexpr size_t kMostMet = 1 << 15;
    if (first == 0) cue.met.clear();
    cue.met_within = cue.met.size() < kMostMet ? within : -1;
    if (cue.met_within < 0) return;
    for (const size_t place : kernels::PlacesAtMost(lows, LevelAt(within)))
      cue.met.emplace_back(first + place, lows[place]);
  }

  const VectorPoints& points_;
  CueSet cues_;
  mutable std::vector<Cue> own_;
  mutable struct {  // The likeliest pairs are offered twice.
    size_t cue = SIZE_MAX, pair = 0;
    double gap = 0;
  } recent_[64];
  mutable std::vector<float> room_;
};

}  // namespace

VectorPoints::VectorPoints(const SymbolTable& table, bool angles) : table_(table), angles_(angles) {
  std::vector<float> room;
  factors_.reserve(angles ? table.rows() : 0);
  for (size_t pair = 0; angles && pair < table.rows(); ++pair)
    factors_.push_back(PointOf(Row(pair, room)).factor);
}

std::span<const float> VectorPoints::Row(size_t pair, std::vector<float>& room) const {
  const Numbers row = table_.Row(pair);
  if (row.type == ElementType::Of<float>()) return {static_cast<const float*>(row.data), row.size};
  room.resize(row.size);
  kernels::WidenHalves(row.data, room);
  return room;
}

Point VectorPoints::PointOf(std::span<const float> values) const {
  if (!angles_) return {values};
  const double square = kernels::SquaredGap({values}, {values, 0});
  return {values, square > 0 ? 1 / std::sqrt(square) : 0};
}

Point VectorPoints::At(size_t pair, std::vector<float>& room) const {
  return {Row(pair, room), angles_ ? factors_[pair] : 1};
}

void VectorPoints::Prefetch(size_t pair) const {
  if (angles_) __builtin_prefetch(&factors_[pair]);
  const std::string_view bytes = table_.Row(pair).bytes().substr(0, 4096);
  for (size_t at = 0; at < bytes.size(); at += 64) __builtin_prefetch(&bytes[at]);
}

double VectorPoints::DistanceAt(double gap) const {
  return angles_ ? kDegreesOfHalfAngle * std::asin(std::sqrt(gap) / 2) : std::sqrt(gap);
}

double VectorPoints::Distance(Point x, Point y) const {
  if (x.factor == 0 || y.factor == 0) return 90;
  const double gap = SquaredGap(x, y);
  return IsToldByGap(gap) ? DistanceAt(gap)
                          : 180 - DistanceAt(SquaredGap(x, {y.values, -y.factor}));
}

double VectorPoints::SquaredGapAt(double distance) const {
  if (angles_ && distance >= 180) return HUGE_VAL;
  const double gap = angles_ ? 2 * std::sin(distance / kDegreesOfHalfAngle) : distance;
  return gap * gap * (1 + 0x1p-26);
}

const kernels::VectorScreen& VectorPoints::screen() const {
  std::call_once(screen_once_, [&] {
    RequireMemory(table_.rows() * (table_.cols() + 20.0), "searching the stored vectors");
    std::vector<float> room;
    screen_.emplace(table_.rows(), [&](size_t pair) { return At(pair, room); });
  });
  return *screen_;
}

std::unique_ptr<Search> VectorSearch(const Pairs& pairs, const VectorPoints& points, CueSet cues) {
  return std::make_unique<SearchOfVectors>(pairs, points, std::move(cues));
}

}  // namespace robam
