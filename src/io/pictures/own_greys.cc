#include "io/pictures/own_greys.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "io/pictures/picture.h"

namespace robam::io {
namespace {

// Otsu's threshold parts the dark pixels from the light. Each level is the outer tenth of its part,
// which soft edges do not reach.
struct TwoGreys {
  explicit TwoGreys(std::span<const float> greys) {
    std::array<double, 257> count{}, sum{}, squares{};  // Of the greys below each.
    for (const float grey : greys) count[std::lround(grey) + 1] += grey != kMaskedGrey;
    for (size_t grey = 0; grey < 256; ++grey) {
      const double here = count[grey + 1];
      count[grey + 1] += count[grey];
      sum[grey + 1] = sum[grey] + here * grey;
      squares[grey + 1] = squares[grey] + here * grey * grey;
    }
    const double all = count[256];
    double most = 0;
    for (size_t at = 1; at < 256; ++at) {
      const double below = count[at], above = all - below;
      if (below == 0 || above == 0) continue;
      const double low = sum[at] / below, high = (sum[256] - sum[at]) / above;
      const double between = below * above * (high - low) * (high - low);
      if (between <= most) continue;
      const double within =
          squares[at] / below - low * low + (squares[256] - squares[at]) / above - high * high;
      separation = (high - low) / std::sqrt(std::max(within / 2, 1.0));
      most = between;
      dark = below;
    }
    if (dark == 0) return;
    const auto grey_of_rank = [&](double rank) -> float {
      return std::ranges::upper_bound(count, rank) - count.begin() - 1;
    };
    black = grey_of_rank(dark / 10);
    white = grey_of_rank(std::ceil(all - (all - dark) / 10) - 1);
    darkest = grey_of_rank(all / 100);
    lightest = grey_of_rank(std::ceil(all - all / 100) - 1);
  }

  // The halves of a blank page's noise have a separation of 2.7. Faint greys must be far cleaner.
  bool blank() const { return separation < (white - black < 24 ? 8 : 3.2); }

  float black = 0, white = 0;
  float darkest = 0, lightest = 0;  // But for specks: one pixel in 100 may lie beyond each.
  double dark = 0;                  // The pixels below the threshold.
  double separation = 0;            // The gap between the parts' means, in their own deviations.
};

// Whether one part in 100 is flat, and neither the darkest nor the lightest. A soft edge is not
// flat.
bool HasThirdGrey(const Matrix<float>& grey, const TwoGreys& levels) {
  const size_t step = std::max<size_t>(1, std::min(grey.rows(), grey.cols()) / 20);
  const float slack = (levels.lightest - levels.darkest) / 8;
  size_t flat = 0;
  for (size_t row = 0; row + 2 * step < grey.rows(); row += step) {
    for (size_t col = 0; col + 2 * step < grey.cols(); col += step) {
      std::array<float, 9> patch{};
      for (size_t k = 0; k < 9; ++k) patch[k] = grey(row + k / 3 * step, col + k % 3 * step);
      const auto [low, high] = std::ranges::minmax(patch);
      flat += high - low < slack && low > levels.darkest + slack && high < levels.lightest - slack;
    }
  }
  return 100 * flat * step * step > grey.size();
}

// The light on the paper is the picture with its strokes closed up: the grey that is furthest from
// `ink` (0 or 255) within a third of the picture, and then the nearest. It counts from `ink`.
Matrix<uint8_t> PaperOf(const Matrix<float>& grey, float ink) {
  const size_t reach = std::min(grey.rows(), grey.cols()) / 6 * 2, width = grey.cols() + 2 * reach;
  Matrix<uint8_t> padded(grey.rows() + 2 * reach, width);
  const std::span<uint8_t> all = padded.values();
  for (size_t k = 0; k < all.size(); ++k) {
    const size_t row = std::clamp(k / width, reach, reach + grey.rows() - 1) - reach;
    const size_t col = std::clamp(k % width, reach, reach + grey.cols() - 1) - reach;
    all[k] = std::lround(std::abs(grey(row, col) - ink));
  }
  for (size_t pass = 0; pass < 4; ++pass) {  // Along the rows and down the columns, twice.
    for (size_t span = 1; span <= reach; span *= 2) {  // Each round doubles the window.
      const size_t ahead = std::min(span, reach + 1 - span) * (pass % 2 ? width : 1);
      for (size_t k = 0; k + ahead < all.size(); ++k)
        all[k] = pass < 2 ? std::max(all[k], all[k + ahead]) : std::min(all[k], all[k + ahead]);
    }
  }
  return Matrix<uint8_t>::From(padded.Rows(0, grey.rows()).Columns(0, grey.cols()));
}

// Paper is smooth, and is most of a picture. So its steps count against it, and so do its strokes.
double Misfit(const Matrix<uint8_t>& paper, const Matrix<float>& grey, float ink) {
  const double window = std::min(grey.rows(), grey.cols()) / 3.0;
  const uint8_t* at = paper.data();
  double sum = 0;
  for (size_t k = 0; k + grey.cols() < grey.size(); ++k) {
    const int steps = std::abs(at[k] - at[k + 1]) + std::abs(at[k] - at[k + grey.cols()]);
    sum += window * steps + at[k] - std::abs(grey.data()[k] - ink);
  }
  return sum;
}

// Divides by the light on the paper. The ink is dark or light, whichever leaves the likelier paper.
Matrix<float> EvenlyLit(Matrix<float> grey) {
  const Matrix<uint8_t> under_dark = PaperOf(grey, 0), under_light = PaperOf(grey, 255);
  const float ink = Misfit(under_light, grey, 255) < Misfit(under_dark, grey, 0) ? 255 : 0;
  const uint8_t* light = (ink == 0 ? under_dark : under_light).data();
  for (float& value : grey.values()) {  // The offset keeps the noise of a black edge from growing.
    value = std::abs(ink - std::min(255.0F, 255 * (std::abs(value - ink) + 48) / (*light++ + 48)));
  }
  return grey;
}

}  // namespace

void MarkMask(Matrix<float>& grey, bool exact) {
  const auto middle = [](float v) { return v == kUnknownGrey || v == kUnknownGrey - 1; };
  const std::span<float> greys = grey.values();
  const auto masked = std::ranges::count_if(greys, middle);
  if (masked == 0) return;
  const auto near = std::ranges::count_if(greys, [](float v) { return v > 116 && v < 139; });
  // Grey beside only darker, or only lighter, pixels is the paper or the ink.
  const auto [darkest, lightest] = std::ranges::minmax(greys);
  const bool between = darkest <= 116 && lightest >= 139 && near - masked <= masked / 10;
  if (exact || between || masked == std::ssize(greys)) {
    std::ranges::replace_if(greys, middle, kMaskedGrey);
  }
}

void StretchToOwnGreys(Matrix<float>& grey) {
  TwoGreys levels(grey.values());
  const bool masked = std::ranges::count(grey.values(), kMaskedGrey) > 0;
  if (!masked && std::min(grey.rows(), grey.cols()) >= 16 && HasThirdGrey(grey, levels)) {
    Matrix<float> lit = EvenlyLit(grey);
    // What is left of a blurred picture is less than crisp.
    if (const TwoGreys even(lit.values()); !even.blank() && even.separation > 5.5) {
      grey = std::move(lit);
      levels = even;
    }
  }
  if (levels.blank() || (levels.black < 32 && levels.white > 223)) return;
  for (float& value : grey.values()) {
    if (masked && value == kMaskedGrey) continue;
    value = std::clamp(255 * (value - levels.black) / (levels.white - levels.black), 0.F, 255.F);
    // Halfway goes with the commoner grey, so that a negative gives just the opposite.
    if (value == kMaskedGrey) value = 2 * levels.dark > grey.size() ? 127 : 128;
  }
}

}  // namespace robam::io
