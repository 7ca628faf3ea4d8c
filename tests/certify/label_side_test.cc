// No figure rests on the codes of labels.
#include <gtest/gtest.h>

#include "robam/recall.h"
#include "robam/train.h"
#include "robam/witness.h"
#include "support/pairs.h"

namespace robam {
namespace {

// Patterns far apart, but for the last two, under codes that survive only 15 flips.
Pairs LabelledPatterns() {
  Matrix<int8_t> bits = test::RandomPairs(4, 600, 8, 5).bits(Side::kA);
  for (size_t k = 0; k < 600; ++k)
    bits(3, k) = static_cast<int8_t>(k < 229 ? -bits(2, k) : bits(2, k));
  const std::vector<std::string> labels = {"p", "q", "r", "s"};
  return {{bits},
          {.bits = PatternBits::CodesOf(labels), .coding = {.medium = Coding::Medium::kLabels}},
          labels};
}

TEST(LabelSide, TakesNoPartInAGuaranteeACeilingOrAWitness) {
  const Model model = Train(LabelledPatterns());
  EXPECT_EQ(model.certificate().LeastFlips(), 114);
  EXPECT_EQ(LeastCeiling(model.pairs()), 114);
  EXPECT_EQ(WeakestPairs(model.certificate(), 2), (std::vector<size_t>{2, 3}));
  EXPECT_EQ(FindWitness(model, 2, Side::kA)->flipped.size(), 115);
  EXPECT_TRUE(test::Rejects([&] { FindWitness(model, 2, Side::kB); }, "holds labels"));
}

TEST(LabelSide, AWrongLabelIsNotGuaranteedThoughItsCodeLiesWithinTheFlips) {
  const Model model = Train(LabelledPatterns());
  const auto guaranteed = [&](size_t label) {
    const auto a = Matrix<float>::From(model.pairs().bits(Side::kA).Rows(0, 1));
    const auto b = Matrix<float>::From(model.pairs().bits(Side::kB).Rows(label, 1));
    return Recall(model, {a, b}).results[0].guaranteed;
  };
  EXPECT_TRUE(guaranteed(0));
  EXPECT_FALSE(guaranteed(1));
}

TEST(LabelSide, DoesNotBoundTheSearchForPairWeights) {
  const Pairs pairs = LabelledPatterns();
  const Model best = Train(pairs, {"max-tolerance"});
  const int flips = best.certificate().LeastFlips();
  EXPECT_GT(flips, 15);
  const auto& facts = best.provenance().summary.facts;
  EXPECT_EQ(std::map(facts.begin(), facts.end()).at("well_radius"),
            Summary::Fact(int64_t{flips + 1}));
  EXPECT_EQ(std::map(facts.begin(), facts.end()).at("proved"), Summary::Fact(true));
  for (const char* weights : {"1,1,1,1", "3,3,4,4", "4,4,3,3", "5,6,6,5"}) {
    const Model other = Train(pairs, {"hebbian", {{"pair-weights", weights}}});
    EXPECT_GE(flips, other.certificate().LeastFlips()) << weights;
  }
}

}  // namespace
}  // namespace robam
