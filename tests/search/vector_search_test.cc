// The screen's bounds and the search of vectors, against scalar loops in long double.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "kernels/products/vector_screen.h"
#include "robam/encoder.h"
#include "robam/recall.h"
#include "robam/train.h"
#include "space/space.h"
#include "support/targets.h"

namespace robam {
namespace {

enum class Spread { kGaussian, kFarFromZero, kUnevenLengths, kTiny, kOneLargeValue, kClose };
constexpr Spread kSpreads[] = {Spread::kGaussian, Spread::kFarFromZero,   Spread::kUnevenLengths,
                               Spread::kTiny,     Spread::kOneLargeValue, Spread::kClose};

Matrix<float> RandomVectors(size_t count, size_t width, Spread spread, uint64_t seed) {
  Random random(seed);
  Matrix<float> rows(count, width);
  for (size_t row = 0; row < count; ++row) {
    const double length = std::pow(10, 24 * random.Uniform() - 12);
    for (size_t k = 0; k < width; ++k) {
      const double x = random.Normal();
      rows(row, k) = spread == Spread::kFarFromZero     ? 1000 + x
                     : spread == Spread::kUnevenLengths ? length * x
                     : spread == Spread::kTiny          ? 1e-30 * x
                     : spread == Spread::kOneLargeValue ? (k == 0 ? 1e4 : 1) * x
                     : spread == Spread::kClose         ? (row % 2 == 0 ? 1 : -1) + 1e-4 * x
                                                        : x;
    }
  }
  return rows;
}

long double SquareByDefinition(std::span<const float> x, std::span<const float> y) {
  long double sum = 0;
  for (size_t k = 0; k < x.size(); ++k) sum += std::pow(static_cast<long double>(x[k]) - y[k], 2);
  return sum;
}

double DistanceByDefinition(std::span<const float> x, std::span<const float> y, bool angle) {
  if (!angle) return std::sqrt(SquareByDefinition(x, y));
  long double xy = 0, xx = 0, yy = 0;
  for (size_t k = 0; k < x.size(); ++k) {
    xy += 1.0L * x[k] * y[k], xx += 1.0L * x[k] * x[k], yy += 1.0L * y[k] * y[k];
  }
  return std::acos(std::clamp(xy / std::sqrt(xx * yy), -1.0L, 1.0L)) * 180 / std::numbers::pi;
}

Pairs VectorPairs(const Matrix<float>& rows, const std::string& distance) {
  Source source = SourceOf(rows.View());
  const Patterns side =
      Encoder({.medium = Coding::Medium::kVector, .distance = distance}).Encode(source).patterns;
  return {side, side};
}

// The least of the bounds' shares of the squares. Every point must be visited once.
double ExpectBounded(const Matrix<float>& points, const Matrix<float>& rows) {
  std::vector<kernels::Point> cues;
  for (size_t row = 0; row < rows.rows(); ++row) cues.push_back({rows.Row(row)});
  const kernels::VectorScreen screen(points.rows(),
                                     [&](size_t at) { return kernels::Point{points.Row(at)}; });
  std::vector<size_t> next(cues.size());
  double least_share = 1;
  screen.Scan(cues, [&](size_t cue, size_t first, std::span<const float> lows) {
    ASSERT_EQ(first, next[cue]);
    for (const float low : lows) {
      const float level =
          screen.LevelAt(SquareByDefinition(rows.Row(cue), points.Row(next[cue]++)));
      ASSERT_LE(low, level) << points.cols() << " " << cue << " " << next[cue];
      least_share = std::min<double>(least_share, low / level);
    }
  });
  EXPECT_EQ(next, std::vector(cues.size(), points.rows()));
  return least_share;
}

TEST(VectorScreen, BoundsAreClose) {
  test::OnEveryTarget([] {
    EXPECT_GT(ExpectBounded(RandomVectors(2100, 21, Spread::kFarFromZero, 1),
                            RandomVectors(25, 21, Spread::kFarFromZero, 2)),
              0.8);
  });
}

TEST(VectorScreen, BoundsHoldEveryGap) {
  test::OnEveryTarget([] {
    for (const Spread spread : kSpreads) {
      for (const size_t width : {1, 3, 37, 130}) {
        const Matrix<float> points = RandomVectors(70, width, spread, 1);
        Matrix<float> rows = RandomVectors(8, width, spread, 2);
        std::ranges::copy(points.Row(5), &rows(0, 0));
        rows(1, 0) = 1e29;
        ExpectBounded(points, rows);
      }
    }
  });
}

// Every value lies just short of half a step from its byte, on the side that the other vector does.
TEST(VectorScreen, BoundsHoldWhenAllRoundingErrorsAddUp) {
  test::OnEveryTarget([] {
    Matrix<float> points(2, 256, 100.499F), cue(1, 256, 50.499F);
    points(0, 0) = 127;
    std::ranges::transform(points.Row(0), &points(1, 0), std::negate());
    for (const float top : {63, 127}) {
      cue(0, 0) = top;
      ExpectBounded(points, cue);
    }
  });
}

TEST(VectorScreen, WidensEveryFiniteHalf) {
  std::vector<uint16_t> halves(0x7c00 + 1);
  std::iota(halves.begin(), halves.end() - 1, 0);
  halves.back() = 0x8001;
  test::OnEveryTarget([&] {
    std::vector<float> wide(halves.size());
    kernels::WidenHalves(halves.data(), wide);
    for (int bits = 0; bits < 0x7c00; ++bits) {
      const int exponent = bits >> 10, fraction = bits & 1023;
      ASSERT_EQ(wide[bits], exponent == 0 ? std::ldexp(fraction, -24)
                                          : std::ldexp(1024 + fraction, exponent - 25));
    }
    EXPECT_EQ(wide.back(), -0x1p-24F);
  });
}

TEST(VectorSearch, FindsWhatMeasuringEveryPairFinds) {
  for (const std::string distance : {"cosine", "euclidean"}) {
    for (const Spread spread : kSpreads) {
      // Close pairs that the screen cannot tell apart, in several of its chunks.
      const size_t count = spread == Spread::kClose ? 9000 : 300;
      const Matrix<float> rows = RandomVectors(count, 19, spread, 3);
      const Matrix<float> cues = RandomVectors(7, 19, spread, 4);
      const Pairs pairs = VectorPairs(rows, distance);
      const Space& space = SpaceOf(pairs, Side::kA);
      test::OnEveryTarget([&] {
        const auto search = space.SearchOf(space.CuesOf(cues));
        for (size_t cue = 0; cue < cues.rows(); ++cue) {
          std::vector<Neighbour> all;
          for (size_t pair = 0; pair < count; ++pair)
            all.push_back({pair, search->Distance(cue, pair)});
          for (size_t pair = 0; pair < 20; ++pair) {
            const bool angle = distance == "cosine";
            const double truth = DistanceByDefinition(cues.Row(cue), rows.Row(pair), angle);
            ASSERT_NEAR(all[pair].distance, truth, angle ? 1e-9 : 1e-14 * truth);
          }
          std::ranges::stable_sort(all, {}, &Neighbour::distance);
          for (const size_t top : {1, 9, 100}) {
            ASSERT_TRUE(std::ranges::equal(search->Nearest({.count = top})[cue].kept(),
                                           std::span(all).first(top)));
          }
          const double within = all[11].distance;
          std::erase_if(all, [&](const Neighbour& other) { return other.distance > within; });
          ASSERT_TRUE(std::ranges::equal(
              search->NearestTo(cue, {.count = SIZE_MAX, .within = within}).kept(), all));
        }
      });
    }
  }
}

TEST(VectorSearch, TakesAMatrixAsCuesUnlessZeroAndUnknownWouldBeConfused) {
  Matrix<float> rows = RandomVectors(5, 12, Spread::kGaussian, 5);
  const Model model = Train(VectorPairs(rows, "euclidean"));
  EXPECT_EQ(RecallCompactly(model, {.a = rows}).On(model.pairs(), Side::kB).Symbols(), rows);
  rows(3, 1) = NAN;
  EXPECT_THROW((void)Recall(model, {.a = rows}), InputError);
  const RecallResult masked = Recall(model, {.a = {rows, {model.pairs(), Side::kA}}}).results[3];
  EXPECT_EQ(masked.index, 3);
  EXPECT_EQ(masked.distance, 0);
  EXPECT_FALSE(masked.guaranteed);
}

}  // namespace
}  // namespace robam
