#include <coin/Clp_C_Interface.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "robam/matrix_memory.h"
#include "robam/train.h"
#include "support/enumeration.h"
#include "support/facts.h"
#include "support/pairs.h"

namespace robam {
namespace {

using test::FactOf, test::RandomPairs, test::Rejects;

Model MaxMargin(const Pairs& pairs, Settings settings = {}, const Progress& progress = {}) {
  return Train(pairs, {.method = "max-margin", .settings = std::move(settings)}, progress);
}

const MatrixMemory::Parts& PartsOf(const Model& model) {
  return dynamic_cast<const MatrixMemory&>(model.memory()).parts();
}

// By scalar loops over the definition.
double LeastMarginOf(const Pairs& pairs, const MatrixMemory::Parts& parts) {
  double least = INFINITY;
  for (size_t i = 0; i < pairs.size(); ++i) {
    for (const Side to : kSides) {
      for (size_t out = 0; out < pairs.width(to); ++out) {
        double field = parts.thresholds[to].empty() ? 0 : -parts.thresholds[to][out];
        for (size_t in = 0; in < pairs.width(Opposite(to)); ++in) {
          field += pairs.bits(Opposite(to))(i, in) *
                   (to == Side::kB ? parts.weights(in, out) : parts.weights(out, in));
        }
        least = std::min(least, field * pairs.bits(to)(i, out));
      }
    }
  }
  return least;
}

// The optimum of the linear programme, written out in full for the simplex method. The columns are
// the weights, the thresholds of A and of B, and the margin.
double SimplexOptimum(const Pairs& pairs, bool thresholds, const Matrix<double>& faults) {
  const int rows = pairs.width(Side::kA), cols = pairs.width(Side::kB), cells = rows * cols;
  const int margin = cells + rows + cols;
  std::vector<double> lower(margin + 1, thresholds ? -1e3 : 0), upper(margin + 1, -lower[0]);
  for (int n = 0; n < cells; ++n) {
    const bool stuck = !faults.empty() && !std::isnan(faults.data()[n]);
    lower[n] = stuck ? faults.data()[n] : -1;
    upper[n] = stuck ? faults.data()[n] : 1;
  }
  lower[margin] = -1e3;
  upper[margin] = 1e3;
  std::vector<double> cost(margin + 1);
  cost[margin] = -1;
  const std::vector<CoinBigIndex> no_entries(margin + 2);
  Clp_Simplex* simplex = Clp_newModel();
  Clp_setLogLevel(simplex, 0);
  Clp_loadProblem(simplex, margin + 1, 0, no_entries.data(), nullptr, nullptr, lower.data(),
                  upper.data(), cost.data(), nullptr, nullptr);
  for (size_t i = 0; i < pairs.size(); ++i) {
    for (int bit = 0; bit < rows + cols; ++bit) {
      const Side to = bit < rows ? Side::kA : Side::kB;
      const int out = bit < rows ? bit : bit - rows;
      const double target = pairs.bits(to)(i, out), zero = 0, unbounded = 1e30;
      std::vector<int> columns = {margin, cells + bit};
      std::vector<double> entries = {-1, -target};
      for (int in = 0; in < (to == Side::kA ? cols : rows); ++in) {
        columns.push_back(to == Side::kA ? out * cols + in : in * cols + out);
        entries.push_back(target * pairs.bits(Opposite(to))(i, in));
      }
      const CoinBigIndex starts[] = {0, static_cast<CoinBigIndex>(columns.size())};
      Clp_addRows(simplex, 1, &zero, &unbounded, starts, columns.data(), entries.data());
    }
  }
  Clp_initialSolve(simplex);
  EXPECT_TRUE(Clp_isProvenOptimal(simplex));
  const double optimum = -Clp_objectiveValue(simplex);
  Clp_deleteModel(simplex);
  return optimum;
}

Matrix<double> FaultMapFor(const Pairs& pairs, double share, const std::vector<double>& values) {
  std::mt19937_64 random(5);
  Matrix<double> faults(pairs.width(Side::kA), pairs.width(Side::kB), NAN);
  for (double& cell : faults.values()) {
    if (std::bernoulli_distribution(share)(random)) cell = values[random() % values.size()];
  }
  return faults;
}

TEST(MaxMargin, MarginAndBoundCloselyBracketTheSimplexOptimum) {
  int storable = 0;
  for (uint64_t seed = 0; seed < 48; ++seed) {
    SCOPED_TRACE(seed);
    const bool thresholds = seed & 1, faulty = seed & 2;
    // The last cases have more pairs than bits, and most of those cannot be stored.
    const Pairs pairs = RandomPairs(2 + seed / 4, 17, 11, seed, seed & 4 ? 0.25 : 0.5);
    Settings settings = {{"fit-thresholds", thresholds ? "true" : "false"}};
    const Matrix<double> faults = faulty ? FaultMapFor(pairs, 0.05, {-1, 0, 1}) : Matrix<double>();
    if (faulty) settings["faults"] = faults;
    const Model model = MaxMargin(pairs, settings);

    const double optimum = SimplexOptimum(pairs, thresholds, faults);
    const double margin = LeastMarginOf(pairs, PartsOf(model)) / 127;
    EXPECT_DOUBLE_EQ(FactOf(model, "margin"), margin);
    EXPECT_GE(FactOf(model, "margin_bound"), optimum - 1e-7);  // The simplex's own tolerance.
    if (optimum < 0.05) continue;
    ++storable;
    EXPECT_LE(FactOf(model, "margin_bound"), 1.02 * optimum);
    EXPECT_GE(margin, 0.98 * optimum - 4.0 / 127);  // Rounding costs a few levels.
  }
  EXPECT_GE(storable, 24);
}

TEST(MaxMargin, BitsThatRepeatOrOpposeOthersLeaveTheOptimumBracketed) {
  int storable = 0;
  for (uint64_t seed = 0; seed < 8; ++seed) {
    const Pairs distinct = RandomPairs(4, 7, 7, seed);
    PerSide<Matrix<int8_t>> bits;
    for (const Side side : kSides) {
      bits[side] = Matrix<int8_t>(4, 20);
      for (size_t i = 0; i < 4; ++i) {
        for (size_t k = 0; k < 20; ++k) {
          bits[side](i, k) = k < 7    ? distinct.bits(side)(i, k)
                             : k < 16 ? -bits[side](i, k % 3)
                                      : -1;
        }
      }
    }
    const Pairs pairs({.bits = bits.a}, {.bits = bits.b});
    const bool thresholds = seed & 1;
    const Model model = MaxMargin(pairs, {{"fit-thresholds", thresholds ? "true" : "false"}});
    const double optimum = SimplexOptimum(pairs, thresholds, {});
    EXPECT_GE(FactOf(model, "margin_bound"), optimum - 1e-7) << seed;
    if (optimum < 0.05) continue;
    ++storable;
    EXPECT_GE(LeastMarginOf(pairs, PartsOf(model)) / 127, 0.98 * optimum - 4.0 / 127) << seed;
  }
  EXPECT_GE(storable, 5);
}

TEST(MaxMargin, ALargeSearchEndsOnlyWithAllTheFlipsThatItsBoundAllows) {
  const Model model = MaxMargin(RandomPairs(100, 330, 310, 1));
  ASSERT_EQ(model.provenance().summary.stop_reason, "the bound leaves no room for another flip");
  EXPECT_GE(model.certificate().LeastFlips(), std::ceil(FactOf(model, "margin_bound") / 2) - 1);
  EXPECT_GE(FactOf(model, "margin"), 0.975 * FactOf(model, "margin_bound"));
}

TEST(MaxMargin, BoundIsSoundHoweverEarlyTheSearchEnds) {
  const Pairs pairs = RandomPairs(5, 14, 10, 3, 0.3);
  for (const bool thresholds : {false, true}) {
    const double optimum = SimplexOptimum(pairs, thresholds, {});
    for (const int iterations : {1, 2, 3, 7, 15, 40}) {
      const Model model = MaxMargin(pairs, {{"iterations", std::to_string(iterations)},
                                            {"fit-thresholds", thresholds ? "true" : "false"}});
      EXPECT_GE(FactOf(model, "margin_bound"), optimum - 1e-7);
      EXPECT_EQ(FactOf<int64_t>(model, "iterations"), iterations);
    }
  }
}

TEST(MaxMargin, ReachesTheCeilingOnShenAndCruzsExample) {
  const Pairs pairs = test::ShenCruzPairs();
  for (const char* bits : {"2", "4", "8"}) {
    EXPECT_EQ(MaxMargin(pairs, {{"weight-bits", bits}}).certificate().LeastFlips() + 1, 4) << bits;
  }
}

TEST(MaxMargin, OneBitGivesSignsThatKeepMostOfTheFlips) {
  const Pairs pairs = RandomPairs(32, 256, 256, 1);
  const Model model = MaxMargin(pairs, {{"weight-bits", "1"}});
  for (const double weight : PartsOf(model).weights.values()) ASSERT_EQ(std::abs(weight), 1);
  // Two bits prove 11, and the signs of those weights about 3.
  EXPECT_GE(model.certificate().LeastFlips(), 9);
  EXPECT_EQ(LeastMarginOf(pairs, PartsOf(model)), FactOf(model, "margin"));
}

TEST(MaxMargin, EveryWidthGivesWholeWeightsWithinThreeLevelsOfTheBound) {
  const Pairs pairs = RandomPairs(20, 120, 90, 1, 0.2);
  const Model finest = MaxMargin(pairs);
  for (int bits = 2; bits <= 8; ++bits) {
    SCOPED_TRACE(bits);
    const double full_scale = (1 << (bits - 1)) - 1;
    const Model model = MaxMargin(pairs, {{"weight-bits", std::to_string(bits)}});
    for (const double weight : PartsOf(model).weights.values()) {
      ASSERT_TRUE(weight == std::round(weight) && std::abs(weight) <= full_scale) << weight;
    }
    const double margin = LeastMarginOf(pairs, PartsOf(model));
    EXPECT_GE(model.certificate().LeastFlips(), std::ceil(margin / full_scale / 2) - 1);
    EXPECT_EQ(model.certificate().StoredCount(), pairs.size());

    MatrixMemory::Parts plain = PartsOf(finest);
    for (double& weight : plain.weights.values()) weight = std::round(weight * full_scale / 127);
    EXPECT_GE(margin, LeastMarginOf(pairs, plain));
    // The solver may stop 0.1% short of its bound.
    EXPECT_GE(margin, 0.999 * FactOf(model, "margin_bound") * full_scale - 3);
  }
}

TEST(MaxMargin, FittedThresholdsAreWholeAndCopeWithBitsThatNeverChange) {
  for (const size_t count : {1, 2, 6}) {
    const Pairs pairs = RandomPairs(count, 30, 24, 2, 0.15);
    const Model model = MaxMargin(pairs, {{"fit-thresholds", "true"}, {"weight-bits", "3"}});
    EXPECT_EQ(model.certificate().StoredCount(), count);
    EXPECT_EQ(PartsOf(model).thresholds.a.size(), count == 1 ? 0 : 30);
    for (const double value : PartsOf(model).thresholds.a) EXPECT_EQ(value, std::round(value));
  }
}

TEST(MaxMargin, StuckCellsKeepTheirValuesWhicheverWayTheMapLies) {
  const Pairs pairs = RandomPairs(8, 50, 40, 4);
  const Matrix<double> faults = FaultMapFor(pairs, 0.1, {1, -1, 0, 0.333});
  const Model model = MaxMargin(pairs, {{"faults", faults}, {"weight-bits", "3"}});
  EXPECT_EQ(model.certificate().StoredCount(), pairs.size());
  for (size_t n = 0; n < faults.size(); ++n) {
    if (std::isnan(faults.data()[n])) continue;
    ASSERT_EQ(PartsOf(model).weights.data()[n], std::round(3 * faults.data()[n]));
  }
  EXPECT_EQ(
      PartsOf(MaxMargin(pairs, {{"faults", faults.Transposed()}, {"weight-bits", "3"}})).weights,
      PartsOf(model).weights);
}

TEST(MaxMargin, ACellStuckBetweenLevelsIsCertifiedAsItIs) {
  const Pairs pairs = RandomPairs(3, 20, 16, 4);
  Matrix<double> faults(20, 16, NAN);
  faults(2, 3) = 0.4;
  const Model model = MaxMargin(pairs, {{"faults", faults}, {"weight-bits", "2"}});
  EXPECT_EQ(PartsOf(model).weights(2, 3), 0.4);
  EXPECT_EQ(model.provenance().summary.notes.size(), 1);
}

TEST(MaxMargin, RefusesFaultMapsThatCouldBeMisread) {
  const Pairs pairs = RandomPairs(3, 6, 5, 4);
  const auto refuses = [&](const Matrix<double>& faults, const std::string& expected) {
    return Rejects([&] { MaxMargin(pairs, {{"faults", faults}}); }, expected);
  };
  Matrix<double> mask(6, 5, 0), levels(6, 5, NAN);
  mask(1, 1) = 1;
  levels(1, 2) = 127;
  EXPECT_TRUE(refuses(mask, "no cell healthy"));
  EXPECT_TRUE(refuses(levels, "127 in row 2, column 3"));
  EXPECT_TRUE(refuses(Matrix<double>(4, 3, 1), "list of positions"));
  EXPECT_TRUE(refuses(Matrix<double>(6, 6, NAN), "the weights are 6 x 5"));
}

TEST(MaxMargin, SaysWhenNoMatrixCanStoreThePairsAndStoresTheRest) {
  // The first four A patterns sum to zero, so no bit can be +1 in all of their partners.
  const Pairs pairs = test::TypedPairs({"11110000", "00001111", "11001100", "00110011", "10101010"},
                                       {"1110000", "1001100", "1000011", "1101010", "0111111"});
  const Model model = MaxMargin(pairs);
  EXPECT_LT(FactOf(model, "margin_bound"), 1.0 / 127);
  EXPECT_TRUE(model.provenance().summary.notes.at(0).starts_with("No matrix of 8-bit weights"));
  // Each of the two opposite couples can keep only one.
  EXPECT_EQ(model.certificate().StoredCount(), 3);
}

TEST(MaxMargin, AnInterruptionOrTimeLimitKeepsTheBestSoFar) {
  const Pairs pairs = RandomPairs(10, 80, 60, 6);
  int calls = 0;
  const Model stopped = MaxMargin(pairs, {}, {.stop_requested = [&] { return ++calls >= 15; }});
  EXPECT_TRUE(stopped.provenance().summary.interrupted());
  EXPECT_EQ(FactOf<int64_t>(stopped, "iterations"), 15);
  EXPECT_EQ(stopped.certificate().StoredCount(), pairs.size());

  const Model hurried = MaxMargin(pairs, {{"time-limit", "0"}});
  EXPECT_FALSE(hurried.provenance().summary.interrupted());
  EXPECT_EQ(hurried.provenance().summary.stop_reason, "reached the time limit");
  EXPECT_EQ(FactOf<int64_t>(hurried, "iterations"), 1);
}

TEST(MaxMargin, ProgressExpectsAboutTheStepsThatAreTaken) {
  std::vector<double> totals;
  const auto note = [&](std::string_view stage, double /*done*/, double total) {
    if (stage == "maximising the margin") totals.push_back(total);
  };
  MaxMargin(RandomPairs(10, 80, 60, 6), {}, {.on_step = note});
  const auto steps = static_cast<double>(totals.size());
  EXPECT_GT(totals[totals.size() / 2], 0.6 * steps);
  EXPECT_LT(totals[totals.size() / 2], 2 * steps);
  EXPECT_GE(totals.back(), steps);
  EXPECT_LT(totals.back(), 1.5 * steps);
}

TEST(MaxMargin, AWarmStartKeepsItsMarginAndStillReachesTheOptimum) {
  const Pairs pairs = RandomPairs(10, 60, 50, 8, 0.3);
  const auto cold = std::make_shared<const Model>(MaxMargin(pairs));
  const double optimum = FactOf(*cold, "margin");
  EXPECT_LT(FactOf(MaxMargin(pairs, {{"iterations", "1"}}), "margin"), 0.5 * optimum);
  EXPECT_GT(FactOf(MaxMargin(pairs, {{"iterations", "1"}, {"start-from", cold}}), "margin"),
            0.99 * optimum);

  const auto unrelated =
      std::make_shared<const Model>(Train(RandomPairs(7, 60, 50, 9), {"hebbian"}));
  EXPECT_GT(FactOf(MaxMargin(pairs, {{"start-from", unrelated}}), "margin"), 0.99 * optimum);
  EXPECT_TRUE(Rejects(
      [&] {
        MaxMargin(RandomPairs(3, 50, 60, 1), {{"start-from", cold}});
      },
      "one 50 x 60 matrix"));
}

TEST(MaxMargin, ThreadsChangeNothing) {
  // Large enough for the products and the sweeps to be split.
  const Pairs pairs = RandomPairs(40, 520, 420, 7, 0.3);
  const Settings settings = {{"iterations", "20"}, {"weight-bits", "3"}};
  SetThreads(1);
  const Model one = MaxMargin(pairs, settings);
  SetThreads(3);
  const Model three = MaxMargin(pairs, settings);
  SetThreads(0);
  EXPECT_TRUE(PartsOf(one).weights == PartsOf(three).weights);
  EXPECT_TRUE(one.provenance() == three.provenance());
}

}  // namespace
}  // namespace robam
