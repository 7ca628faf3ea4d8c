#include "io/pictures/own_greys.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

#include "io/pictures/owned_pix.h"
#include "io/pictures/picture.h"

namespace robam::io {
namespace {

// Otsu's threshold parts the dark pixels from the light. Each level is the outer tenth of its part,
// which soft edges do not reach.
struct TwoGreys {
  explicit TwoGreys(std::span<const float> greys) {
    std::array<double, 257> count{}, sum{}, squares{};  // Of the greys below each.
    for (const float grey : greys) count[static_cast<size_t>(grey) + 1] += grey != kMaskedGrey;
    for (size_t grey = 0; grey < 256; ++grey) {
      const double here = count[grey + 1];
      count[grey + 1] += count[grey];
      sum[grey + 1] = sum[grey] + here * grey;
      squares[grey + 1] = squares[grey] + here * grey * grey;
    }
    const double all = count[256];
    double apart = 0, between = 0;
    for (size_t at = 1; at < 256; ++at) {
      const double below = count[at], above = all - below;
      const double gap = below * above > 0 ? (sum[256] - sum[at]) / above - sum[at] / below : 0;
      if (const double variance = below * above * gap * gap; variance > between) {
        std::tie(cut, dark, apart, between) = std::tuple(at, below, gap, variance);
      }
    }
    if (dark == 0) return;
    const auto grey_of_rank = [&](double rank) -> float {
      return std::ranges::upper_bound(count, rank) - count.begin() - 1;
    };
    black = grey_of_rank(dark / 10);
    white = grey_of_rank(std::ceil(all - (all - dark) / 10) - 1);
    const double within = (all * squares[256] - sum[256] * sum[256] - between) / (all * all);
    separation = apart / std::sqrt(std::max(within, 1.0));
  }

  // The halves of a blank page's noise have a separation of 2.7.
  bool blank() const { return white - black < 24 || separation < 3.2; }

  float black = 0, white = 0, cut = 0;
  double dark = 0;        // The pixels below the cut.
  double separation = 0;  // The gap between the parts' means, in their own deviations.
};

// Whether all that is darker than `cut` lies in the outer eighth of the picture.
bool OnlyEdgeIsDark(const Matrix<float>& grey, float cut) {
  const size_t top = grey.rows() / 8, left = grey.cols() / 8;
  for (size_t row = top; row + top < grey.rows(); ++row) {
    if (std::ranges::min(grey.Row(row).subspan(left, grey.cols() - 2 * left)) < cut) return false;
  }
  return true;
}

// A shadow comes in from the edge, and ink seldom runs along a whole side.
bool DarkReachesEdge(const Matrix<float>& grey, float cut) {
  size_t dark = 0;
  for (size_t row = 0; row < grey.rows(); ++row)
    dark += (grey(row, 0) < cut) + (grey.Row(row).back() < cut);
  for (size_t col = 0; col < grey.cols(); ++col)
    dark += (grey(0, col) < cut) + (grey(grey.rows() - 1, col) < cut);
  return dark >= std::min(grey.rows(), grey.cols());
}

// Divides by the light on the paper, which is the picture with its strokes closed up. What is wider
// than a third of it, or runs along its edge, is no stroke.
Matrix<float> EvenlyLit(const Matrix<float>& grey) {
  const int height = grey.rows(), width = grey.cols(), window = std::min(height, width) / 3 | 1;
  const OwnedPix plain(pixCreate(width, height, 8));
  for (int k = 0; plain && k < height * width; ++k) {
    pixSetPixel(plain.get(), k % width, k / width, static_cast<l_uint32>(grey.data()[k]));
  }
  const OwnedPix padded(pixAddContinuedBorder(plain.get(), window, window, window, window));
  const OwnedPix paper(pixCloseGray(padded.get(), window, window));
  if (!paper) throw std::bad_alloc();
  Matrix<float> lit(height, width);
  for (int k = 0; k < height * width; ++k) {
    l_uint32 light = 0;
    pixGetPixel(paper.get(), k % width + window, k / width + window, &light);
    // The offset keeps the noise of a black edge from growing.
    lit.data()[k] = std::min(255.0F, 255 * (grey.data()[k] + 48) / (light + 48));
  }
  return lit;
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

void StretchToOwnGreys(Matrix<float>& grey, bool light_ink) {
  const auto turn_over = [&] {
    for (float& value : grey.values()) value = light_ink ? 255 - value : value;
  };
  turn_over();
  TwoGreys levels(grey.values());
  if (std::min(grey.rows(), grey.cols()) >= 16 && levels.white > levels.black &&
      std::ranges::count(grey.values(), kMaskedGrey) == 0) {
    const bool edge = OnlyEdgeIsDark(grey, levels.cut);
    if (edge || levels.separation < 10 || DarkReachesEdge(grey, levels.cut)) {
      Matrix<float> lit = EvenlyLit(grey);
      const TwoGreys even(lit.values());
      // A shadow was much of what looked dark, and without it the two greys stand further apart.
      const bool shadow =
          even.dark < 0.75 * levels.dark && even.separation > 1.2 * levels.separation;
      if ((edge || shadow) && !even.blank() && even.separation > 5) {
        std::tie(grey, levels) = std::pair(std::move(lit), even);
      }
    }
  }
  if (!levels.blank() && (levels.black >= 32 || levels.white <= 223)) {
    for (float& value : grey.values()) {
      if (value == kMaskedGrey) continue;
      value = std::clamp(255 * (value - levels.black) / (levels.white - levels.black), 0.F, 255.F);
    }
  }
  turn_over();
}

}  // namespace robam::io
