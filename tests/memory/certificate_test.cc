#include "robam/certificate.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "robam/exponential_memory.h"
#include "robam/train.h"
#include "robam/witness.h"
#include "support/enumeration.h"

namespace robam::test {
namespace {

Model ExponentialModel(const Pairs& pairs, std::optional<double> beta = std::nullopt) {
  return {pairs, std::make_shared<ExponentialMemory>(pairs, beta), {}};
}

// Whole or real weights, tied or not, with no thresholds, whole ones or real ones.
Model VariedMatrixModel(uint64_t seed, size_t count, size_t a_width, size_t b_width) {
  std::mt19937_64 random(seed);
  const Pairs pairs = RandomPairs(count, a_width, b_width, seed);
  const auto matrix = [&] {
    Matrix<double> weights = SumOfOuterProducts(pairs, RandomWholeWeights(count, 2, random));
    for (double& weight : weights.values()) {
      if (seed % 2 == 1) weight += std::normal_distribution(0.0, 0.3)(random);
    }
    return weights;
  };
  MatrixMemory::Parts parts{.weights = matrix()};
  if (seed % 5 == 0) parts.backward = matrix();
  if (seed % 3 > 0) parts.thresholds = RandomThresholds(pairs, 3, seed % 3 == 1 ? 1 : 0.7, random);
  return MatrixModel(pairs, std::move(parts));
}

// Returns how many of the claims were above zero.
int ExpectFlipsOfEnumeration(const Model& model) {
  int telling = 0;
  for (size_t pair = 0; pair < model.pairs().size(); ++pair) {
    const PerSide<int> truth = {FlipsByEnumeration(model, pair, Side::kA),
                                FlipsByEnumeration(model, pair, Side::kB)};
    for (const Side side : kSides) {
      const int claim = model.certificate().from[side].flips[pair];
      EXPECT_EQ(claim, std::min(truth.a, truth.b) < 0 ? -1 : truth[side]) << "pair " << pair;
      telling += claim > 0 ? 1 : 0;
    }
  }
  return telling;
}

TEST(MatrixCertificate, EqualsTheFewestFlipsThatFail) {
  int telling = 0;
  for (uint64_t seed = 0; seed < 150; ++seed) {
    SCOPED_TRACE(seed);
    const Model model = VariedMatrixModel(seed, 1 + seed % 7 % 3, 9, 7);
    EXPECT_TRUE(model.certificate().exact);
    telling += ExpectFlipsOfEnumeration(model);
  }
  EXPECT_GT(telling, 150);
}

TEST(MatrixCertificate, RadiusIsThatOfDefinitionOne) {
  std::set<int> radii;
  for (uint64_t seed = 0; seed < 120; ++seed) {
    std::mt19937_64 random(seed);
    const Pairs pairs = RandomPairs(1 + seed % 3, 6, 5, seed);
    const Model model = WeightedModel(
        pairs, RandomWholeWeights(pairs.size(), 3, random),
        seed % 2 == 0 ? RandomThresholds(pairs, 4, 0.5, random) : PerSide<std::vector<double>>{});
    const std::vector<int64_t> violations = ViolationsByEnumeration(model);
    int radius = 0;
    while (violations.at(radius + 1) == 0) ++radius;
    EXPECT_EQ(model.certificate().LeastFlips() + 1, radius) << "seed " << seed;
    radii.insert(radius);
  }
  EXPECT_EQ(radii, (std::set{0, 1, 2, 3}));
}

int FlipsBySorting(const Model& model, size_t pair, Side from) {
  const auto& memory = dynamic_cast<const MatrixMemory&>(model.memory());
  const auto pattern = model.pairs().bits(from).Row(pair);
  const auto partner = model.pairs().bits(Opposite(from)).Row(pair);
  const auto& thresholds = memory.parts().thresholds[Opposite(from)];
  const Matrix<double>& weights = memory.weights(from);
  int least = static_cast<int>(pattern.size());
  std::vector<double> votes(pattern.size());
  for (size_t k = 0; k < partner.size(); ++k) {
    double margin = thresholds.empty() ? 0 : -partner[k] * thresholds[k];
    for (size_t j = 0; j < votes.size(); ++j) {
      margin += votes[j] =
          pattern[j] * partner[k] * (from == Side::kA ? weights(j, k) : weights(k, j));
    }
    std::sort(votes.rbegin(), votes.rend());
    int flips = -1;
    while (flips < least && margin > 0) margin -= 2 * votes[++flips];
    least = flips;
  }
  return least;
}

// Wide enough for several tasks and for the bounds that skip most output bits.
TEST(MatrixCertificate, EqualsSortingEveryBitsVotesOnWidePatterns) {
  for (uint64_t seed = 0; seed < 6; ++seed) {
    const Model model = VariedMatrixModel(seed, 4, 270, 150);
    ASSERT_GT(model.certificate().LeastFlips(), 0);
    for (const Side side : kSides) {
      for (size_t pair = 0; pair < 4; ++pair) {
        EXPECT_EQ(model.certificate().from[side].flips[pair], FlipsBySorting(model, pair, side))
            << "seed " << seed << ", pair " << pair;
      }
    }
  }
}

// Every bit of a pseudo-inverse has the same margin, so only the bounds on its votes tell them
// apart.
TEST(MatrixCertificate, EqualsSortingEveryBitsVotesWhenAllBitsAreAlike) {
  for (const size_t count : {3, 40}) {
    const Model model = Train(RandomPairs(count, 330, 170, count), {"pseudo-inverse"});
    for (const Side side : kSides) {
      for (size_t pair = 0; pair < count; pair += 2) {
        EXPECT_EQ(model.certificate().from[side].flips[pair], FlipsBySorting(model, pair, side));
      }
    }
  }
}

TEST(MatrixField, KeepsItsBitsOnceTheWeightsArePacked) {
  std::mt19937_64 random(1);
  const MatrixMemory memory({.weights = NormalMatrix<double>(270, 300, random)});
  for (const Side from : kSides) {
    const auto cues = NormalMatrix<float>(7, memory.width(from), random);
    const Matrix<double> first = memory.Field(from, cues);
    for (int pass = 0; pass < 20; ++pass) ASSERT_TRUE(memory.Field(from, cues) == first) << pass;
  }
}

TEST(MatrixCertificate, CoversPairsBeyondOneBatch) {
  const Matrix<int8_t> distinct = RandomPairs(3, 40, 40, 1).bits(Side::kA);
  Matrix<int8_t> repeated(300, 40);
  for (size_t i = 0; i < 300; ++i) std::ranges::copy(distinct.Row(i % 3), repeated.Row(i).begin());
  const Model model =
      WeightedModel(Pairs({.bits = repeated}, {.bits = repeated}), std::vector<double>(300, 1));
  for (const size_t pair : {0, 255, 256, 299}) {
    EXPECT_EQ(model.certificate().from.b.flips[pair], FlipsBySorting(model, pair, Side::kB));
  }
}

TEST(MatrixCertificate, AMarginWithinRoundingOfZeroIsGivenUpAndNotCalledExact) {
  // After one flip the margin is 2^-46: enough for that cue, but not for every real-valued one.
  const Pairs pairs = TypedPairs({"111"}, {"1"});
  const Model thin = MatrixModel(pairs, {.weights = Matrix<double>(3, 1, {1, 0.5, 0.5 + 0x1p-46}),
                                         .backward = Matrix<double>(3, 1, 1.0)});
  EXPECT_EQ(FlipsByEnumeration(thin, 0, Side::kA), 1);
  EXPECT_EQ(thin.certificate().from.a.flips[0], 0);
  EXPECT_FALSE(thin.certificate().exact);
  EXPECT_FALSE(FindWitness(thin, 0, Side::kA));

  const Model tie = MatrixModel(pairs, {.weights = Matrix<double>(3, 1, {1, 0.5, 0.5})});
  EXPECT_EQ(tie.certificate().from.a.flips[0], 0);
  EXPECT_TRUE(tie.certificate().exact);
}

TEST(MatrixCertificate, ATieOfRealWeightsIsATieWhateverItsRounding) {
  // 0.1 + 0.2 - 0.3 comes to 6e-17.
  const Model model = MatrixModel(
      TypedPairs({"111"}, {"1"}),
      {.weights = Matrix<double>(3, 1, {0.1, 0.2, -0.3}), .backward = Matrix<double>(3, 1, 1.0)});
  EXPECT_FALSE(model.certificate().Stored(0));
  // A faint cue is not mistaken for one.
  const Matrix<float> faint(1, 3, {1e-30F, 0, 0});
  EXPECT_GT(model.memory().Field(Side::kA, faint)(0, 0), 0);
}

TEST(ExponentialCertificate, IsExactForOnePairAtAnyBeta) {
  const Model model = Train(TypedPairs({"1100"}, {"101"}), {"exponential", {{"beta", "0.4"}}});
  EXPECT_EQ(model.certificate().LeastFlips(), 3);
  EXPECT_TRUE(model.certificate().exact);
}

TEST(MatrixCertificate, ThresholdsAloneCanHoldAPairAgainstEveryFlip) {
  const Model model =
      MatrixModel(TypedPairs({"10"}, {"011"}),
                  {.weights = Matrix<double>(2, 3), .thresholds = {{-1, 1}, {1, -1, -1}}});
  EXPECT_EQ(ExpectFlipsOfEnumeration(model), 2);
  EXPECT_EQ(model.certificate().from.b.flips[0], 3);
  EXPECT_TRUE(std::isfinite(model.certificate().from.a.eps[0]));
  EXPECT_FALSE(FindWitness(model, 0, Side::kB));
}

TEST(MatrixCertificate, EpsIsWhereTheWorstCornerFails) {
  int tried = 0;
  for (uint64_t seed = 0; seed < 30; ++seed) {
    const Model model = VariedMatrixModel(seed, 2, 8, 6);
    if (!model.certificate().Stored(0)) continue;
    const auto every_corner_holds = [&](double eps) {
      Matrix<float> cues(256, 8);
      for (size_t at = 0; at < cues.size(); ++at) {
        cues.data()[at] =
            model.pairs().bits(Side::kA)(0, at % 8) + ((at / 8 >> at % 8 & 1) != 0 ? eps : -eps);
      }
      const Matrix<double> fields = model.memory().Field(Side::kA, cues);
      bool holds = true;
      for (size_t c = 0; c < 256; ++c) holds &= GivesPartner(model, 0, Side::kA, fields.Row(c));
      return holds;
    };
    // The allowance is for rounding the cue to single precision.
    EXPECT_TRUE(every_corner_holds(model.certificate().from.a.eps[0] - 1e-6)) << seed;
    EXPECT_FALSE(every_corner_holds(model.certificate().from.a.eps[0] + 1e-6)) << seed;
    ++tried;
  }
  EXPECT_GT(tried, 10);
}

TEST(LookupCertificate, EqualsTheFewestFlipsThatFailAndMeetsTheCeiling) {
  int telling = 0;
  for (uint64_t seed = 0; seed < 40; ++seed) {
    const Model model = ExponentialModel(RandomPairs(1 + seed % 4, 9, 7, seed));
    EXPECT_TRUE(model.certificate().exact);
    telling += ExpectFlipsOfEnumeration(model);
    for (const Side side : kSides) {
      const Ceiling ceiling = FindCeiling(model.pairs(), side);
      EXPECT_EQ(ceiling.lookup_flips, model.certificate().from[side].flips);
      EXPECT_EQ(ceiling.flips, std::ranges::min(ceiling.lookup_flips));
    }
  }
  EXPECT_GT(telling, 80);
}

TEST(LookupCertificate, ACopyOfAPairIsNoRival) {
  const Model model =
      ExponentialModel(TypedPairs({"1111100", "0000000", "1111100"}, {"111", "000", "111"}));
  EXPECT_EQ(model.certificate().from.a.flips, (std::vector{2, 2, 2}));
  EXPECT_EQ(FindCeiling(model.pairs(), Side::kA).closest, (std::vector<size_t>{0, 1}));
}

Pairs LabelledPairs(uint64_t seed) {
  std::mt19937_64 random(seed);
  return Pairs({.bits = RandomBits(5, 9, random)}, {.bits = Bits({"10", "10", "10", "01", "10"}),
                                                    .coding = {.medium = Coding::Medium::kLabels}});
}

TEST(LookupCertificate, WithSharedLabelsIsSoundAndExactOnlyWhenItIs) {
  for (uint64_t seed = 0; seed < 30; ++seed) {
    const Model model = ExponentialModel(LabelledPairs(seed));
    for (size_t pair = 0; pair < 5; ++pair) {
      const int claim = model.certificate().from.a.flips[pair];
      const int truth = FlipsByEnumeration(model, pair, Side::kA);
      EXPECT_LE(claim, truth);
      EXPECT_TRUE(claim == truth || !model.certificate().exact) << seed;
    }
  }
  // Every way from the first pattern to its rival passes through another of its own group.
  const Model shielded = ExponentialModel(Pairs({.bits = Bits({"000", "110", "101", "111", "011"})},
                                                LabelledPairs(0).patterns(Side::kB)));
  EXPECT_EQ(shielded.certificate().from.a.flips[0], 1);
  EXPECT_EQ(FlipsByEnumeration(shielded, 0, Side::kA), 2);
  EXPECT_FALSE(shielded.certificate().exact);
}

TEST(SoftmaxField, EqualsTheSumOverEveryPair) {
  const Pairs pairs = RandomPairs(300, 90, 70, 1);
  std::mt19937_64 random(2);
  // Noisy cues, whole ones, and one that is all unknown.
  auto cues = NormalMatrix<float>(9, 90, random);
  for (float& value : std::span(cues.data(), size_t{4} * 90)) value = value > 0 ? 1 : -1;
  std::ranges::fill(cues.Row(8), 0);
  for (const double beta : {0.01, 0.5, 4.0}) {
    const ExponentialMemory memory(pairs, beta);
    const Matrix<double> fields = memory.Field(Side::kA, cues);
    for (size_t cue = 0; cue < cues.rows(); ++cue) {
      double total = 0;
      std::vector<double> sums(70);
      for (size_t pair = 0; pair < pairs.size(); ++pair) {
        double overlap = 0;
        for (size_t j = 0; j < 90; ++j)
          overlap += 1.0 * cues(cue, j) * pairs.bits(Side::kA)(pair, j);
        total += std::exp(beta * overlap);
        for (size_t k = 0; k < 70; ++k)
          sums[k] += std::exp(beta * overlap) * pairs.bits(Side::kB)(pair, k);
      }
      for (size_t k = 0; k < 70; ++k) ASSERT_NEAR(fields(cue, k), sums[k] / total, 1e-12);
      EXPECT_TRUE(
          std::ranges::equal(memory.Field(Side::kA, cues.Rows(cue, 1)).Row(0), fields.Row(cue)));
    }
  }
}

TEST(SoftmaxField, ADistantPairDecidesABitOnWhichTheNearestTie) {
  const ExponentialMemory memory(TypedPairs({"111110", "111101", "000011"}, {"10", "00", "11"}),
                                 20.0);
  EXPECT_GT(memory.Field(Side::kA, Bits<float>({"111111"}))(0, 0), 0);
}

TEST(SoftmaxCertificate, IsALowerBoundThatReachesLookupAsBetaGrows) {
  int claimed = 0, possible = 0;
  for (uint64_t seed = 0; seed < 16; ++seed) {
    const Pairs pairs = seed % 4 == 0 ? LabelledPairs(seed) : RandomPairs(5, 9, 6, seed);
    for (const double beta : {1e-300, 0.05, 0.3, 1.0}) {
      const Model model = ExponentialModel(pairs, beta);
      EXPECT_FALSE(model.certificate().exact);
      for (size_t pair = 0; pair < pairs.size(); ++pair) {
        if (!model.certificate().Stored(pair)) continue;
        const int truth = FlipsByEnumeration(model, pair, Side::kA);
        EXPECT_LE(model.certificate().from.a.flips[pair], truth) << seed << ", beta " << beta;
        claimed += model.certificate().from.a.flips[pair];
        possible += truth;
      }
    }
    for (const double beta : {5.0, 1e308}) {
      EXPECT_EQ(ExponentialModel(pairs, beta).certificate().from.a.flips,
                FindCeiling(pairs, Side::kA).lookup_flips);
    }
  }
  EXPECT_GT(claimed, possible / 3);
}

TEST(ExponentialCertificate, EveryCueWithinEpsHoldsEvenWhenAimedAtARival) {
  const Pairs pairs = RandomPairs(6, 40, 12, 3);
  for (const auto beta : {std::optional<double>(), {0.1}, {2}}) {
    const Model model = ExponentialModel(pairs, beta);
    const double eps = model.certificate().from.a.eps[0];
    EXPECT_GT(eps, 0.3);
    EXPECT_LT(eps, 1);
    for (size_t rival = 1; rival < pairs.size(); ++rival) {
      Matrix<float> cue(1, 40);
      for (size_t j = 0; j < 40; ++j) {
        cue(0, j) = pairs.bits(Side::kA)(0, j) + (eps - 1e-6) * pairs.bits(Side::kA)(rival, j);
      }
      EXPECT_TRUE(GivesPartner(model, 0, Side::kA, model.memory().Field(Side::kA, cue).Row(0)));
    }
  }
}

TEST(Witness, HasOneFlipMoreThanTheCertificateAndFails) {
  for (uint64_t seed = 0; seed < 60; ++seed) {
    const Model model = seed % 4 == 0 ? ExponentialModel(RandomPairs(5, 40, 30, seed))
                                      : VariedMatrixModel(seed, 4, 40, 30);
    for (size_t pair = 0; pair < model.pairs().size(); ++pair) {
      int found = 0;
      for (const Side side : kSides) {
        const auto witness = FindWitness(model, pair, side);
        if (!witness) continue;
        ++found;
        std::vector<size_t> differing;
        for (size_t j = 0; j < witness->cue.size(); ++j) {
          if (witness->cue[j] != model.pairs().bits(side)(pair, j)) differing.push_back(j);
        }
        EXPECT_EQ(differing, witness->flipped);
        EXPECT_EQ(std::ssize(differing), model.certificate().from[side].flips[pair] + 1);
        const auto field =
            model.memory().Field(side, {witness->cue.data(), 1, witness->cue.size()});
        EXPECT_FALSE(GivesPartner(model, pair, side, field.Row(0)));
      }
      EXPECT_GE(found, model.certificate().Stored(pair) ? 2 : 1) << seed << ", pair " << pair;
    }
  }
}

TEST(Witness, NamesAPairThatDoesNotExist) {
  EXPECT_TRUE(Rejects([] { FindWitness(ExponentialModel(WangPairs()), 3, Side::kA); }, "0 to 2"));
}

}  // namespace
}  // namespace robam::test
