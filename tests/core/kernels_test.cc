#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <atomic>
#include <cmath>

#include "core/pattern_index.h"
#include "kernels/blas.h"
#include "kernels/byte_product.h"
#include "kernels/decompositions.h"
#include "kernels/parallel.h"
#include "kernels/row_passes.h"
#include "kernels/row_product.h"
#include "kernels/tanh.h"
#include "support/pairs.h"

namespace robam::kernels {
namespace {

using test::NormalMatrix;

// Runs `check` on each instruction set that this machine has.
template <typename Check>
void OnEveryTarget(const Check& check) {
  const int64_t supported = hwy::SupportedTargets();
  for (int bit = 0; bit < 63; ++bit) {
    const int64_t target = int64_t{1} << bit;
    if ((supported & target) == 0) continue;
    // Higher bits are older targets, which stand in for one that was not compiled.
    hwy::SetSupportedTargetsForTest(supported & -target);
    SCOPED_TRACE(hwy::TargetName(target));
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
}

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

TEST(RowPasses, MatchScalarLoops) {
  OnEveryTarget([] {
    std::mt19937_64 random(7);
    for (const size_t size : {1, 7, 16, 17, 67}) {
      auto cue = NormalMatrix<float>(1, size, random, 1.5);
      const Matrix<int8_t> pattern = test::RandomBits(1, size, random);
      for (size_t k = 2; k < size; k += 5) cue(0, k) = k % 2 == 0 ? NAN : -0.0f;
      std::vector<float> cleaned(size), clamped(size);
      const double excess = CleanCue(cue.values(), 100, cleaned, clamped);

      CueMoments sums{};
      double expected_excess = 0;
      std::vector<size_t> high;
      std::vector<int8_t> signs(size);
      Signs(cleaned, signs);
      for (size_t k = 0; k < size; ++k) {
        const double x = std::isnan(cue(0, k)) ? 0 : cue(0, k), y = pattern(0, k);
        EXPECT_EQ(cleaned[k], x);
        EXPECT_EQ(clamped[k], std::clamp(x, -1.0, 1.0));
        EXPECT_EQ(signs[k], (x > 0) - (x < 0));
        expected_excess += std::max(std::abs(x) - 1, 0.0);
        if (x >= 0.5) high.push_back(k);
        if (x != 0)
          sums = {sums.known + 1, sums.x + x, sums.y + y, sums.xx + x * x, sums.xy + x * y};
      }
      EXPECT_NEAR(excess, expected_excess, 1e-12);
      EXPECT_EQ(PlacesAtLeast(cleaned, 0.5), high);
      EXPECT_EQ(RangeOf(cleaned).lowest, std::ranges::min(cleaned));
      EXPECT_EQ(RangeOf(cleaned).highest, std::ranges::max(cleaned));
      EXPECT_NEAR(Overlap(cleaned, pattern.values()), sums.xy, 1e-12);
      const CueMoments moments = MomentsOf(cleaned, pattern.values());
      for (const auto member :
           {&CueMoments::known, &CueMoments::x, &CueMoments::y, &CueMoments::xx, &CueMoments::xy}) {
        EXPECT_NEAR(moments.*member, sums.*member, 1e-12);
      }
      EXPECT_FALSE(AllTernary(cleaned));

      for (const float on_tie : {0.0f, -1.0f}) {
        std::vector<float> state(size, 0.25);
        const std::vector<double> field(cleaned.begin(), cleaned.end());
        EXPECT_TRUE(TakeSigns(field, on_tie, state));
        EXPECT_FALSE(TakeSigns(field, on_tie, state));
        for (size_t k = 0; k < size; ++k) {
          EXPECT_EQ(state[k], signs[k] != 0 ? signs[k] : on_tie == 0 ? 0.25 : on_tie);
        }
      }
      TakeSigns(pattern.values(), cleaned);
      EXPECT_TRUE(std::ranges::equal(cleaned, pattern.values()));
      EXPECT_TRUE(AllTernary(cleaned));
      EXPECT_FALSE(TakeSigns(pattern.values(), cleaned));
      cleaned.back() = 101;
      EXPECT_EQ(CleanCue(cleaned, 100, cue.values(), clamped), INFINITY);
    }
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
    for (const size_t width : {7, 63, 64, 65, 130}) {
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

      auto exact = Matrix<float>::From(patterns.Rows(33, 1));
      EXPECT_EQ(index.Find(exact.values()), 33);
      exact(0, width - 1) *= 0.5;
      EXPECT_EQ(index.Find(exact.values()), std::nullopt);
    }
  });
}

TEST(Multiply, MatchesAScalarLoopWithTheSameBitsOnAnyThreads) {
  std::mt19937_64 random(4);
  // Large enough to be cut into strips, by rows and by columns.
  for (const auto& [rows, cols] : {std::pair<size_t, size_t>{700, 130}, {130, 700}}) {
    const auto left = NormalMatrix<float>(rows, 97, random);
    const auto right = NormalMatrix<float>(97, cols, random);
    const Matrix<double> expected = ScalarProduct(left, right);
    SetThreadCount(1);
    const Matrix<float> serial = Product(left, kPlain, right, kPlain);
    SetThreadCount(3);
    EXPECT_EQ(Product(left, kPlain, right, kPlain), serial);
    EXPECT_LT(LargestDifference(serial, expected), 1e-4);
    EXPECT_LT(
        LargestDifference(Product(left.Transposed(), kTransposed, right.Transposed(), kTransposed),
                          expected),
        1e-4);
  }
  SetThreadCount(0);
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

}  // namespace
}  // namespace robam::kernels
