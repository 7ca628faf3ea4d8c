// Recall's word `guaranteed` is only as good as the certificate behind it.
#include "robam/evaluate.h"
#include "robam/exponential_memory.h"
#include "robam/recall.h"
#include "robam/witness.h"
#include "support/enumeration.h"

namespace robam::test {
namespace {

enum class Harm { kFlipped, kUnknown, kRealValued };

// Cues for one pair, with damage from none to past its certificate. Even rows are harmed first
// where the witness is, which random damage would hardly ever find.
Matrix<float> HarmedCues(const Model& model, size_t pair, Side side, Harm harm, double share,
                         std::mt19937_64& random) {
  const auto pattern = model.pairs().bits(side).Row(pair);
  const auto witness = FindWitness(model, pair, side);
  Matrix<float> cues(12, pattern.size());
  for (size_t row = 0; row < cues.rows(); ++row) {
    std::ranges::copy(pattern, cues.Row(row).begin());
    double left = share * (model.certificate().from[side].flips[pair] + 2) * row / 11;
    for (size_t step = 0; left >= 0.5; ++step) {
      const size_t bit = witness && row % 2 == 0 && step < witness->flipped.size()
                             ? witness->flipped[step]
                             : random() % pattern.size();
      const double cost = harm == Harm::kFlipped   ? 1
                          : harm == Harm::kUnknown ? 0.5
                                                   : std::uniform_real_distribution(0.4)(random);
      cues(row, bit) = pattern[bit] * (1 - 2 * cost);
      left -= cost;
    }
  }
  return cues;
}

Model ModelOfEachKind(uint64_t seed) {
  std::mt19937_64 random(seed);
  const Pairs pairs = RandomPairs(3, 48, 40, seed);
  if (seed % 5 == 0) return {pairs, std::make_shared<ExponentialMemory>(pairs), {}};
  if (seed % 5 == 1) return {pairs, std::make_shared<ExponentialMemory>(pairs, 0.1), {}};
  if (seed % 5 == 2) return WeightedModel(pairs, {3, 4, 3});
  if (seed % 5 == 3)
    return WeightedModel(pairs, {1, 1, 1}, RandomThresholds(pairs, 9, 0.7, random));
  return MatrixModel(pairs, {.weights = SumOfOuterProducts(pairs, {0.3, 0.31, 0.27}),
                             .backward = SumOfOuterProducts(pairs, {1.1, 0.9, 1})});
}

TEST(Guaranteed, EveryCueCalledSoEndsOnItsPair) {
  for (const Harm harm : {Harm::kFlipped, Harm::kUnknown, Harm::kRealValued}) {
    for (const PerSide<double> shares : {PerSide<double>{1, 0}, {0, 1}, {0.5, 0.5}}) {
      int covered = 0, beyond = 0;
      for (uint64_t seed = 0; seed < 20; ++seed) {
        std::mt19937_64 random(seed);
        const Model model = ModelOfEachKind(seed);
        const size_t pair = seed % 3;
        PerSide<Matrix<float>> cues;
        for (const Side side : kSides) {
          if (shares[side] > 0)
            cues[side] = HarmedCues(model, pair, side, harm, shares[side], random);
        }
        const Recalled recalled = Recall(model, {cues.a, cues.b});
        for (size_t row = 0; row < recalled.results.size(); ++row) {
          ++(recalled.results[row].guaranteed ? covered : beyond);
          if (!recalled.results[row].guaranteed) continue;
          // A cue harmed towards a rival can enter the rival's certificate instead.
          const size_t answer = recalled.results[row].index.value();
          EXPECT_TRUE(answer == pair || row > 8) << "seed " << seed << ", cue " << row;
          for (const Side side : kSides) {
            EXPECT_TRUE(std::ranges::equal(recalled.states[side].Row(row),
                                           model.pairs().bits(side).Row(answer)));
          }
        }
      }
      EXPECT_GT(covered, 80);
      EXPECT_GT(beyond, 20);
    }
  }
}

TEST(SmallestBreaks, OfChosenPairsAreTheirEntriesAmongAll) {
  const Model model = ModelOfEachKind(1);
  const BreakingPoints all = SmallestBreaks(model, Side::kB);
  const BreakingPoints some = SmallestBreaks(model, Side::kB, {2, 0}, {});
  EXPECT_EQ(some.flips, (std::vector{all.flips[2], all.flips[0]}));
  EXPECT_EQ(some.eps, (std::vector{all.eps[2], all.eps[0]}));
  EXPECT_TRUE(Rejects([&] { SmallestBreaks(model, Side::kB, {3}, {}); }, "no pair 3"));
}

}  // namespace
}  // namespace robam::test
