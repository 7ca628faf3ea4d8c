#include "verdict/outlines.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "kernels/pictures/edges.h"
#include "kernels/threads/parallel.h"

namespace robam {
namespace {

using kernels::Edges;

constexpr double kTurnsInDegrees[] = {0, -8, 8, -16, 16};
constexpr double kSpreadsInFrame = 4.4;  // The frame's side, in standard deviations of the ink.
constexpr size_t kShortlisted = 8, kShortlistedRivals = 4;
constexpr double kUnrelatedDistance = 0.06;

// A picture that is ready to be framed at any turn.
class Figure {
 public:
  explicit Figure(MatrixView<const float> ink) {
    Measure(ink);
    if (blank()) return;
    // A frame's pixel may cover many of the picture's, and must not fall between thin strokes.
    const auto [tall, wide] = Steps(0);
    const double step = std::min(tall, wide);
    factor_ = std::max(1.0, step);
    Matrix<float> reduced;
    if (step > 1) ink = reduced = kernels::Reduced(ink, factor_, 0.4 * step);
    bordered_ = Matrix<float>(ink.rows() + 2, ink.cols() + 2);
    for (size_t row = 0; row < ink.rows(); ++row)
      std::ranges::copy(ink.Row(row), &bordered_(row + 1, 1));
  }

  bool blank() const { return mass_ < 1e-3; }
  double size() const { return std::sqrt(yy_ + xx_); }

  // Of the picture turned back by `degrees`.
  Edges EdgesAt(double degrees) const {
    const double angle = degrees * std::numbers::pi / 180, middle = (kernels::kFrame - 1) / 2.0;
    const auto [tall, wide] = Steps(angle);
    const double cos = std::cos(angle) / factor_, sin = std::sin(angle) / factor_;
    kernels::Framing framing;
    framing.down = {static_cast<float>(tall * cos), static_cast<float>(tall * sin)};
    framing.across = {static_cast<float>(-wide * sin), static_cast<float>(wide * cos)};
    framing.origin.y = (y_ + 0.5) / factor_ + 0.5 - middle * (framing.down.y + framing.across.y);
    framing.origin.x = (x_ + 0.5) / factor_ + 0.5 - middle * (framing.down.x + framing.across.x);
    return kernels::EdgesIn(bordered_, framing);
  }

 private:
  void Measure(MatrixView<const float> ink) {
    // For each column, its ink times 1, y and y^2.
    Matrix<double> sums(3, ink.cols());
    for (size_t y = 0; y < ink.rows(); ++y) {
      const double at = y;
      for (size_t x = 0; x < ink.cols(); ++x) {
        sums(0, x) += ink(y, x);
        sums(1, x) += ink(y, x) * at;
        sums(2, x) += ink(y, x) * at * at;
      }
    }
    for (size_t x = 0; x < ink.cols(); ++x) {
      mass_ += sums(0, x);
      y_ += sums(1, x);
      x_ += sums(0, x) * x;
      yy_ += sums(2, x);
      xy_ += sums(1, x) * x;
      xx_ += sums(0, x) * x * x;
    }
    if (blank()) return;
    y_ /= mass_;
    x_ /= mass_;
    // A pixel is a square, whose own variance is 1/12.
    yy_ = yy_ / mass_ - y_ * y_ + 1.0 / 12;
    xx_ = xx_ / mass_ - x_ * x_ + 1.0 / 12;
    xy_ = xy_ / mass_ - x_ * y_;
  }

  // The height and width of a frame's pixel. The narrower axis is stretched only half way, which
  // forgives a condensed font and still tells 0 from O.
  std::pair<double, double> Steps(double angle) const {
    const double cos = std::cos(angle), sin = std::sin(angle);
    const double down = cos * cos * yy_ + 2 * cos * sin * xy_ + sin * sin * xx_;
    const double tall = std::sqrt(down), wide = std::sqrt(yy_ + xx_ - down);
    const double unit = kSpreadsInFrame / kernels::kFrame * std::sqrt(std::max(tall, wide));
    return {unit * std::sqrt(tall), unit * std::sqrt(wide)};
  }

  double mass_ = 0, y_ = 0, x_ = 0, yy_ = 0, xy_ = 0, xx_ = 0;  // The ink's mean and covariance.
  size_t factor_ = 1;  // By which `bordered_` is smaller than the picture.
  Matrix<float> bordered_;
};

struct OutlineCandidate {
  size_t pattern, turn;
  int32_t likeness;
  double distance = 0;
};

// The admitted patterns with the greatest cosines to any turn of the cue, and the best few of other
// groups than the first's. Of equals, the earlier comes first.
std::vector<OutlineCandidate> ShortlistOutlines(std::span<const Edges> turns,
                                                MatrixView<const uint8_t> coarse,
                                                std::span<const uint32_t> groups,
                                                const std::function<bool(size_t)>& admitted) {
  std::vector<int32_t> likeness(coarse.rows(), -1), products(coarse.rows());
  std::vector<int32_t> best_turn(coarse.rows());
  for (size_t turn = 0; turn < turns.size(); ++turn) {
    kernels::CoarseProducts(turns[turn], coarse, products);
    for (size_t pattern = 0; pattern < coarse.rows(); ++pattern) {
      best_turn[pattern] = products[pattern] > likeness[pattern] ? turn : best_turn[pattern];
      likeness[pattern] = std::max(likeness[pattern], products[pattern]);
    }
  }
  const auto best = [&](size_t count, std::optional<uint32_t> other_than) {
    std::vector<OutlineCandidate> few;
    for (size_t pattern = 0; pattern < coarse.rows(); ++pattern) {
      if (few.size() == count && likeness[pattern] <= few.back().likeness) continue;
      if (groups[pattern] == other_than || !admitted(pattern)) continue;
      few.insert(std::ranges::upper_bound(few, likeness[pattern], std::greater(),
                                          &OutlineCandidate::likeness),
                 {pattern, static_cast<size_t>(best_turn[pattern]), likeness[pattern]});
      if (few.size() > count) few.pop_back();
    }
    return few;
  };
  auto few = best(kShortlisted, {});
  if (few.empty()) return few;
  for (const auto& rival : best(kShortlistedRivals, groups[few[0].pattern])) {
    if (std::ranges::count(few, rival.pattern, &OutlineCandidate::pattern) == 0)
      few.push_back(rival);
  }
  return few;
}

}  // namespace

Outlines::Outlines(const std::function<Matrix<float>(size_t)>& ink_of,
                   std::span<const uint32_t> groups)
    : groups_(groups),
      coarse_(groups.size(), sizeof(Edges::coarse)),
      fine_(groups.size(), sizeof(Edges::fine)),
      sizes_(groups.size()) {
  kernels::ForEachRow(groups.size(), [&](size_t pattern) {
    const Matrix<float> ink = ink_of(pattern);
    const Figure figure(ink);
    if (figure.blank()) return;
    const Edges edges = figure.EdgesAt(0);
    std::ranges::copy(edges.coarse, &coarse_(pattern, 0));
    std::ranges::copy(edges.fine, &fine_(pattern, 0));
    sizes_[pattern] = figure.size();
  });
}

std::optional<Outlines::Match> Outlines::Best(MatrixView<const float> ink,
                                              std::optional<uint32_t> hidden) const {
  const Figure figure(ink);
  if (figure.blank()) return {};
  std::vector<Edges> turns;
  for (const double degrees : kTurnsInDegrees) turns.push_back(figure.EdgesAt(degrees));
  auto few = ShortlistOutlines(turns, coarse_, groups_, [&](size_t pattern) {
    return sizes_[pattern] > 0 && groups_[pattern] != hidden;
  });
  if (few.empty()) return {};
  for (auto& one : few)
    one.distance = kernels::ElasticDistance(turns[one.turn].fine, fine_.Row(one.pattern));
  std::ranges::stable_sort(few, {}, &OutlineCandidate::distance);
  const OutlineCandidate& best = few[0];
  const auto rival = std::ranges::find_if(
      few, [&](const auto& one) { return groups_[one.pattern] != groups_[best.pattern]; });
  const double d1 = best.distance, d2 = rival == few.end() ? kUnrelatedDistance : rival->distance;
  // Between near twins both distances are small. Only their ratio may then make the score good.
  const double score = d1 == d2 ? 1 : d1 / d2 * std::max(std::sqrt(d2), kLoosestOutlineLimit);
  return Match{best.pattern, score, kTurnsInDegrees[best.turn],
               figure.size() / sizes_[best.pattern]};
}

}  // namespace robam
