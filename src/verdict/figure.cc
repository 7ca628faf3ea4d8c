#include "verdict/figure.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "kernels/passes/lane_sum.h"
#include "kernels/passes/row_passes.h"

namespace robam {
namespace {

constexpr double kSpreadsInFrame = 4.2;  // The frame's side, in standard deviations.
// The narrower axis is stretched only by this power of the aspect. That forgives a condensed font,
// and still tells 0 from O.
constexpr double kStretch = 0.6;
// Likewise only this share of a slant is taken out, so that / is not |.
constexpr double kUnslant = 0.6;

// The value up to which a pixel is paper, however grey or grainy that is.
float PaperLevel(const Matrix<float>& ink) {
  const auto [lowest, highest] = kernels::RangeOf(ink.values());
  // An even picture is all paper, or else all ink, as the tight crop of a bar is.
  if (highest - lowest <= 0.1f * highest) return lowest > 0.5f ? 0 : highest;
  const float middle = (lowest + highest) / 2, *values = ink.data();
  const auto sum = [&](auto term) {
    return kernels::LaneSum(ink.size(), [&](size_t k) { return term(values[k]); });
  };
  const double dark_count = sum([=](float value) -> float { return value > middle; });
  const double dark = sum([=](float value) { return value > middle ? value : 0; });
  const double paper = (sum(std::identity()) - dark) / (ink.size() - dark_count);
  return std::lerp(paper, dark / dark_count, 0.25);
}

Matrix<float> InkAbove(float paper, MatrixView<const float> ink, size_t border) {
  Matrix<float> out(ink.rows() + 2 * border, ink.cols() + 2 * border);
  for (size_t y = 0; y < ink.rows(); ++y) {
    for (size_t x = 0; x < ink.cols(); ++x)
      out(y + border, x + border) = std::max(0.0f, ink(y, x) - paper);
  }
  return out;
}

Matrix<float> SquaredSlopes(const Matrix<float>& picture) {
  Matrix<float> slopes(picture.rows(), picture.cols());
  for (size_t y = 1; y + 1 < slopes.rows(); ++y) {
    for (size_t x = 1; x + 1 < slopes.cols(); ++x) {
      const float right = picture(y, x + 1) - picture(y, x - 1);
      const float down = picture(y + 1, x) - picture(y - 1, x);
      slopes(y, x) = right * right + down * down;
    }
  }
  return slopes;
}

}  // namespace

PlaceMoments PlaceMoments::Of(MatrixView<const float> weights) {
  Matrix<double> sums(3, weights.cols());  // For each column, its weights times 1, y and y^2.
  for (size_t row = 0; row < weights.rows(); ++row) {
    const double at = row;
    for (size_t column = 0; column < weights.cols(); ++column) {
      sums(0, column) += weights(row, column);
      sums(1, column) += weights(row, column) * at;
      sums(2, column) += weights(row, column) * at * at;
    }
  }
  PlaceMoments sum;
  for (size_t column = 0; column < weights.cols(); ++column) {
    sum.mass += sums(0, column);
    sum.y += sums(1, column);
    sum.x += sums(0, column) * column;
    sum.yy += sums(2, column);
    sum.xy += sums(1, column) * column;
    sum.xx += sums(0, column) * column * column;
  }
  if (sum.mass == 0) return {};
  const double y = sum.y / sum.mass, x = sum.x / sum.mass;
  constexpr double kPixel = 1.0 / 12;  // The variance of a unit square.
  return {.mass = sum.mass,
          .y = y,
          .x = x,
          .yy = sum.yy / sum.mass - y * y + kPixel,
          .xy = sum.xy / sum.mass - x * y,
          .xx = sum.xx / sum.mass - x * x + kPixel};
}

kernels::Framing PlaceMoments::Frame(double angle) const {
  const double cos = std::cos(angle), sin = std::sin(angle);
  // The covariance along the turned axes, and then with the slant taken out.
  const double down = cos * cos * yy + 2 * cos * sin * xy + sin * sin * xx;
  const double both = (cos * cos - sin * sin) * xy + cos * sin * (xx - yy);
  double across = yy + xx - down;
  const double slant = kUnslant * both / std::max(down, across);
  across += slant * slant * down - 2 * slant * both;
  const double most = std::max(down, across);
  const double step = kSpreadsInFrame / kernels::kFrame * std::sqrt(most);
  const double tall = step * std::pow(down / most, kStretch / 2);
  const double wide = step * std::pow(across / most, kStretch / 2);
  const auto point = [](double row, double column) {
    return kernels::Framing::Point{static_cast<float>(row), static_cast<float>(column)};
  };
  kernels::Framing frame{.down = point(tall * (cos - slant * sin), tall * (sin + slant * cos)),
                         .across = point(-wide * sin, wide * cos)};
  constexpr double kMiddle = (kernels::kFrame - 1) / 2.0;
  frame.origin = point(y - kMiddle * (frame.down.y + frame.across.y),
                       x - kMiddle * (frame.down.x + frame.across.x));
  return frame;
}

Figure::Figure(const Matrix<float>& ink) {
  if (ink.empty()) return;
  const float paper = PaperLevel(ink);
  const auto rough = PlaceMoments::Of(InkAbove(paper, ink, 0));
  if (rough.mass < 1e-3) return;
  size_ = std::sqrt(rough.yy + rough.xx);
  // A frame's pixel may cover many of the picture's, and must not fall between thin strokes. The
  // least blur takes the stairs out of a small picture.
  const kernels::Framing frame = rough.Frame(0);
  const double step =
      std::min<double>(std::min(frame.down.y, frame.across.x), std::min(ink.rows(), ink.cols()));
  factor_ = std::max(1.0, step);
  picture_ =
      kernels::Reduced(InkAbove(paper, ink, 3 * factor_), factor_, std::max(0.6, 0.4 * step));
  // Unlike ink, outlines weigh a hairline as much as a stem, and a blurred speck hardly at all.
  outlines_ = PlaceMoments::Of(SquaredSlopes(picture_));
}

kernels::Edges Figure::EdgesAt(double degrees) const {
  return kernels::EdgesIn(picture_, outlines_.Frame(degrees * std::numbers::pi / 180));
}

}  // namespace robam
