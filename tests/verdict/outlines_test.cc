#include "verdict/outlines.h"

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>
#include <numeric>
#include <random>

#include "kernels/pictures/edges.h"
#include "kernels/threads/parallel.h"
#include "support/targets.h"

namespace robam {
namespace {

struct Drawing {
  double degrees = 0, scale = 1;  // Anticlockwise; of a figure that is some 30 pixels wide.
  size_t rows = 48, cols = 48;
};

// Five random strokes, drawn from their geometry and not by resampling.
Matrix<float> Scribble(size_t seed, const Drawing& drawing = {}) {
  std::mt19937 random(seed);
  const double angle = drawing.degrees * std::numbers::pi / 180;
  const auto point = [&] {
    const double right = random() % 31 - 15.0, up = random() % 31 - 15.0;
    return std::pair(
        drawing.cols / 2.0 + drawing.scale * (right * std::cos(angle) - up * std::sin(angle)),
        drawing.rows / 2.0 - drawing.scale * (right * std::sin(angle) + up * std::cos(angle)));
  };
  Matrix<float> ink(drawing.rows, drawing.cols);
  for (int stroke = 0; stroke < 5; ++stroke) {
    const auto [x0, y0] = point();
    const auto [x1, y1] = point();
    const double dx = x1 - x0, dy = y1 - y0;
    for (size_t y = 0; y < ink.rows(); ++y) {
      for (size_t x = 0; x < ink.cols(); ++x) {
        const double along =
            std::clamp(((x - x0) * dx + (y - y0) * dy) / (dx * dx + dy * dy + 1e-9), 0.0, 1.0);
        const double away = std::hypot(x - x0 - along * dx, y - y0 - along * dy);
        ink(y, x) = std::max<float>(ink(y, x), std::clamp(drawing.scale + 0.5 - away, 0.0, 1.0));
      }
    }
  }
  return ink;
}

std::vector<uint32_t> OwnGroups(size_t count) {
  std::vector<uint32_t> groups(count);
  std::iota(groups.begin(), groups.end(), 0);
  return groups;
}

double PixelOrPaper(const Matrix<float>& picture, int y, int x) {
  return y < 0 || x < 0 || y >= int(picture.rows()) || x >= int(picture.cols()) ? 0 : picture(y, x);
}

double Bell(double away, double sigma) { return std::exp(-away * away / (2 * sigma * sigma)); }

size_t PlaceOf(int column, int row, int way) {
  return (column * 2 + way / 4) * 64 + row * 4 + way % 4;
}

// With unit length. Every step is a plain sum in two dimensions.
std::vector<double> EdgesByDefinition(const Matrix<float>& picture, const kernels::Framing& f) {
  Matrix<float> frame(48, 48);
  for (int row = 0; row < 48; ++row) {
    for (int column = 0; column < 48; ++column) {
      const double y = f.origin.y + row * f.down.y + column * f.across.y;
      const double x = f.origin.x + row * f.down.x + column * f.across.x;
      for (int v = std::floor(y); v <= y + 1; ++v) {
        for (int u = std::floor(x); u <= x + 1; ++u) {
          frame(row, column) +=
              PixelOrPaper(picture, v, u) * (1 - std::abs(v - y)) * (1 - std::abs(u - x));
        }
      }
    }
  }
  const auto blurred = [&](int y, int x) {
    double sum = 0;
    for (int k = 0; k < 25; ++k) {
      sum += Bell(std::hypot(k / 5 - 2, k % 5 - 2), 0.8) *
             PixelOrPaper(frame, y + k / 5 - 2, x + k % 5 - 2);
    }
    return sum;
  };
  std::vector<double> cells(16 * 8 * 16);
  for (int y = 0; y < 48; ++y) {
    for (int x = 0; x < 48; ++x) {
      double right = 0, down = 0;
      for (int k = -1; k <= 1; ++k) {
        right += (2 - std::abs(k)) * (blurred(y + k, x + 1) - blurred(y + k, x - 1));
        down += (2 - std::abs(k)) * (blurred(y + 1, x + k) - blurred(y - 1, x + k));
      }
      for (int way = 0; way < 8; ++way) {
        // The law of sines splits the gradient between the two directions beside it.
        const double eighth = std::numbers::pi / 4;
        const double off =
            std::abs(std::remainder(std::atan2(down, right) - way * eighth, 8 * eighth));
        if (off >= eighth) continue;
        const double part = std::hypot(down, right) * std::sin(eighth - off) / std::sin(eighth);
        for (int cell = 0; cell < 256; ++cell) {
          const int dy = y - 3 * (cell % 16) - 1, dx = x - 3 * (cell / 16) - 1;
          if (std::abs(dy) > 4 || std::abs(dx) > 4) continue;
          cells[PlaceOf(cell / 16, cell % 16, way)] += part * Bell(std::hypot(dy, dx), 1.5);
        }
      }
    }
  }
  const double sum = std::accumulate(cells.begin(), cells.end(), 0.0);
  for (double& cell : cells) cell = std::sqrt(cell / sum);
  return cells;
}

double OneWayByDefinition(std::span<const uint8_t> fixed, std::span<const uint8_t> moving) {
  const auto inside = [](int x, int y) { return x >= 0 && y >= 0 && x < 16 && y < 16; };
  const auto at = [&](std::span<const uint8_t> cells, int x, int y, int way) {
    return inside(x, y) ? cells[PlaceOf(x, y, way)] / kernels::Edges::kFineLength : 0.0;
  };
  double total = 0;
  for (int cell = 0; cell < 256; ++cell) {
    double least = INFINITY;
    for (int shift = 0; shift < 9; ++shift) {
      double cost = 0;
      for (int near = 0; near < 25; ++near) {
        const int x = cell / 16 + near / 5 - 2, y = cell % 16 + near % 5 - 2;
        for (int way = 0; way < 8 && inside(x, y); ++way) {
          cost += std::pow(
              at(fixed, x, y, way) - at(moving, x + shift / 3 - 1, y + shift % 3 - 1, way), 2);
        }
      }
      least = std::min(least, cost / 25);
    }
    total += least * least;
  }
  return std::sqrt(total);
}

// Turned, stretched, and partly outside the picture.
constexpr kernels::Framing kAskewFraming{{-2.5, 9.25}, {0.9, -0.2}, {0.25, 0.8}};

TEST(Edges, EqualTheirDefinitionOnEveryTarget) {
  const Matrix<float> picture = Scribble(1, {.rows = 44, .cols = 51});
  const auto expected = EdgesByDefinition(picture, kAskewFraming);
  const kernels::Edges first = kernels::EdgesIn(picture, kAskewFraming);
  // Half a step of rounding, and the three digits of the filters' weights.
  for (size_t k = 0; k < expected.size(); ++k)
    ASSERT_NEAR(first.fine[k], expected[k] * kernels::Edges::kFineLength, 0.7) << k;
  test::OnEveryTarget([&] {
    const kernels::Edges edges = kernels::EdgesIn(picture, kAskewFraming);
    EXPECT_EQ(edges.fine, first.fine);
    EXPECT_EQ(edges.coarse, first.coarse);
  });
}

TEST(Edges, AreComparedAsDefinedOnEveryTarget) {
  const auto a = kernels::EdgesIn(Scribble(2), kAskewFraming);
  const auto b = kernels::EdgesIn(Scribble(3), kAskewFraming);
  const double expected = OneWayByDefinition(a.fine, b.fine) + OneWayByDefinition(b.fine, a.fine);
  test::OnEveryTarget([&] {
    EXPECT_NEAR(kernels::ElasticDistance(a.fine, b.fine), expected, 1e-6);
    EXPECT_EQ(kernels::ElasticDistance(a.fine, a.fine), 0);
    const auto pattern = Matrix<int8_t>::From(MatrixView(b.coarse.data(), 1, b.coarse.size()));
    const kernels::PackedBytes packed(pattern, true);
    EXPECT_EQ(-kernels::LikenessTo({&a, 1}, packed).distance[0],
              std::inner_product(a.coarse.begin(), a.coarse.end(), b.coarse.begin(), 0));
    EXPECT_EQ(kernels::LikenessTo(std::array{a, b, b, a}, packed).cue[0], 1);
  });
}

TEST(Edges, ReducingBlursAboutTheMiddleOfEachBlock) {
  const Matrix<float> picture = Scribble(4, {.rows = 37, .cols = 50});
  test::OnEveryTarget([&] {
    const Matrix<float> reduced = kernels::Reduced(picture, 3, 1.2f);
    ASSERT_EQ(std::pair(reduced.rows(), reduced.cols()), std::pair(size_t{13}, size_t{17}));
    for (int cell = 0; cell < 13 * 17; ++cell) {
      double sum = 0, weights = 0;
      for (int k = 0; k < 49; ++k) {
        const double weight = Bell(std::hypot(k / 7 - 3, k % 7 - 3), 1.2);
        sum += weight * PixelOrPaper(picture, cell / 17 * 3 + k / 7 - 2, cell % 17 * 3 + k % 7 - 2);
        weights += weight;
      }
      ASSERT_NEAR(reduced(cell / 17, cell % 17), sum / weights, 1e-5) << cell;
    }
  });
}

TEST(Outlines, FindATurnedAndScaledFigureAndSayHow) {
  const auto groups = OwnGroups(40);
  const Outlines outlines([](size_t pattern) { return Scribble(pattern); }, groups);
  const Drawing drawings[] = {{20, 0.6, 31, 40}, {-20, 1.4, 90, 70}, {9, 5, 230, 300}, {0, 1}};
  for (size_t pattern = 0; pattern < 40; ++pattern) {
    const Drawing& drawing = drawings[pattern % 4];
    const Matrix<float> cue = Scribble(pattern, drawing);
    const auto match = outlines.Best(cue).value();
    EXPECT_EQ(match.pattern, pattern);
    EXPECT_LT(match.score, kStrictestOutlineLimit);
    EXPECT_NEAR(match.degrees, drawing.degrees, 3);
    EXPECT_NEAR(match.scale / drawing.scale, 1, 0.03);
    const auto stranger = outlines.Best(cue, pattern).value();
    EXPECT_NE(stranger.pattern, pattern);
    EXPECT_GT(stranger.score, kStrictestOutlineLimit);
  }
}

TEST(Outlines, SeeThroughGreyGrainyPaper) {
  const auto groups = OwnGroups(20);
  const Outlines outlines([](size_t pattern) { return Scribble(pattern); }, groups);
  std::mt19937 random(1);
  for (size_t pattern = 0; pattern < 20; ++pattern) {
    Matrix<float> cue = Scribble(pattern, {.rows = 70, .cols = 110});
    for (float& value : cue.values()) value = 0.55f + 0.3f * value + random() % 100 * 0.001f;
    const auto match = outlines.Best(cue).value();
    EXPECT_EQ(match.pattern, pattern);
    EXPECT_LT(match.score, kStrictestOutlineLimit);
  }
}

TEST(Outlines, ScoreATieBadlyOnlyBetweenLabels) {
  const auto twins = [](size_t pattern) { return Scribble(pattern / 2); };
  const Matrix<float> cue = Scribble(0);
  const std::vector<uint32_t> apart = {0, 1, 2}, together = {0, 0, 2};
  EXPECT_EQ(Outlines(twins, apart).Best(cue)->score, 1);
  EXPECT_EQ(Outlines(twins, together).Best(cue)->score, 0);
}

TEST(Outlines, FindARivalBehindManySamplesOfOneLabel) {
  std::vector<uint32_t> groups(31);
  groups.back() = 1;
  const Outlines outlines([](size_t /*pattern*/) { return Scribble(0); }, groups);
  const Matrix<float> cue = Scribble(0);
  EXPECT_EQ(outlines.Best(cue)->score, 1);
}

TEST(Outlines, GiveNothingForABlankOrWithNoPatternLeft) {
  const auto groups = OwnGroups(2);
  const Matrix<float> blank(9, 7), figure = Scribble(0), other = Scribble(1), dot(1, 1, 1.0f);
  const Outlines outlines([&](size_t pattern) { return pattern == 0 ? blank : figure; }, groups);
  EXPECT_FALSE(outlines.Best(blank));
  EXPECT_FALSE(outlines.Best({}));
  EXPECT_FALSE(outlines.Best(figure, 1));
  EXPECT_EQ(outlines.Best(figure)->score, 0);
  EXPECT_GT(outlines.Best(other)->score, kStrictestOutlineLimit);
  EXPECT_GT(outlines.Best(dot)->score, kLoosestOutlineLimit);
}

TEST(Outlines, DoNotDependOnThreads) {
  const auto groups = OwnGroups(70);
  const Matrix<float> cue = Scribble(99);
  std::vector<double> scores;
  for (const int threads : {1, 3}) {
    kernels::SetThreadCount(threads);
    scores.push_back(
        Outlines([](size_t pattern) { return Scribble(pattern); }, groups).Best(cue)->score);
  }
  kernels::SetThreadCount(0);
  EXPECT_EQ(scores[0], scores[1]);
}

}  // namespace
}  // namespace robam
