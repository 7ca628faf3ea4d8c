// Real vectors, as they were given. Distances are Euclidean, or angles in degrees.
#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numbers>

#include "core/reject.h"
#include "kernels/passes/lane_sum.h"
#include "patterns/key_table.h"
#include "robam/limits.h"
#include "search/vector_search.h"
#include "space/evidence.h"

namespace robam {
namespace {

constexpr double kRadiansPerDegree = std::numbers::pi / 180;

// What the two distances share.
class VectorSpace : public Space {
 public:
  VectorSpace(const Pairs& pairs, Side side) : Space(pairs, side) {
    const Patterns& a = pairs.patterns(Side::kA);
    if (side == Side::kB && Cells(a.coding) == cells() && a.bits == patterns().bits) {
      points_ = static_cast<const VectorSpace&>(SpaceOf(pairs, Side::kA)).points_;
      return;
    }
    points_ = std::make_shared<const VectorPoints>(pairs.symbols(side), cells().angles());
    std::vector<float> room;
    for (size_t pair = 0; pair < pairs.size(); ++pair) {
      if (const auto point = points_->At(pair, room); point.factor == 0 || !(Length(point) < 1e35))
        Reject("{}: vector {} has no direction, or no finite length", patterns().source, pair);
    }
  }

  bool is_small() const override { return false; }

  CueSet InOwnForm(const CueSet& cues) const override {
    if (cues.cells() || cues.empty()) return cues;
    for (size_t row = 0; row < cues.size(); ++row) {
      if (cues.KnownShare(row) == 1) continue;
      Reject("cue {} was given as bits, where 0 and NaN are one. Give CueSet(values, cells)", row);
    }
    Matrix<float> room;
    return CuesOf(cues.Floats(room));
  }
  CueSet CuesOf(MatrixView<const float> values) const override {
    return {Matrix<float>::From(values), cells()};
  }
  CueSet Rounded(const CueSet& cues) const override { return InOwnForm(cues); }
  // A search reads all the patterns once, however many cues it has.
  size_t CuesPerSearch(const CueSet& /*cues*/, PoseRange /*poses*/) const override {
    return std::clamp<size_t>((size_t{1} << 36) / (pairs().size() * cell_count()), 6, 240);
  }

  double Between(size_t pair, size_t other) const override {
    thread_local std::vector<float> one, two;
    return points_->Distance(points_->At(pair, one), points_->At(other, two));
  }
  double OverWhole(double distance, double /*share*/) const override { return distance; }
  double Tolerance(size_t pair) const override { return Radius(pair, Rivals({&pair, 1}).front()); }
  bool IsInReach(const CueSet& cues, size_t row) const override {
    return cues.KnownShare(row) == 1;
  }

  bool IsBlank(const CueSet& cues, size_t row, size_t /*pair*/) const override {
    const auto says_nothing = [&](float x) { return x != x || (x == 0 && cells().angles()); };
    return std::ranges::all_of(cues.values().Row(row), says_nothing);
  }
  double Likeness(const CueSet& cues, size_t row, size_t pair) const override {
    return DeviationsAt(SearchOf(cues.Rows(row, 1))->Distance(0, pair),
                        cues.KnownShare(row) * cell_count());
  }
  Misfit MisfitOf(const Standing& standing) const override {
    const double deviations =
        DeviationsAt(standing.nearest.distance, standing.known * cell_count());
    return {std::max(Shortfall(standing), 0.0) / std::sqrt(standing.known),
            ChanceFloor(deviations, cell_count(), standing.candidates)};
  }
  // Embeddings have close relatives, so a stranger may lead by well over a half.
  LimitBounds misfit_bounds() const override { return {0.2, 0.8}; }

  double ValueScale() const override {
    std::vector<float> room;
    double sum = 0;
    for (size_t pair = 0; pair < pairs().size(); ++pair)
      sum += std::pow(Length({points_->At(pair, room).values}), 2);
    return std::sqrt(sum / pairs().size() / cell_count());
  }
  std::vector<float> Cover(float fill) const override { return {fill == 0 ? NAN : fill}; }
  // An unknown value counts as 0, as an unknown bit does, but is never right.
  double MeanSquaredDifference(std::span<const float> x, std::span<const float> y) const override {
    const auto square = [&](size_t k) {
      const double gap = static_cast<double>(x[k]) - y[k];
      return gap == gap ? gap * gap : std::fmax(std::pow(std::fmax(x[k], y[k]), 2), FLT_MIN);
    };
    return kernels::LaneSum(x.size(), square) / x.size();
  }

 protected:
  const VectorPoints& points() const { return *points_; }
  static double Length(kernels::Point x) { return std::sqrt(SquaredGap(x, {x.values, 0})); }
  // How seldom an unrelated cue with so many known values lies that near, as a normal deviate.
  virtual double DeviationsAt(double distance, double known) const = 0;
  // How far the nearest pattern falls short of its due lead: 0 on it, and 1 on a tie.
  virtual double Shortfall(const Standing& standing) const = 0;

 private:
  size_t rivals_weighed() const override { return SIZE_MAX; }

  std::unique_ptr<Search> SearchOfSymbols(CueSet cues) const override {
    return VectorSearch(pairs(), *points_, std::move(cues));
  }

  std::shared_ptr<const VectorPoints> points_;
};

class AngleSpace final : public VectorSpace {
 public:
  // Vectors in one direction are one pattern, and dividing by the first value makes them equal.
  AngleSpace(const Pairs& pairs, Side side) : VectorSpace(pairs, side) {
    std::vector<size_t> hashes(pairs.size());
    KeyTable firsts(pairs.size());
    std::vector<float> room, ratios(cell_count());
    for (size_t pair = 0; pair < pairs.size(); ++pair) {
      const auto values = points().At(pair, room).values;
      const float first = std::abs(*std::ranges::find_if(values, [](float x) { return x != 0; }));
      std::ranges::transform(values, ratios.data(), [=](float x) { return x / first + 0.0F; });
      hashes[pair] = std::hash<std::string_view>()(Numbers::In(ratios).bytes());
      const size_t twin = firsts.Add(
          pair, [&](size_t row) { return Numbers::In(std::span(&hashes[row], 1)).bytes(); });
      if (pairs.group(twin) == pairs.group(pair) || Between(twin, pair) > 1e-9) continue;
      Reject(
          "{}: vectors {} and {}, counting from 0, point the same way but have different partners. "
          "Remove one, or give --distance euclidean",
          patterns().source, twin, pair);
    }
  }

  double Overlap(double distance) const override { return std::cos(distance * kRadiansPerDegree); }
  double Similarity(double distance) const override { return Overlap(distance) - 1; }
  // Rounding a vector to floats turns it by under 3.5e-6 degrees. That is allowed for the pattern
  // and for the cue, and the rest covers the arithmetic in doubles at any width.
  double Radius(size_t /*pair*/, double rival_distance) const override {
    return rival_distance > 0 ? std::clamp(rival_distance / 2 - 1e-5, 0.0, 180.0) : -1;
  }

  // Along the great circle. Any way leads to the opposite point, so there it is that of an axis.
  std::vector<float> Towards(size_t pair, size_t other, double share) const override {
    std::vector<float> one, two, cue(cell_count());
    const kernels::Point x = points().At(pair, one), y = points().At(other, two);
    double between = Between(pair, other) * kRadiansPerDegree;
    const double turn = share * between;
    std::vector<double> aim(cue.size());
    for (size_t k = 0; k < aim.size(); ++k) aim[k] = y.values[k] * y.factor;
    if (between > std::numbers::pi - 1e-7 && aim.size() > 1) {
      const auto size = [](float value) { return std::abs(value); };
      const size_t axis = std::ranges::min_element(x.values, {}, size) - x.values.begin();
      for (size_t k = 0; k < aim.size(); ++k) aim[k] = k == axis;
      between = std::acos(x.values[axis] * x.factor);
    }
    const double own = std::sin(between - turn) / std::sin(between);
    const double theirs = std::sin(turn) / std::sin(between) / x.factor;
    for (size_t k = 0; k < cue.size(); ++k)
      cue[k] = static_cast<float>(own * x.values[k] + theirs * aim[k]);
    return cue;
  }

 private:
  double Shortfall(const Standing& standing) const override { return 1 - Lead(*this, standing); }
  // The share of a sphere that lies within an angle falls as its sine to the power known - 1.
  double DeviationsAt(double distance, double known) const override {
    if (distance >= 90 || known < 1) return 0;
    return std::sqrt(2 * (1 - known) * std::log(std::sin(distance * kRadiansPerDegree) + 1e-9));
  }
};

class EuclideanSpace final : public VectorSpace {
 public:
  EuclideanSpace(const Pairs& pairs, Side side) : VectorSpace(pairs, side) {
    const size_t count = pairs.size(), sampled = std::min<size_t>(count, 256);
    for (size_t k = 0; k < sampled; ++k) {
      const size_t pair = k * count / sampled;
      typical_ += std::pow(Between(pair, (pair + count / 2) % count), 2) / sampled;
    }
    std::vector<float> room;
    typical_ = typical_ > 0 ? std::sqrt(typical_) : Length(points().At(0, room)) + FLT_MIN;
  }

  double Overlap(double distance) const override {
    return std::max(1 - std::pow(distance / typical_, 2), -1.0);
  }
  double Similarity(double distance) const override { return -distance * distance / 2; }
  // Rounding to floats moves the pattern, and the cue, by at most 2^-24 of its length. What is left
  // of the margin covers the arithmetic in doubles.
  double Radius(size_t pair, double rival_distance) const override {
    thread_local std::vector<float> room;
    const double apart = std::min(rival_distance, kMaxVectorValue);
    const double margin = 0x1p-23 * (Length(points().At(pair, room)) + apart);
    return apart > 0 ? std::max(apart / 2 - margin, 0.0) : -1;
  }

 private:
  // The lead over a rival is (d_rival^2 - d^2) / between^2: 1 on the pattern and 0 on a tie. A far
  // outlier has a lead too, so a cue must also lie well within the spacing of the patterns there.
  double Shortfall(const Standing& standing) const override {
    const double own = standing.nearest.distance;
    double lead = 1, spacing = standing.rivals.empty() ? typical_ : DBL_MIN;
    for (const auto& [distance, between] : standing.rivals) {
      if (between > 0)
        lead = std::min(lead, (distance * distance - own * own) / (between * between));
      spacing = std::max(spacing, between);
    }
    return std::max(1 - lead, std::pow(own / spacing, 4));
  }

  // Chernoff's bound on a sum of squares that is so far below its mean.
  double DeviationsAt(double distance, double known) const override {
    const double ratio = std::pow(distance / typical_, 2) + 1e-18;
    return ratio < 1 ? std::sqrt(known * (ratio - 1 - std::log(ratio))) : 0;
  }

  double typical_ = 0;  // The distance between two patterns.
};

}  // namespace

std::shared_ptr<const Space> MakeVectorSpace(const Pairs& pairs, Side side) {
  if (Cells(pairs, side).angles()) return std::make_shared<const AngleSpace>(pairs, side);
  return std::make_shared<const EuclideanSpace>(pairs, side);
}

}  // namespace robam
