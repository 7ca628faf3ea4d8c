// The three methods that choose one weight for each pair.
#include <algorithm>
#include <limits>

#include "robam/objective.h"
#include "robam/train.h"
#include "support/enumeration.h"
#include "train/shen_cruz/refutation.h"

namespace robam::test {
namespace {

const std::vector<double>& WeightsOf(const Model& model) {
  return model.provenance().summary.pair_weights;
}

int RadiusOf(const Model& model) { return model.certificate().LeastFlips() + 1; }

Settings ThresholdSettings(const PerSide<std::vector<double>>& thresholds) {
  Settings settings;
  for (const Side side : kSides) {
    std::string text;
    for (const double value : thresholds[side]) text += "," + std::to_string(value);
    if (!text.empty()) settings[side == Side::kA ? "threshold-a" : "threshold-b"] = text.substr(1);
  }
  return settings;
}

// Calls `visit` with every list of `count` weights from 0 to `most`.
void ForAllWeights(size_t count, int most,
                   const std::function<void(const std::vector<double>&)>& visit) {
  std::vector<double> weights(count);
  for (size_t at = 0; at < count;) {
    visit(weights);
    for (at = 0; at < count && ++weights[at] > most; ++at) weights[at] = 0;
  }
}

TEST(WeightJudge, AgreesWithTheCertificateOfTheMatrix) {
  std::set<int> seen;
  for (uint64_t seed = 0; seed < 60; ++seed) {
    std::mt19937_64 random(seed);
    // The narrowest have more pairs than bits on side B.
    const Pairs pairs = RandomPairs(2 + seed % 7, 150, seed % 6 == 0 ? 6 : 120, seed);
    const tolerance::Weighting weighting{RandomWholeWeights(pairs.size(), 2, random)};
    const auto thresholds =
        seed % 2 == 0 ? RandomThresholds(pairs, 2, 7.5, random) : PerSide<std::vector<double>>{};
    const tolerance::WeightJudge judge(pairs, thresholds);
    const auto standing = judge.Judge(weighting);
    ASSERT_EQ(standing.flips + 1, RadiusOf(WeightedModel(pairs, weighting.weights, thresholds)));
    const auto cuts = judge.WorstCuts(weighting, standing.flips + 1, 0, 3);
    EXPECT_EQ(cuts.at(0).Margin(weighting), standing.margin) << seed;
    seen.insert(standing.flips);
  }
  EXPECT_GT(seen.size(), 10);
}

TEST(Refutation, AcceptsOnlyWhatHoldsExactly) {
  using tolerance::Cut;
  const auto refuted = [](const std::vector<Cut>& cuts, const std::vector<double>& multipliers) {
    return !tolerance::Refute(cuts, multipliers).empty();
  };
  // 3 w0 > 7 w1 and 7 w1 > 3 w0, in different units: only multipliers of exactly 3 to 1 cancel.
  EXPECT_TRUE(
      refuted({{.coefficients = {3, -7}}, {.coefficients = {-9, 21}}}, {1, 0.333333333333}));
  // A sliver of weights satisfies both of these, though the sum is within 1e-9 of cancelling.
  EXPECT_FALSE(refuted({{.coefficients = {2'000'000'001, -2'000'000'000}},
                        {.coefficients = {-2'000'000'000, 2'000'000'000}}},
                       {1, 1}));
  // The thresholds leave the least room that a double can.
  EXPECT_FALSE(
      refuted({{.coefficients = {1}, .offset = -1}, {.coefficients = {-1}, .offset = 1 + 0x1p-52}},
              {1, 1}));
  EXPECT_TRUE(refuted(
      {{.coefficients = {1}, .offset = -0.1}, {.coefficients = {-1}, .offset = 0.1}}, {1, 1}));
  EXPECT_FALSE(refuted({{.coefficients = {1, 1}}}, {-1}));
  EXPECT_FALSE(refuted({{.coefficients = {1, 1}}}, {0}));
}

TEST(MaxTolerance, ProvesThePapersRadius) {
  const Model model = Train(ShenCruzPairs(), FindMethod("max-tolerance"), {});
  EXPECT_EQ(RadiusOf(model), 2);
  EXPECT_TRUE(FactOf<bool>(model, "proved"));
  EXPECT_EQ(FactOf<int64_t>(model, "radius_bound"), 2);
}

TEST(MaxTolerance, NoSmallWholeWeightsBeatIt) {
  int improved = 0, impossible = 0;
  for (uint64_t seed = 0; seed < 48; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937_64 random(seed);
    const Pairs pairs = RandomPairs(3, 5 + seed % 4 * 6, 4 + seed % 4 * 5, seed, 0.25);
    const auto thresholds =
        seed % 3 == 0 ? RandomThresholds(pairs, 3, 1.5, random) : PerSide<std::vector<double>>{};
    const Model model = Train(pairs, FindMethod("max-tolerance"), ThresholdSettings(thresholds));
    EXPECT_TRUE(FactOf<bool>(model, "proved") || seed % 3 == 0);
    ForAllWeights(3, 5, [&](const std::vector<double>& weights) {
      const int radius = RadiusOf(WeightedModel(pairs, weights, thresholds));
      ASSERT_LE(radius, RadiusOf(model));
      if (radius == RadiusOf(model) && std::ranges::min(weights) > 0) {
        EXPECT_GE(std::ranges::max(weights), std::ranges::max(WeightsOf(model)));
      }
    });
    improved += RadiusOf(model) > RadiusOf(WeightedModel(pairs, {1, 1, 1}, thresholds)) ? 1 : 0;
    impossible += RadiusOf(model) == 0 ? 1 : 0;
  }
  EXPECT_GT(improved, 8);
  EXPECT_GT(impossible, 3);
}

TEST(MaxTolerance, ProvesItsResultOnSetsOfEveryShape) {
  for (uint64_t seed = 0; seed < 150; ++seed) {
    const Pairs pairs = RandomPairs(1 + seed % 13, 4 + seed % 11 * 12, 4 + seed % 7 * 20, seed);
    const Model model = Train(pairs, FindMethod("max-tolerance"), {});
    EXPECT_TRUE(FactOf<bool>(model, "proved")) << seed;
    for (const double weight : WeightsOf(model)) EXPECT_TRUE(weight >= 1 && weight == int(weight));
  }
}

TEST(MaxTolerance, ClaimsNoProofWhenStoppedEarly) {
  const Pairs pairs = RandomPairs(12, 128, 128, 1);
  const Progress stop{.stop_requested = [] { return true; }};
  const Model stopped = Train(pairs, FindMethod("max-tolerance"), {}, 0, stop);
  EXPECT_TRUE(stopped.provenance().summary.interrupted());
  for (const Model& model :
       {stopped, Train(pairs, FindMethod("max-tolerance"), {{"max-rounds", "1"}}),
        Train(pairs, FindMethod("max-tolerance"), {{"time-limit", "0"}})}) {
    EXPECT_FALSE(FactOf<bool>(model, "proved"));
    EXPECT_EQ(model.provenance().summary.notes.size(), 1);
  }
}

TEST(WeightedMethods, HoldTheThreePairsThatEqualWeightsDoNot) {
  EXPECT_EQ(WeightedModel(WangPairs(), {1, 1, 1}).certificate().StoredCount(), 2);
  for (const Method& method :
       {FindMethod("multiple-training"), FindMethod("genetic"), FindMethod("max-tolerance")}) {
    EXPECT_EQ(Train(WangPairs(), method, {}).certificate().StoredCount(), 3) << method.name;
  }
  EXPECT_EQ(std::ranges::max(WeightsOf(Train(WangPairs(), FindMethod("multiple-training"), {}))),
            2);
}

TEST(WeightedMethods, NameThePairsThatNoWeightsHoldTogether) {
  // Opposite patterns get opposite fields, so their partners would have to be opposite too.
  const Pairs pairs({.bits = Bits({"11110000", "11001100", "00001111"})},
                    {.bits = Bits({"10101010", "11110000", "01010110"})}, {"up", "other", "down"});
  for (const Method& method :
       {FindMethod("multiple-training"), FindMethod("genetic"), FindMethod("max-tolerance")}) {
    const Model model = Train(pairs, method, {});
    EXPECT_TRUE(FactOf<bool>(model, "proved")) << method.name;
    EXPECT_EQ(FactOf<std::vector<std::string>>(model, "conflicting_pairs"),
              (std::vector<std::string>{"up", "down"}));
  }
}

TEST(WeightedMethods, GiveTheSameResultOnAnyNumberOfThreads) {
  const Pairs pairs = RandomPairs(10, 140, 130, 2);
  for (const Method& method : {FindMethod("genetic"), FindMethod("max-tolerance")}) {
    const Settings settings =
        method.name == "genetic" ? Settings{{"generations", "2"}} : Settings{};
    SetThreads(1);
    const Model one = Train(pairs, method, settings, 5);
    SetThreads(3);
    const Model three = Train(pairs, method, settings, 5);
    SetThreads(0);
    EXPECT_EQ(one.provenance(), three.provenance());
    EXPECT_EQ(one.certificate(), three.certificate());
  }
}

TEST(WeightedMethods, StartFromTheWeightsOfAnotherModel) {
  const Pairs pairs = RandomPairs(12, 128, 128, 1);
  const auto best = std::make_shared<const Model>(Train(pairs, FindMethod("max-tolerance"), {}));
  ASSERT_GT(RadiusOf(*best), RadiusOf(WeightedModel(pairs, std::vector<double>(12, 1))));
  for (const Method& method : {FindMethod("genetic"), FindMethod("max-tolerance")}) {
    EXPECT_EQ(RadiusOf(Train(pairs, method, {{"start-from", best}, {"time-limit", "0"}})),
              RadiusOf(*best))
        << method.name;
    EXPECT_TRUE(Rejects([&] { Train(WangPairs(), method, {{"start-from", best}}); }, "9 bits"));
  }
}

TEST(Genetic, FindsThePapersWeightsForNineSeedsOfTen) {
  int found = 0;
  for (uint64_t seed = 0; seed < 10; ++seed) {
    const Model model = Train(ShenCruzPairs(), FindMethod("genetic"), {}, seed);
    found += WeightsOf(model) == std::vector<double>{14, 14, 15} ? 1 : 0;
    EXPECT_EQ(FactOf<std::string>(model, "objective"),
              CountObjective(model.memory(), model.pairs()).value);
    const std::vector<double>& history = model.provenance().summary.history.at("fitness");
    EXPECT_EQ(history.size(), 100);
    EXPECT_TRUE(std::ranges::is_sorted(history));
  }
  EXPECT_GE(found, 9);
}

TEST(Genetic, ThePapersWeightsAreTheOnlyMaximum) {
  const Pairs pairs = ShenCruzPairs();
  std::multimap<double, std::vector<double>> ranked;
  ForAllWeights(3, 15, [&](const std::vector<double>& weights) {
    const MatrixMemory memory({.weights = SumOfOuterProducts(pairs, weights)});
    // Near the maximum f is below 2^53, so a double ranks it exactly.
    ranked.emplace(-std::stod(CountObjective(memory, pairs).value), weights);
  });
  EXPECT_EQ(ranked.begin()->second, (std::vector<double>{14, 14, 15}));
  EXPECT_EQ(ranked.count(ranked.begin()->first), 1);
}

TEST(Genetic, SaysWhenItRanksByRadiusInstead) {
  const Pairs pairs = RandomPairs(8, 96, 96, 3);
  const Model model = Train(pairs, FindMethod("genetic"), {{"generations", "15"}});
  EXPECT_EQ(FactOf<std::string>(model, "ranked_by"), "radius, then margin");
  EXPECT_NE(model.provenance().summary.notes.at(0).find("count-budget"), std::string::npos);
  EXPECT_EQ(model.provenance().summary.history.at("well_radius").back(), RadiusOf(model));
  EXPECT_GT(RadiusOf(model), RadiusOf(WeightedModel(pairs, std::vector<double>(8, 1))));
  EXPECT_LE(RadiusOf(model), RadiusOf(Train(pairs, FindMethod("max-tolerance"), {})));
}

TEST(Genetic, KeepsItsBestWeightsWhenInterrupted) {
  int calls = 0;
  const Progress progress{.stop_requested = [&] { return ++calls > 150; }};
  const Model model = Train(ShenCruzPairs(), FindMethod("genetic"), {}, 0, progress);
  EXPECT_TRUE(model.provenance().summary.interrupted());
  EXPECT_LT(model.provenance().summary.history.at("fitness").size(), 100);
  EXPECT_EQ(RadiusOf(model), 2);
}

}  // namespace
}  // namespace robam::test
