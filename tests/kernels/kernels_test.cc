#include <gtest/gtest.h>
#include <hwy/targets.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cmath>
#include <latch>
#include <numeric>
#include <thread>

#include "kernels/bits/bit_counts.h"
#include "kernels/lapack/decompositions.h"
#include "kernels/passes/adam.h"
#include "kernels/passes/cue_passes.h"
#include "kernels/passes/row_passes.h"
#include "kernels/passes/signed_sum.h"
#include "kernels/passes/soft_minimum.h"
#include "kernels/passes/tanh.h"
#include "kernels/products/byte_product.h"
#include "kernels/products/multiply.h"
#include "kernels/products/row_product.h"
#include "kernels/products/sign_screen.h"
#include "kernels/threads/parallel.h"
#include "search/pattern_index.h"
#include "support/pairs.h"
#include "support/targets.h"

namespace robam::kernels {
namespace {

using test::NormalMatrix;
using test::OnEveryTarget;

template <typename Left, typename Right>
Matrix<double> ScalarProduct(const Left& left, const Right& right) {
  Matrix<double> out(left.rows(), right.cols());
  for (size_t i = 0; i < out.rows(); ++i) {
    for (size_t j = 0; j < left.cols(); ++j) {
      for (size_t k = 0; k < out.cols(); ++k) out(i, k) += 1.0 * left(i, j) * right(j, k);
    }
  }
  return out;
}

template <typename T>
double LargestDifference(const Matrix<T>& x, const Matrix<double>& y) {
  EXPECT_EQ(x.rows(), y.rows());
  EXPECT_EQ(x.cols(), y.cols());
  double largest = 0;
  for (size_t i = 0; i < y.size(); ++i) {
    const double difference = std::abs(x.values()[i] - y.values()[i]);
    if (!(difference <= largest)) largest = difference;
  }
  return largest;
}

TEST(BitCounts, AgreeWithScalarLoops) {
  std::mt19937_64 random(11);
  for (const size_t bits : {45, 64, 700, 1280}) {
    const Matrix<int8_t> rows = test::RandomBits(3, bits, random);
    int ones = 0, differing = 0, marked = 0, changes = 0;
    for (size_t k = 0; k < bits; ++k) {
      ones += rows(0, k) > 0;
      differing += rows(0, k) != rows(1, k);
      marked += rows(0, k) != rows(1, k) && rows(2, k) > 0;
      changes += rows(0, k) != (k > 0 ? rows(0, k - 1) : -1);
    }
    changes += bits % 64 != 0 && rows(0, bits - 1) > 0;  // Zeros fill the last word.
    OnEveryTarget([&] {
      const Matrix<uint64_t> words = PatternBits(rows).words();
      EXPECT_EQ(CountOnes(words.Row(0)), ones);
      EXPECT_EQ(CountDiffering(words.Row(0), words.Row(1)), differing);
      EXPECT_EQ(CountDiffering(words.Row(0), words.Row(1), words.Row(2)), marked);
      EXPECT_EQ(CountChanges(words.Row(0)), changes);
    });
  }
}

TEST(RowProduct, MatchesAScalarLoopAtEveryEdge) {
  OnEveryTarget([] {
    std::mt19937_64 random(1);
    for (const size_t rows : {1, 2, 3, 4, 5, 6, 7, 200}) {
      for (const size_t outputs : {1, 63, 64, 65, 130}) {
        const auto cues = NormalMatrix<float>(rows, 19, random);
        const auto weights = NormalMatrix<float>(19, outputs, random, 5);
        const auto bytes = Matrix<int8_t>::From(weights);
        const Matrix<double> expected = ScalarProduct(cues, weights);
        // Sums of about 100 in all, rounded 19 times to 24 bits.
        EXPECT_LT(
            LargestDifference(RowProduct(cues, PackedMatrix<float>(weights, false)), expected),
            1e-4);
        EXPECT_LT(
            LargestDifference(RowProduct(cues, PackedMatrix<int8_t>(bytes.Transposed(), true)),
                              ScalarProduct(cues, bytes)),
            1e-4);
        EXPECT_LT(LargestDifference(
                      RowProduct(Matrix<double>::From(cues), PackedMatrix<double>(weights, false)),
                      expected),
                  1e-12);
      }
    }
  });
}

TEST(RowProduct, GivesARowTheSameBitsInAnyBatch) {
  std::mt19937_64 random(2);
  const auto cues = NormalMatrix<float>(23, 301, random);
  const PackedMatrix<float> weights(NormalMatrix<float>(301, 70, random), false);
  const Matrix<float> together = RowProduct(cues, weights);
  for (size_t row = 0; row < cues.rows(); ++row) {
    EXPECT_EQ(RowProduct(cues.Rows(row, 1), weights), Matrix<float>::From(together.Rows(row, 1)));
  }
}

TEST(ByteProduct, IsExactForTernaryRowsAndWithinItsBoundForOthers) {
  OnEveryTarget([] {
    std::mt19937_64 random(6);
    for (const size_t rows : {1, 2, 3, 4, 5, 6, 13}) {
      for (const auto& [inputs, outputs] : {std::pair<size_t, size_t>{1, 65}, {7, 1}, {130, 70}}) {
        Matrix<float> ternary(rows, inputs);
        Matrix<double> weights(inputs, outputs);
        for (float& value : ternary.values()) value = static_cast<int>(random() % 3) - 1;
        // Mostly at full scale, where 16-bit sums would saturate if they could.
        for (double& w : weights.values()) w = std::clamp(int(random() % 999) - 499, -127, 127);
        EXPECT_EQ(TernaryProduct(ternary, PackedBytes(weights, false)),
                  ScalarProduct(ternary, weights));

        Matrix<int8_t> patterns(inputs, outputs);
        for (int8_t& bit : patterns.values()) bit = random() % 2 == 0 ? 1 : -1;
        for (const double scale : {1e-42, 1e-3, 1.0, 1e9}) {
          const auto cues = NormalMatrix<float>(rows, inputs, random, scale);
          const auto [values, errors] =
              RoundedProduct(cues, PackedBytes(patterns.Transposed(), true));
          const Matrix<double> expected = ScalarProduct(cues, patterns);
          for (size_t i = 0; i < expected.size(); ++i) {
            ASSERT_LE(std::abs(values.values()[i] - expected.values()[i]), errors[i / outputs]);
          }
          EXPECT_LT(errors[0], 0.05 * inputs * std::max(scale, 1e-30));
        }
      }
    }
  });
}

TEST(ByteProduct, DoesNotOverflowWhenEveryProductIsAtItsLargest) {
  constexpr size_t kInputs = 1030;
  Matrix<float> ones(1, kInputs), largest(1, kInputs);
  std::ranges::fill(ones.values(), 1);
  std::ranges::fill(largest.values(), 126.875f);  // Rounds to the largest byte.
  Matrix<int8_t> weights(kInputs, 2), patterns(kInputs, 2);
  for (size_t i = 0; i < weights.size(); ++i) {
    patterns.values()[i] = i % 2 == 0 ? 1 : -1;
    weights.values()[i] = 127 * patterns.values()[i];
  }
  OnEveryTarget([&] {
    EXPECT_EQ(TernaryProduct(ones, PackedBytes(weights, false)), ScalarProduct(ones, weights));
    const RoughProduct rough = RoundedProduct(largest, PackedBytes(patterns, false));
    EXPECT_EQ(rough.values(0, 0), 127.0 * kInputs);
    EXPECT_EQ(rough.values(0, 1), -127.0 * kInputs);
  });
}

// Checks ScreenSigns against the product of floats, and returns how many rows it answered.
size_t CheckScreen(const Matrix<float>& rows, const Matrix<float>& weights,
                   const std::vector<float>& bias) {
  const Matrix<float> fields = RowProduct(rows, PackedMatrix<float>(weights, false));
  Matrix<int8_t> signs(fields.rows(), fields.cols());
  const std::vector<size_t> left_out = ScreenSigns(rows, {weights, false}, bias, signs);
  size_t wrong = 0;
  for (size_t row = 0; row < rows.rows(); ++row) {
    for (size_t k = 0; std::ranges::count(left_out, row) == 0 && k < fields.cols(); ++k) {
      const float field = fields(row, k) + bias[k];
      wrong += !std::isfinite(field) || signs(row, k) != (field > 0) - (field < 0);
    }
  }
  EXPECT_EQ(wrong, 0);
  return rows.rows() - left_out.size();
}

TEST(SignScreen, GivesTheSignsOfTheFloatsEvenOneRoundingFromZero) {
  size_t most_answered = 0;
  OnEveryTarget([&] {
    std::mt19937_64 random(3);
    size_t answered = 0;
    for (const size_t inputs : {1, 3, 16, 37, 600}) {
      for (const float scale : {1.0f, 1e-9f, 1e9f, 1e-22f, 1e17f}) {
        auto rows = NormalMatrix<float>(15, inputs, random, scale);
        const auto weights = NormalMatrix<float>(inputs, 333, random, scale);
        rows(13, 0) = NAN;
        rows(14, inputs - 1) = -INFINITY;
        // Most outputs lie far from zero. One for each row is zero, or a float to either side.
        const Matrix<float> fields = RowProduct(rows, PackedMatrix<float>(weights, false));
        std::vector<float> bias(weights.cols(), 3 * std::sqrt(1.0f * inputs) * scale * scale);
        for (size_t k = 0; k < bias.size(); k += 2) bias[k] *= -1;
        for (size_t row = 0; row < 13; ++row) {
          const float tie = -fields(row, 332 - 27 * row);
          bias[332 - 27 * row] = std::nextafter(tie, row % 3 * tie);
        }
        answered += CheckScreen(rows, weights, bias);
      }
    }
    most_answered = std::max(most_answered, answered);
  });
  // Of 5 x 3 x 13 rows at ordinary scales. Only x86 has a kernel that screens.
  EXPECT_GE(most_answered, HWY_ARCH_X86 ? 150 : 0);
}

// Every value of one operand is rounded the same way by nearly half a step, and the other operand
// is parallel to that error, so the bound is all but reached.
TEST(SignScreen, AllowsForTheWorstRounding) {
  OnEveryTarget([] {
    for (const bool in_row : {true, false}) {
      Matrix<float> row(1, 500, in_row ? 0.499 : 63), weights(500, 64, in_row ? 127 : 0.499);
      row(0, 0) = 63;
      std::ranges::fill(weights.Row(0), 127);
      const float field = RowProduct(row, PackedMatrix<float>(weights, false))(0, 0);
      std::vector<float> bias(64, 1e6);
      bias[5] = 1 - field;
      CheckScreen(row, weights, bias);
    }
    // The largest bytes must not saturate a sum of 16 bits.
    CheckScreen({1, 500, 1.0f}, {500, 64, 1.0f}, std::vector<float>(64, -499));
  });
}

TEST(RowPasses, MeasureWeightsAsAScalarLoopDoes) {
  OnEveryTarget([] {
    for (size_t place = 0; place < 19; ++place) {
      std::vector<double> weights(19, -2), totals(19, 1), largest(19, 3);
      for (const double odd : {-0x1p60, 4.5}) {
        weights[place] = odd;
        const RowSizes sizes = MeasureRow(weights, totals, largest);
        EXPECT_DOUBLE_EQ(sizes.total, 36 + std::abs(odd));
        EXPECT_EQ(sizes.largest, std::abs(odd));
        EXPECT_EQ(sizes.whole, odd != 4.5);
      }
      for (size_t k = 0; k < 19; ++k) {
        EXPECT_EQ(totals[k], k == place ? 0x1p60 : 5);
        EXPECT_EQ(largest[k], k == place ? 0x1p60 : 3);
      }
      weights[place] = NAN;
      EXPECT_TRUE(std::isnan(MeasureRow(weights, totals, largest).total));
    }
  });
}

TEST(RowPasses, ShrinkWeightsAsAScalarLoopDoes) {
  OnEveryTarget([] {
    std::vector<double> weights(19);
    std::iota(weights.begin(), weights.end(), -9);
    std::vector<float> shrunk(19);
    EXPECT_EQ(ShrinkTowardsZero(weights, 2.5, shrunk), 49);
    for (size_t k = 0; k < 19; ++k)
      EXPECT_EQ(shrunk[k], weights[k] - std::clamp(weights[k], -2.5, 2.5));
  });
}

TEST(RowPasses, FindABandOfSizesWhereverItLies) {
  OnEveryTarget([] {
    for (uint32_t place = 1; place < 75; ++place) {
      std::vector<double> weights(75, 1);
      weights[0] = 2;
      weights[place] = -2.5;
      weights[place % 74 + 1] = -3;
      EXPECT_EQ(LargestSizeBelow(weights, 3), 2.5);
      EXPECT_EQ(LargestSizeBelow(weights, 1), 0);
      EXPECT_EQ(PlacesOfSizes(weights, 2, 3), (std::vector{0U, place}));
    }
  });
}

TEST(SumSigns, AddsInTheOrderOfAScalarLoop) {
  OnEveryTarget([] {
    std::mt19937_64 random(2);
    for (const size_t width : {1, 31, 64, 65, 150}) {
      const auto words = [&] { return std::array{random(), random(), random()}; };
      const std::array patterns{words(), words(), words(), words(), words()};
      std::vector<WeightedSigns> terms;
      std::vector<double> sums(width, 9), expected(width);
      for (const auto& pattern : patterns) {
        const double weight = std::normal_distribution()(random);
        terms.push_back({pattern.data(), weight});
        for (size_t k = 0; k < width; ++k)
          expected[k] += (pattern[k / 64] >> k % 64 & 1) != 0 ? weight : -weight;
      }
      SumSigns(terms, sums);
      EXPECT_EQ(sums, expected) << width;
    }
  });
}

TEST(RowPasses, MatchScalarLoops) {
  OnEveryTarget([] {
    std::mt19937_64 random(7);
    for (const size_t size : {1, 7, 16, 17, 64, 67, 150}) {
      auto cue = NormalMatrix<float>(1, size, random, 1.5);
      const Matrix<int8_t> pattern = test::RandomBits(1, size, random);
      for (size_t k = 2; k < size; k += 5) cue(0, k) = k % 2 == 0 ? NAN : -0.0f;
      std::vector<float> cleaned(size), clamped(size);
      const double excess = CleanCue(cue.values(), 100, cleaned);
      Clamp(cleaned, clamped);

      CueMoments sums{};
      double expected_excess = 0;
      std::vector<size_t> low;
      std::vector<int8_t> signs(size);
      Signs(cleaned, signs);
      for (size_t k = 0; k < size; ++k) {
        const double x = std::isnan(cue(0, k)) ? 0 : cue(0, k), y = pattern(0, k);
        EXPECT_EQ(cleaned[k], x);
        EXPECT_EQ(clamped[k], std::clamp(x, -1.0, 1.0));
        EXPECT_EQ(signs[k], (x > 0) - (x < 0));
        expected_excess += std::max(std::abs(x) - 1, 0.0);
        if (x <= 0.5) low.push_back(k);
        if (x != 0)
          sums = {sums.known + 1, sums.x + x, sums.y + y, sums.xx + x * x, sums.xy + x * y};
      }
      EXPECT_NEAR(excess, expected_excess, 1e-12);
      EXPECT_EQ(PlacesAtMost(cleaned, 0.5), low);
      EXPECT_EQ(RangeOf(cleaned).lowest, std::ranges::min(cleaned));
      EXPECT_EQ(RangeOf(cleaned).highest, std::ranges::max(cleaned));
      EXPECT_NEAR(Overlap(cleaned, pattern.values()), sums.xy, 1e-12);
      const CueMoments moments = MomentsOf(cleaned, pattern.values());
      for (const auto member :
           {&CueMoments::known, &CueMoments::x, &CueMoments::y, &CueMoments::xx, &CueMoments::xy}) {
        EXPECT_NEAR(moments.*member, sums.*member, 1e-12);
      }
      EXPECT_FALSE(AllTernary(cleaned));

      std::vector<int8_t> of_doubles(size);
      Signs(std::vector<double>(cleaned.begin(), cleaned.end()), of_doubles);
      EXPECT_EQ(of_doubles, signs);
      for (const int8_t on_tie : {0, -1}) {
        std::vector<int8_t> state(size, 5);
        EXPECT_TRUE(TakeSigns(signs, on_tie, state));
        EXPECT_FALSE(TakeSigns(signs, on_tie, state));
        for (size_t k = 0; k < size; ++k) {
          EXPECT_EQ(state[k], signs[k] != 0 ? signs[k] : on_tie == 0 ? 5 : on_tie);
        }
      }
      Widen(pattern.values(), cleaned);
      EXPECT_TRUE(std::ranges::equal(cleaned, pattern.values()));
      EXPECT_TRUE(AllTernary(cleaned));
      // A cue that is ternary but for its last value, and has an unknown bit.
      cleaned.front() = 0;
      cleaned.back() *= 0.5;
      const CueMoments mostly = MomentsOf(cleaned, pattern.values());
      const double bits = std::accumulate(pattern.data() + 1, pattern.data() + size, 0.0);
      const double halved = size > 1 ? 0.5 : 0;
      EXPECT_EQ(mostly.known, size - 1);
      EXPECT_EQ(mostly.x, bits - halved * pattern(0, size - 1));
      EXPECT_EQ(mostly.y, bits);
      EXPECT_EQ(mostly.xx, size - 1 - 1.5 * halved);
      EXPECT_EQ(mostly.xy, size - 1 - halved);
      cleaned.back() = 101;
      EXPECT_EQ(CleanCue(cleaned, 100, cue.values()), INFINITY);
    }
  });
}

TEST(CuePasses, MatchScalarLoops) {
  OnEveryTarget([] {
    std::mt19937_64 random(8);
    for (const size_t size : {1, 7, 31, 32, 64, 65, 129, 700}) {
      auto cue = NormalMatrix<float>(1, size, random, 1.5);
      const Matrix<int8_t> pattern = test::RandomBits(1, size, random);
      for (size_t k = 2; k < size; k += 5) cue(0, k) = 0;
      std::vector<float> ink(size);
      InkOfBits(cue.values(), 1, ink);
      double overlap = 0, steps = 0;
      for (size_t k = 0; k < size; ++k) {
        ASSERT_EQ(ink[k], cue(0, k) == 0 ? 0 : (1 - std::clamp(cue(0, k), -1.0F, 1.0F)) / 2);
        overlap += cue(0, k) * pattern(0, k);
        if (k > 0) steps += std::abs(ink[k] - ink[k - 1]);
      }
      EXPECT_NEAR(Overlap(cue.values(), pattern.values()), overlap, 1e-10);
      EXPECT_NEAR(SumOfSteps(ink), steps, 1e-10);

      const auto [least, most] = std::ranges::minmax(cue.values());
      if (size > 2) cue(0, 2) = NAN;
      EXPECT_EQ(CountUnknown(cue.values(), 0), (size + 2) / 5);
      EXPECT_EQ(CountUnknown(cue.values(), NAN), size > 2 ? 1 : 0);
      const Extremes of_floats = ExtremesOf(std::as_const(cue).values());
      EXPECT_EQ(std::tuple(of_floats.least, of_floats.most, of_floats.any_between),
                std::tuple(least, most, size > 1));
      std::vector<uint8_t> bytes(size, 200);
      bytes.back() = 3;
      EXPECT_FALSE(ExtremesOf(std::span<const uint8_t>(bytes)).any_between);
      if (size < 3) continue;
      bytes[size - 2] = 4;
      const Extremes of_bytes = ExtremesOf(std::span<const uint8_t>(bytes));
      EXPECT_EQ(std::tuple(of_bytes.least, of_bytes.most, of_bytes.any_between),
                std::tuple(3, 200, true));
    }
  });
}

TEST(RowPasses, StepAlongSignsAndReplaceFaintValues) {
  OnEveryTarget([] {
    std::vector<float> directions, centres, values, replaced, moved;
    constexpr float kLeast = std::numeric_limits<float>::min();
    for (int repeat = 0; repeat < 7; ++repeat) {
      directions.insert(directions.end(), {3, -0.0f, NAN, -kLeast / 2, -kLeast});
      centres.insert(centres.end(), {1, -1, 1, 1, -1});
      values.insert(values.end(), {0.75, -1, 1.25, 0.5, -1.5});
      replaced.insert(replaced.end(), {3, -kLeast, kLeast, kLeast, -kLeast});
      moved.insert(moved.end(), {1.25, -1.5, 1.5, 1, -1.5});
    }
    ReplaceFaint(directions, centres);
    EXPECT_EQ(directions, replaced);
    directions[0] = 0;
    moved[0] = values[0];
    directions[3] = -1;
    moved[3] = 0.25;
    StepAlongSigns(directions, 0.5, centres, {0.25, 1.5}, values);
    EXPECT_EQ(values, moved);
  });
}

TEST(Tanh, StaysWithinItsStatedError) {
  std::vector<float> inputs = {0, 1e-30f, -1e-10f, 88, -1e5f, 3e38f};
  for (int i = -20000; i <= 20000; ++i) inputs.push_back(i / 1777.0f);
  OnEveryTarget([&] {
    std::vector<float> outputs = inputs;
    Tanh(outputs);
    for (size_t i = 0; i < inputs.size(); ++i) {
      ASSERT_NEAR(outputs[i], std::tanh(double{inputs[i]}), kTanhError) << inputs[i];
    }
  });
}

TEST(PatternIndex, OverlapsAndDistancesMatchAScalarLoop) {
  OnEveryTarget([] {
    std::mt19937_64 random(3);
    for (const size_t width : {7, 63, 64, 65, 130, 4200}) {
      const Matrix<int8_t> patterns = test::RandomBits(70, width, random);
      const PatternIndex index(patterns);
      Matrix<float> cues(5, width);
      for (float& value : cues.values()) value = static_cast<int>(random() % 3) - 1;
      EXPECT_EQ(LargestDifference(index.Overlaps(cues), ScalarProduct(cues, patterns.Transposed())),
                0);
      cues(4, width - 1) = 0.5;
      EXPECT_EQ(LargestDifference(index.Overlaps(cues), ScalarProduct(cues, patterns.Transposed())),
                0);

      const Matrix<double> gram = ScalarProduct(patterns, patterns.Transposed());
      const Matrix<int32_t> distances = index.Distances(68, 2);
      for (size_t p = 0; p < 70; ++p) EXPECT_EQ(distances(1, p), (width - gram(69, p)) / 2);
    }
  });
}

TEST(PatternIndex, CountsEveryBitBetweenOpposites) {
  constexpr size_t kWidth = 70'000;
  Matrix<int8_t> patterns(5, kWidth);
  for (size_t p = 0; p < 5; ++p) std::ranges::fill(patterns.Row(p), p % 2 == 0 ? 1 : -1);
  OnEveryTarget([&] {
    const Matrix<int32_t> distances = PatternIndex(patterns).Distances(0, 5);
    for (size_t i = 0; i < 25; ++i) EXPECT_EQ(distances.values()[i], i % 2 * kWidth);
  });
}

TEST(PatternIndex, SearchesATableLargerThanTheCacheWithAndWithoutUnknownBits) {
  std::mt19937_64 random(13);
  const Matrix<int8_t> patterns = test::RandomBits(45'000, 21, random);
  auto cues = Matrix<float>::From(patterns.Rows(0, 9));
  cues(5, 2) = 0;
  const Matrix<double> expected = ScalarProduct(cues, patterns.Transposed());
  OnEveryTarget([&] {
    const PatternIndex index(patterns);
    EXPECT_EQ(LargestDifference(index.Overlaps(cues), expected), 0);
    const Matrix<int32_t> distances = index.Distances(0, 5);
    for (size_t i = 0; i < distances.size(); ++i) {
      ASSERT_EQ(distances.values()[i], (21 - expected.values()[i]) / 2);
    }
  });
}

template <typename T>
void CheckProducts(double tolerance) {
  std::mt19937_64 random(4);
  // Every size of tile, and more than one block in each direction.
  for (const auto& [rows, depth, cols] : {std::array<size_t, 3>{1, 1, 1},
                                          {3, 0, 2},
                                          {8, 17, 97},
                                          {10, 33, 113},
                                          {101, 5, 20},
                                          {7, 290, 275}}) {
    const auto left = NormalMatrix<T>(rows, depth, random);
    const auto right = NormalMatrix<T>(depth, cols, random);
    const auto before = NormalMatrix<T>(rows, cols + 2, random);
    const Matrix<double> product = ScalarProduct(left, right);
    auto expected = Matrix<double>::From(before);
    for (size_t i = 0; i < product.size(); ++i) {
      double& value = expected(i / cols, i % cols + 1);
      value = 0.5 * product.values()[i] - 2 * value;
    }
    const Matrix<T> lefts[] = {left, left.Transposed()}, rights[] = {right, right.Transposed()};
    const auto square = NormalMatrix<T>(rows, rows, random);
    const Matrix<double> gram = ScalarProduct(rights[kTransposed], right);
    OnEveryTarget([&] {
      for (const Op op : {kPlain, kTransposed}) {
        for (const Op right_op : {kPlain, kTransposed}) {
          // A window on the output, whose surroundings must stay as they are.
          Matrix<T> out = before;
          Multiply(lefts[op], op, rights[right_op], right_op, out.View().Columns(1, out.cols() - 2),
                   0.5, -2);
          EXPECT_LT(LargestDifference(out, expected), tolerance);
        }
        Matrix<T> out(gram.rows(), gram.cols(), NAN);
        Gram(rights[op == kPlain ? kTransposed : kPlain], op, out);
        EXPECT_LT(LargestDifference(out, gram), 10 * tolerance);
        EXPECT_EQ(out, out.Transposed());
      }
      Matrix<T> sum(square.rows(), square.cols());
      AddTranspose(square, sum);
      for (size_t i = 0, size = sum.rows(); i < sum.size(); ++i) {
        ASSERT_EQ(sum.values()[i], square(i / size, i % size) + square(i % size, i / size));
      }
    });
  }
}

// Sums of up to 290 terms of about 1. The Gram matrix's diagonal has no cancellation, so is larger.
TEST(Multiply, AndGramMatchAScalarLoopAtEveryEdge) {
  CheckProducts<float>(1e-4);
  CheckProducts<double>(1e-12);
}

TEST(Multiply, AndGramGiveTheSameBitsOnAnyThreads) {
  std::mt19937_64 random(8);
  const auto wide = NormalMatrix<float>(300, 333, random);
  const auto narrow = NormalMatrix<float>(300, 41, random);
  const auto results = [&](int threads) {
    SetThreadCount(threads);
    Matrix<float> gram(333, 333);
    Gram(wide, kTransposed, gram);
    return std::vector{gram, Product(wide, kTransposed, narrow, kPlain),
                       Product(narrow, kTransposed, wide, kPlain)};
  };
  const auto serial = results(1);
  for (const int threads : {2, 5}) EXPECT_EQ(results(threads), serial);
  SetThreadCount(0);
}

TEST(Adam, FollowsTheTextbookUpdate) {
  OnEveryTarget([] {
    std::mt19937_64 random(9);
    constexpr size_t kSize = 37;
    auto weights = NormalMatrix<float>(1, kSize, random);
    auto expected = Matrix<double>::From(weights);
    std::vector<double> mean(kSize), square(kSize);
    Adam adam(kSize, 0.99);
    for (int step = 1; step <= 5; ++step) {
      const auto gradient = NormalMatrix<float>(1, kSize, random);
      adam.Step(weights.values(), gradient.values(), 0.1);
      for (size_t i = 0; i < kSize; ++i) {
        mean[i] = 0.9 * mean[i] + 0.1 * gradient(0, i);
        square[i] = 0.99 * square[i] + 0.01 * gradient(0, i) * gradient(0, i);
        expected(0, i) -= 0.1 * mean[i] / (1 - std::pow(0.9, step)) /
                          (std::sqrt(square[i] / (1 - std::pow(0.99, step))) + 1e-8);
      }
    }
    EXPECT_LT(LargestDifference(weights, expected), 1e-5);
  });
}

TEST(SoftMinimum, LowersTheSumAndKeepsItsTermsTrue) {
  OnEveryTarget([] {
    std::mt19937_64 random(10);
    constexpr size_t kPairs = 19, kRows = 7, kCols = 5;
    constexpr float kTemperature = 20, kFullScale = 9;
    const auto a = test::RandomBits(kPairs, kRows, random);
    const auto b = test::RandomBits(kPairs, kCols, random);
    const auto side = [&](const Matrix<int8_t>& bits, const Matrix<double>& fields) {
      Matrix<float> built(bits.cols(), PaddedPairs(kPairs));
      for (size_t i = 0; i < bits.size(); ++i) {
        const size_t pair = i / bits.cols(), bit = i % bits.cols();
        const int sign = bits(pair, bit);
        built(bit, pair) = sign * std::exp(-sign * fields(pair, bit) / kTemperature);
      }
      return built;
    };
    const auto sides = [&](const Matrix<float>& weights) {
      return PerSide<Matrix<float>>{side(a, ScalarProduct(b, weights.Transposed())),
                                    side(b, ScalarProduct(a, weights))};
    };
    Matrix<float> weights(kRows, kCols);
    Matrix<double> stuck(kRows, kCols, NAN);
    stuck(2, 3) = 0;
    auto kept = sides(weights);
    DescendSoftMinimum({weights, stuck, kept.a, kept.b, kTemperature, kFullScale}, {0, kRows},
                       {0, kCols});
    EXPECT_EQ(weights(2, 3), 0);
    for (const float w : weights.values()) EXPECT_EQ(w, std::clamp(std::round(w), -9.0f, 9.0f));
    double sum = 0;
    for (const Side at : kSides) {
      EXPECT_LT(LargestDifference(kept[at], Matrix<double>::From(sides(weights)[at])), 1e-5);
      for (const float term : kept[at].values()) sum += std::abs(term);
    }
    EXPECT_LT(sum, 0.95 * kPairs * (kRows + kCols));
  });
}

TEST(Decompositions, RebuildTheirMatrix) {
  std::mt19937_64 random(5);
  const auto wide = NormalMatrix<double>(4, 7, random);
  for (const Matrix<double>& matrix : {wide, wide.Transposed()}) {
    Svd svd = ThinSvd(matrix);
    for (size_t i = 0; i < 4; ++i) {
      for (double& value : svd.vt.Row(i)) value *= svd.values[i];
    }
    EXPECT_LT(LargestDifference(ScalarProduct(svd.u, svd.vt), matrix), 1e-12);
  }
  const Matrix<double> basis = OrthonormalRows(wide);
  EXPECT_LT(LargestDifference(ScalarProduct(ScalarProduct(wide, basis.Transposed()), basis), wide),
            1e-12);

  const Matrix<double> gram = ScalarProduct(wide, wide.Transposed());
  const Eigensystem system = SymmetricEigensystem(gram);
  Matrix<double> scaled = system.vectors;
  for (size_t i = 0; i < 4; ++i) {
    for (double& value : scaled.Row(i)) value *= system.values[i];
  }
  EXPECT_LT(LargestDifference(ScalarProduct(system.vectors, gram), scaled), 1e-12);
}

TEST(Decompositions, LqHasAnOrthonormalBasisHoweverDependentTheRows) {
  std::mt19937_64 random(11);
  for (const size_t cols : {3, 6, 40, 300}) {
    for (const double difference : {1.0, 1e-2, 1e-4, 1e-5, 1e-6, 0.0}) {
      auto matrix = NormalMatrix<double>(5, cols, random);
      for (size_t k = 0; k < cols; ++k) matrix(2, k) = matrix(0, k) + difference * matrix(2, k);
      Matrix<double> basis(std::min<size_t>(5, cols), cols);
      Matrix<double> last_coordinates, last_basis;
      const Matrix<double> coordinates =
          LqDecomposition(matrix, basis,
                          {[&](const Matrix<double>& used) { last_coordinates = used; },
                           [&] { last_basis = basis; }});
      EXPECT_EQ(last_coordinates, coordinates);
      EXPECT_EQ(last_basis, basis);
      Matrix<double> identity(basis.rows(), basis.rows());
      for (size_t i = 0; i < basis.rows(); ++i) identity(i, i) = 1;
      EXPECT_LT(LargestDifference(ScalarProduct(basis, basis.Transposed()), identity), 1e-7);
      EXPECT_LT(LargestDifference(ScalarProduct(coordinates, basis), matrix), 1e-10);
      EXPECT_EQ(coordinates(1, 2), 0);
    }
  }
}

TEST(Decompositions, PolarFactorIsThatOfTheSvdOrNothing) {
  std::mt19937_64 random(12);
  const Matrix<double> u = OrthonormalRows(NormalMatrix<double>(4, 4, random));
  const Matrix<double> vt = OrthonormalRows(NormalMatrix<double>(4, 9, random));
  for (const double least : {1.0, 1e-2, 1e-5, 1e-11, 0.0}) {
    Matrix<double> scaled = vt;
    for (double& value : scaled.Row(3)) value *= least;
    const auto polar = PolarFactor(ScalarProduct(u, scaled));
    ASSERT_EQ(polar.has_value(), least > 1e-6);
    if (!polar) continue;
    // Rounding the matrix moves its polar factor by this much.
    EXPECT_LT(LargestDifference(*polar, ScalarProduct(u, vt)), 1e-13 / least);
  }
}

TEST(Decompositions, PolarFactorOfManyRowsIsOrthonormalWhateverTheSpread) {
  std::mt19937_64 random(13);
  constexpr size_t kRows = 75;
  Matrix<double> identity(kRows, kRows);
  for (size_t i = 0; i < kRows; ++i) identity(i, i) = 1;
  for (const size_t cols : {kRows, 2 * kRows}) {
    for (const double least : {1.0, 0.5, 1e-2, 1e-3, 1e-5}) {
      const Matrix<double> u = OrthonormalRows(NormalMatrix<double>(kRows, kRows, random));
      const Matrix<double> vt = OrthonormalRows(NormalMatrix<double>(kRows, cols, random));
      Matrix<double> scaled = vt;
      for (size_t i = 0; i < kRows; ++i) {
        for (double& value : scaled.Row(i)) value *= 1e3 * std::pow(least, i / (kRows - 1.0));
      }
      const Matrix<double> polar = PolarFactor(ScalarProduct(u, scaled)).value();
      EXPECT_LT(LargestDifference(ScalarProduct(polar, polar.Transposed()), identity), 1e-14);
      // Far less than rounding it to floats changes.
      EXPECT_LT(LargestDifference(polar, ScalarProduct(u, vt)), 1e-10) << cols << ", " << least;
    }
  }
}

TEST(Decompositions, InverseUndoesAPositiveDefiniteMatrix) {
  std::mt19937_64 random(14);
  for (const size_t size : {1, 32, 33, 101}) {
    const auto wide = NormalMatrix<double>(size, 3 * size, random);
    const Matrix<double> gram = ScalarProduct(wide, wide.Transposed());
    const Matrix<double> inverse = InversePositiveDefinite(gram);
    EXPECT_LT(LargestDifference(ScalarProduct(inverse, ScalarProduct(gram, wide)), wide), 1e-12);
  }
}

TEST(ParallelFor, VisitsEachItemOnceAndRethrowsTheEarliestFailure) {
  SetThreadCount(4);
  std::vector<std::atomic<int>> visits(1003);
  ParallelFor(visits.size(), 10, [&](size_t begin, size_t end) {
    ParallelFor(end - begin, 3, [&](size_t from, size_t to) {
      for (size_t i = from; i < to; ++i) ++visits[begin + i];
    });
  });
  for (const auto& count : visits) EXPECT_EQ(count, 1);

  const auto fail_from_50 = [](size_t begin, size_t /*end*/) {
    if (begin >= 50) throw InputError("at " + std::to_string(begin));
  };
  EXPECT_TRUE(test::Rejects([&] { ParallelFor(1000, 10, fail_from_50); }, "at 50"));
  SetThreadCount(0);
}

// Only two threads that run at once can both get past the latch.
void MeetAHelper() {
  std::latch both(2);
  ParallelFor(2, 1, [&](size_t /*begin*/, size_t /*end*/) { both.arrive_and_wait(); });
}

TEST(ParallelFor, FindsHelpersForConcurrentCallersAndAfterAFork) {
  SetThreadCount(2);
  {
    std::vector<std::jthread> callers(3);
    for (std::jthread& caller : callers) {
      caller = std::jthread([] {
        for (int call = 0; call < 20; ++call) MeetAHelper();
      });
    }
  }
#ifndef __SANITIZE_THREAD__  // Which allows a forked child no threads.
  const pid_t child = fork();
  if (child == 0) {
    alarm(20);
    MeetAHelper();
    _exit(0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
#endif
  SetThreadCount(0);
}

}  // namespace
}  // namespace robam::kernels
