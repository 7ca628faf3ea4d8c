#include "search/vector_search.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "kernels/passes/row_passes.h"
#include "robam/limits.h"

namespace robam {
namespace {

using kernels::Point;

constexpr double kDegreesOfHalfAngle = 360 / std::numbers::pi;

class SearchOfVectors final : public Search {
 public:
  SearchOfVectors(const Pairs& pairs, const VectorPoints& points, CueSet cues)
      : Search(pairs, cues.size()), points_(points), cues_(std::move(cues)), own_(size()) {
    for (size_t cue = 0; cue < size(); ++cue) {
      auto& [point, known, filled] = own_[cue];
      const auto values = cues_.values().Row(cue);
      known = cues_.KnownShare(cue);
      if (known < 1) WhereKnown(values, values, filled);
      point = points.PointOf(known < 1 ? filled : values);
    }
  }

  double Distance(size_t cue, size_t pair) const override {
    const auto& [point, known, filled] = own_[cue];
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

  // A list of the screen's upper bounds says how far the true one can reach. The pairs whose lower
  // bounds lie within that wait, since it shrinks, and only the last few are measured.
  void Scan(size_t first, std::span<Shortlist> lists, const Wanted& wanted) const override {
    constexpr size_t kMostWaiting = 4096;
    struct Screened {  // NOLINT(bugprone-exception-escape): a short list is moved by copying.
      size_t cue;
      Shortlist bounds;
      std::vector<Neighbour> waiting;
    };
    const double level = points_.SquaredGapAt(wanted.within);
    std::vector<Screened> screened;
    std::vector<Point> points;
    for (size_t cue = first; cue < first + lists.size(); ++cue) {
      Shortlist& list = lists[cue - first];
      if (own_[cue].known == 1 && own_[cue].point.factor > 0) {
        screened.push_back({cue, list});
        screened.back().bounds.Restart(level);
        screened.back().waiting.reserve(128);
        points.push_back(own_[cue].point);
        continue;
      }
      for (size_t pair = 0; pair < pairs().size(); ++pair) list.Offer(pair, Distance(cue, pair));
    }
    // Gaps that differ by less than this may round to one distance, and then the first pair wins.
    const auto reach = [](const Screened& one) { return one.bounds.bound() * (1 + 0x1p-26); };
    const auto measure = [&](Screened& one) {
      one.bounds.Finish();
      std::erase_if(one.waiting, [&](const Neighbour& low) { return low.distance > reach(one); });
      for (size_t k = 0; k < one.waiting.size(); ++k) {
        if (k + 1 < one.waiting.size()) points_.Prefetch(one.waiting[k + 1].index);
        lists[one.cue - first].Offer(one.waiting[k].index, Distance(one.cue, one.waiting[k].index));
      }
      one.waiting.clear();
    };
    if (points.empty()) return;
    points_.screen().Scan(points, level, [&](size_t row, size_t pair, double least, double most) {
      Screened& one = screened[row];
      one.bounds.Offer(pair, most);
      one.waiting.push_back({pair, least});
      if (one.waiting.size() == kMostWaiting) measure(one);
      return reach(one);
    });
    std::ranges::for_each(screened, measure);
  }

  struct Cue {
    Point point;
    double known;               // As a share.
    std::vector<float> filled;  // With 0 for unknown, if any value is.
  };

  const VectorPoints& points_;
  CueSet cues_;
  std::vector<Cue> own_;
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
  const std::string_view bytes = table_.Row(pair).bytes().substr(0, 4096);
  for (size_t at = 0; at < bytes.size(); at += 64) __builtin_prefetch(&bytes[at]);
}

// A cosine loses the digits of a small angle. The chord loses those of a nearly straight one, which
// is therefore measured from the opposite point.
double VectorPoints::Distance(Point x, Point y) const {
  const double square = kernels::SquaredGap(x, y);
  if (!angles_) return std::sqrt(square);
  if (x.factor == 0 || y.factor == 0) return 90;
  const auto angle = [](double gap) { return kDegreesOfHalfAngle * std::asin(std::sqrt(gap) / 2); };
  return square < 3 ? angle(square) : 180 - angle(kernels::SquaredGap(x, {y.values, -y.factor}));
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
