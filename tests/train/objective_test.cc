#include "robam/objective.h"

#include "robam/exponential_memory.h"
#include "support/enumeration.h"

namespace robam::test {
namespace {

using Decimals = std::vector<std::string>;

Objective ObjectiveOf(const Model& model) { return CountObjective(model.memory(), model.pairs()); }

TEST(ShenCruzExample, ThePapersWeights) {
  const Model model = WeightedModel(ShenCruzPairs(), {14, 14, 15});
  EXPECT_EQ(model.certificate().from.a.flips, (std::vector{2, 3, 1}));
  EXPECT_EQ(model.certificate().from.b.flips, (std::vector{3, 2, 4}));
  const Objective objective = ObjectiveOf(model);
  EXPECT_EQ(objective.violations, (Decimals{"0", "0", "8", "2140", "66564"}));
  EXPECT_EQ(objective.value, "-70292166763551");
  EXPECT_EQ(objective.penalties, (Decimals{"1898493374385557223435", "516456304239814260",
                                           "8783121107460", "12712560", "1"}));
}

TEST(ShenCruzExample, OtherWeights) {
  const Model close = WeightedModel(ShenCruzPairs(), {13, 13, 14});
  EXPECT_EQ(close.certificate().LeastFlips() + 1, 2);
  EXPECT_EQ(ObjectiveOf(close).violations, (Decimals{"0", "0", "8", "2140", "67620"}));
  EXPECT_EQ(ObjectiveOf(close).value, "-70292166765663");

  const Model equal = WeightedModel(ShenCruzPairs(), {1, 1, 1});
  EXPECT_EQ(equal.certificate().from.a.flips, (std::vector{2, 4, 1}));
  EXPECT_EQ(equal.certificate().from.b.flips, (std::vector{3, 3, 3}));
  EXPECT_EQ(ObjectiveOf(equal).violations, (Decimals{"0", "0", "200", "5500", "108320"}));
  EXPECT_EQ(ObjectiveOf(equal).value, "-1756694133684535");

  const Model poor = WeightedModel(ShenCruzPairs(), {4, 3, 4});
  EXPECT_EQ(poor.certificate().from.a.flips, (std::vector{2, 1, 1}));
  EXPECT_EQ(poor.certificate().from.b.flips, (std::vector{4, 0, 4}));
  Decimals violations = ObjectiveOf(poor).violations;
  violations.pop_back();
  EXPECT_EQ(violations, (Decimals{"0", "96", "2800", "41712"}));

  for (const Side side : kSides) EXPECT_EQ(FindCeiling(ShenCruzPairs(), side).flips + 1, 4);
}

TEST(Objective, CountsWhatEnumeratingEveryStateCounts) {
  int with_violations = 0;
  for (uint64_t seed = 0; seed < 60; ++seed) {
    std::mt19937_64 random(seed);
    const Pairs pairs = RandomPairs(1 + seed % 3, 6, 5, seed);
    MatrixMemory::Parts parts{
        .weights = SumOfOuterProducts(pairs, RandomWholeWeights(pairs.size(), 3, random))};
    if (seed % 2 == 0) parts.thresholds = RandomThresholds(pairs, 2, 1.5, random);
    if (seed % 5 == 0) parts.weights(1, 2) += 1.25;
    const Model model = MatrixModel(pairs, std::move(parts));
    const std::vector<int64_t> expected = ViolationsByEnumeration(model);
    const Decimals counted = ObjectiveOf(model).violations;
    for (size_t l = 1; l <= counted.size(); ++l) {
      EXPECT_EQ(counted[l - 1], std::to_string(expected[l])) << "seed " << seed << ", at " << l;
    }
    with_violations += counted.size() > 1 && counted.back() != "0" ? 1 : 0;
  }
  EXPECT_GT(with_violations, 15);
}

TEST(Objective, CountsPastSixtyFourBits) {
  // A lone pair of 80 + 80 bits first fails at 40 flips on one side and one on the other: in
  // 2 * C(80, 40) * 80 ways.
  const Objective objective = ObjectiveOf(WeightedModel(RandomPairs(1, 80, 80, 1), {1}));
  Decimals expected(40, "0");
  expected.emplace_back("17201153397333788233859200");
  EXPECT_EQ(objective.violations, expected);
}

TEST(Objective, SaysWhyItCannotCount) {
  const Model example = WeightedModel(ShenCruzPairs(), {1, 1, 1});
  EXPECT_TRUE(Rejects([&] { CountObjective(example.memory(), example.pairs(), 100); },
                      "the budget is 100"));
  EXPECT_TRUE(Rejects([&] { CountObjective(example.memory(), WangPairs()); }, "25x25"));
  EXPECT_TRUE(
      Rejects([] { CountObjective(ExponentialMemory(WangPairs()), WangPairs()); }, "one matrix"));
  EXPECT_TRUE(Rejects([] { ObjectiveOf(WeightedModel(RandomPairs(1, 256, 256, 1), {1})); },
                      "the limit is 128"));
  EXPECT_TRUE(Rejects(
      [] {
        ObjectiveOf(WeightedModel(WangPairs(), {1, 1, 1}, {std::vector(9, 1e-60), {}}));
      },
      "orders of magnitude"));
}

}  // namespace
}  // namespace robam::test
