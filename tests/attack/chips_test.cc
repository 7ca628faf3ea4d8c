#include "robam/chips.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "robam/deep_memory.h"
#include "robam/matrix_memory.h"
#include "robam/train.h"
#include "support/pairs.h"

namespace robam {
namespace {

using test::RandomPairs, test::Rejects;

Matrix<double> LayerOf(const Memory& memory, Side from = Side::kA, size_t layer = 0) {
  return TensorsUsed(memory, MemoryTensor::Role::kWeights, from)[layer].Copy();
}

// The least and the largest field of one unit, over every corner of its weights' ranges.
// `tolerance` is in 40ths, so that every sum of whole weights is exact.
std::pair<double, double> FieldRange(const Matrix<double>& weights, Side from, size_t unit,
                                     const std::vector<int>& inputs, double added, int tolerance) {
  std::pair<double, double> range = {INFINITY, -INFINITY};
  for (unsigned corner = 0; corner < 1U << inputs.size(); ++corner) {
    double field = 40 * added;
    for (size_t j = 0; j < inputs.size(); ++j) {
      const int scale = (corner >> j & 1) != 0 ? 40 + tolerance : 40 - tolerance;
      field += inputs[j] * scale * (from == Side::kA ? weights(j, unit) : weights(unit, j));
    }
    range = {std::min(range.first, field), std::max(range.second, field)};
  }
  return range;
}

// Tries every cue. `fails(pair, from, cue)` says whether some weights get it wrong.
template <typename Fails>
PerSide<std::vector<int>> FlipsByEnumeration(const Pairs& pairs, const Fails& fails) {
  PerSide<std::vector<int>> flips;
  for (size_t pair = 0; pair < pairs.size(); ++pair) {
    for (const Side from : kSides) {
      int safe = pairs.width(from);
      for (unsigned mask = 0; mask < 1U << pairs.width(from); ++mask) {
        if (std::popcount(mask) > safe) continue;
        std::vector<int> cue;
        for (size_t j = 0; j < pairs.width(from); ++j) {
          cue.push_back(pairs.bits(from)(pair, j) * ((mask >> j & 1) != 0 ? -1 : 1));
        }
        if (fails(pair, from, cue)) safe = std::popcount(mask) - 1;
      }
      flips[from].push_back(safe);
    }
    if (flips.a.back() < 0 || flips.b.back() < 0) flips.a.back() = flips.b.back() = -1;
  }
  return flips;
}

PerSide<std::vector<int>> MatrixFlipsByEnumeration(const Memory& memory, const Pairs& pairs,
                                                   int tolerance) {
  return FlipsByEnumeration(pairs, [&](size_t pair, Side from, const std::vector<int>& cue) {
    const Matrix<double> weights = LayerOf(memory, from);
    const std::vector<double> thresholds = ThresholdsOn(memory, Opposite(from));
    for (size_t k = 0; k < thresholds.size(); ++k) {
      const auto [least, most] = FieldRange(weights, from, k, cue, -thresholds[k], tolerance);
      if (pairs.bits(Opposite(from))(pair, k) > 0 ? least <= 0 : most >= 0) return true;
    }
    return false;
  });
}

// Sums of outer products with some disorder: whole or real, tied or not, with or without
// thresholds.
Model SmallMatrixModel(uint64_t seed) {
  const Pairs pairs = RandomPairs(1 + seed % 2, 7, 6, seed);
  std::mt19937_64 random(seed);
  const auto draw = [&] {
    Matrix<double> weights = test::NormalMatrix<double>(7, 6, random, 0.7);
    for (size_t n = 0; n < weights.size(); ++n) {
      for (size_t i = 0; i < pairs.size(); ++i) {
        weights.data()[n] += 2 * pairs.bits(Side::kA)(i, n / 6) * pairs.bits(Side::kB)(i, n % 6);
      }
      if (seed % 3 != 0) weights.data()[n] = std::round(weights.data()[n]);
    }
    return weights;
  };
  MatrixMemory::Parts parts{.weights = draw()};
  if (seed % 5 == 0) parts.backward = draw();
  if (seed % 7 < 2)
    parts.thresholds = {{1, 0, -2, 0.5, 0, 3, -1},
                        {0, 2, -1, 0, 1.5, -30.0 * pairs.bits(Side::kB)(0, 5)}};
  return {pairs, std::make_shared<MatrixMemory>(std::move(parts))};
}

void ExpectWitnessHolds(const Model& model, double tolerance, const ToleranceWitness& found,
                        int flips) {
  const Witness& witness = found.witness;
  EXPECT_EQ(std::ssize(witness.flipped), flips + 1);
  const auto nominal = model.memory().Tensors(), off = found.chip->Tensors();
  for (size_t t = 0; t < nominal.size(); ++t) {
    const Matrix<double> x = nominal[t].Copy(), y = off[t].Copy();
    const double share = nominal[t].role == MemoryTensor::Role::kWeights ? tolerance + 1e-7 : 0;
    for (size_t n = 0; n < x.size(); ++n) {
      ASSERT_LE(std::abs(x.data()[n] - y.data()[n]), share * std::abs(x.data()[n]));
    }
  }
  const Matrix<double> field =
      found.chip->Field(witness.from, {witness.cue.data(), 1, witness.cue.size()});
  const size_t bit = witness.wrong_bits.at(0);
  EXPECT_LE(field(0, bit) * model.pairs().bits(Opposite(witness.from))(witness.pair, bit), 0);
}

TEST(Tolerance, OfAMatrixEqualsEnumerationOfCuesAndCornerWeights) {
  std::set<int> seen;
  for (uint64_t seed = 0; seed < 60; ++seed) {
    const Model model = SmallMatrixModel(seed);
    // 0.1 and 0.3 are no doubles, and make true ties with whole weights.
    for (const int fortieths : {0, 4, 10, 12, 20, 40}) {
      SCOPED_TRACE(testing::Message() << "seed " << seed << ", tolerance " << fortieths << "/40");
      const double tolerance = fortieths / 40.0;
      const Certificate certificate = CertifyWithin(model, tolerance);
      const auto expected = MatrixFlipsByEnumeration(model.memory(), model.pairs(), fortieths);
      ASSERT_EQ(certificate.from.a.flips, expected.a);
      ASSERT_EQ(certificate.from.b.flips, expected.b);
      EXPECT_TRUE(certificate.exact);
      for (size_t pair = 0; pair < model.pairs().size(); ++pair) {
        int witnesses = 0;
        for (const Side from : kSides) {
          const auto witness = FindWitnessWithin(model, tolerance, pair, from);
          if (witness) ExpectWitnessHolds(model, tolerance, *witness, expected[from][pair]);
          witnesses += witness.has_value();
        }
        EXPECT_GE(witnesses, expected.a[pair] < 0 ? 1 : 2);
        seen.insert(expected.a[pair]);
      }
    }
  }
  EXPECT_GE(seen.size(), 4U);
}

// Units take their states independently, since each has weights of its own.
PerSide<std::vector<int>> NetworkFlipsByEnumeration(const Memory& memory, const Pairs& pairs,
                                                    int tolerance) {
  return FlipsByEnumeration(pairs, [&](size_t pair, Side from, const std::vector<int>& cue) {
    const size_t first = from == Side::kA ? 0 : 1;
    const Matrix<double> in = LayerOf(memory, from, first), out = LayerOf(memory, from, 1 - first);
    const Matrix<double> bias = TensorsUsed(memory, MemoryTensor::Role::kBias, from)[0].Copy();
    unsigned may_be_on = 0, must_be_on = 0;
    for (size_t unit = 0; unit < bias.size(); ++unit) {
      const auto [least, most] = FieldRange(in, from, unit, cue, bias(0, unit), tolerance);
      may_be_on |= (most > 0 ? 1U : 0U) << unit;
      must_be_on |= (least > 0 ? 1U : 0U) << unit;
    }
    for (unsigned on = 0; on < 1U << bias.size(); ++on) {
      if ((on & ~may_be_on) != 0 || (must_be_on & ~on) != 0) continue;
      std::vector<int> hidden;
      for (size_t unit = 0; unit < bias.size(); ++unit) hidden.push_back(on >> unit & 1);
      for (size_t k = 0; k < pairs.width(Opposite(from)); ++k) {
        const auto [least, most] = FieldRange(out, from, k, hidden, 0, tolerance);
        if (pairs.bits(Opposite(from))(pair, k) > 0 ? least <= 0 : most >= 0) return true;
      }
    }
    return false;
  });
}

TEST(Tolerance, OfDetectorsNeverPassesEnumerationAndEqualsItWhereExact) {
  int exact = 0, proved = 0;
  for (uint64_t seed = 0; seed < 24; ++seed) {
    const Pairs pairs = RandomPairs(2 + seed % 2, 8, 7, seed);
    Model model = Train(pairs, {.method = "detector"});
    if (seed % 3 == 0) model = {pairs, DrawChip(model, {.variation = 0.15, .seed = seed}, 0)};
    for (const int fortieths : {0, 2, 5, 12, 40}) {
      SCOPED_TRACE(testing::Message() << "seed " << seed << ", tolerance " << fortieths << "/40");
      const Certificate certificate = CertifyWithin(model, fortieths / 40.0);
      const auto expected = NetworkFlipsByEnumeration(model.memory(), pairs, fortieths);
      for (const Side from : kSides) {
        for (size_t pair = 0; pair < pairs.size(); ++pair) {
          const int flips = certificate.from[from].flips[pair];
          ASSERT_LE(flips, expected[from][pair]);
          ASSERT_TRUE(!certificate.exact || flips == expected[from][pair]);
          proved += flips > 0;
          if (const auto witness = FindWitnessWithin(model, fortieths / 40.0, pair, from)) {
            ExpectWitnessHolds(model, fortieths / 40.0, *witness, flips);
          }
        }
      }
      exact += certificate.exact;
    }
  }
  EXPECT_GT(exact, 60);
  EXPECT_GT(proved, 50);
}

TEST(Chips, AreEachCertifiedAsEnumerationWouldOnAnyNumberOfThreads) {
  const Pairs pairs = RandomPairs(2, 8, 7, 3);
  for (const char* method : {"max-margin", "detector"}) {
    const Model model = Train(pairs, {.method = method});
    for (const int fortieths : {0, 2}) {
      const ChipOptions options{.variation = 0.12, .chips = 30, .tolerance = fortieths / 40.0};
      const ChipYield result = CertifyChips(model, options);
      EXPECT_TRUE(result.exact);
      for (size_t chip = 0; chip < options.chips; ++chip) {
        const auto flips =
            (model.memory().traits().linear ? MatrixFlipsByEnumeration : NetworkFlipsByEnumeration)(
                *DrawChip(model, options, chip), pairs, fortieths);
        EXPECT_EQ(result.chip_flips[chip],
                  std::min(std::ranges::min(flips.a), std::ranges::min(flips.b)));
      }
      SetThreads(1);
      EXPECT_EQ(CertifyChips(model, options).chip_flips, result.chip_flips);
      SetThreads(0);
    }
  }
}

TEST(Chips, TheLowerBoundMakesSoManyGoodChipsAOneInTwentyEvent) {
  const Model model = Train(RandomPairs(3, 40, 36, 1), {.method = "max-margin"});
  const ChipYield result = CertifyChips(model, {.variation = 0.25, .chips = 50});
  ASSERT_EQ(result.rows.back().flips, std::ranges::max(result.chip_flips));
  ASSERT_LT(result.rows.back().chips, 50U);
  for (const ChipYield::Row& row : result.rows) {
    EXPECT_EQ(row.chips, static_cast<size_t>(std::ranges::count_if(
                             result.chip_flips, [&](int flips) { return flips >= row.flips; })));
    EXPECT_EQ(row.yield, row.chips / 50.0);
    double tail = 0;
    for (size_t k = row.chips; k <= 50; ++k) {
      tail += std::tgamma(51) / std::tgamma(k + 1) / std::tgamma(51 - k) *
              std::pow(row.lower_bound, k) * std::pow(1 - row.lower_bound, 50 - k);
    }
    EXPECT_NEAR(tail, 0.05, 1e-9);
  }
}

TEST(Chips, HealthyCellsVaryByAShareOfFullScaleAndStuckOnesStay) {
  const Model model = Train(RandomPairs(4, 90, 70, 1), {.method = "max-margin"});
  Matrix<double> map(90, 70, NAN);
  map(3, 5) = -1;
  map(80, 2) = 0.5;
  const Matrix<double> nominal = LayerOf(model.memory());
  const Matrix<double> chip =
      LayerOf(*DrawChip(model, {.variation = 0.05, .faults = {model, map.Transposed()}}, 7));
  EXPECT_EQ(chip(3, 5), -127);
  EXPECT_EQ(chip(80, 2), 63.5);
  double squares = 0;
  for (size_t n = 0; n < map.size(); ++n) {
    if (std::isnan(map.data()[n])) squares += std::pow(chip.data()[n] - nominal.data()[n], 2);
  }
  // Over 6298 cells the estimate's own spread is 0.9%.
  EXPECT_NEAR(std::sqrt(squares / 6298) / (0.05 * 127), 1, 0.04);
}

TEST(Faults, ChangeNothingInAModelThatWasTrainedAroundThem) {
  Matrix<double> map(20, 16, NAN);
  map(1, 2) = 0.333;
  map(7, 0) = -0.5;
  const Model model =
      Train(RandomPairs(3, 20, 16, 1),
            {.method = "max-margin", .settings = {{"weight-bits", "3"}, {"faults", map}}});
  EXPECT_EQ(LayerOf(Faults(model, map).AppliedTo(model).memory()), LayerOf(model.memory()));
}

TEST(Faults, OfADetectorHaveARowForEachPair) {
  const Model model = Train(RandomPairs(3, 9, 7, 1), {.method = "detector"});
  Matrix<double> map(3, 16, NAN), in = LayerOf(model.memory());
  Matrix<double> out = LayerOf(model.memory(), Side::kA, 1);
  in(8, 1) = map(1, 8) = 0.25;
  out(2, 0) = map(2, 9) = 0;
  const Model chip = Faults(model, map).AppliedTo(model);
  EXPECT_EQ(LayerOf(chip.memory()), in);
  EXPECT_EQ(LayerOf(chip.memory(), Side::kA, 1), out);
  EXPECT_FALSE(chip.Stored(2));
}

TEST(Chips, RefuseWhatTheyCannotAnswer) {
  const Pairs pairs = RandomPairs(2, 9, 7, 1);
  const Model matrix = Train(pairs, {.method = "hebbian"});
  const Model lookup = Train(pairs, {.method = "exponential"});
  const Model smooth(pairs, std::make_shared<DeepMemory>(
                                std::vector{Matrix<float>(9, 3, 1), Matrix<float>(3, 7, 1)}));
  EXPECT_TRUE(Rejects([&] { CertifyWithin(matrix, NAN); }, "from 0 to 1"));
  EXPECT_TRUE(Rejects([&] { CertifyWithin(lookup, 0.1); }, "max-margin"));
  EXPECT_TRUE(Rejects([&] { CertifyWithin(smooth, 0.1); }, "step units"));
  EXPECT_TRUE(Rejects([&] { CertifyChips(lookup, {}); }, "has none"));
  EXPECT_TRUE(Rejects([&] { CertifyChips(matrix, {.variation = 5}); }, "share of full scale"));
  EXPECT_TRUE(Rejects([&] { CertifyChips(matrix, {.chips = 0}); }, "chips is 0"));
  EXPECT_TRUE(Rejects([&] { Faults(matrix, Matrix<double>(9, 8, NAN)); }, "9 x 7"));
  const Model untied = Train(pairs, {.method = "pseudo-inverse"});
  EXPECT_TRUE(Rejects([&] { Faults(untied, Matrix<double>(9, 7, NAN)); }, "each direction"));
}

}  // namespace
}  // namespace robam
