#include <gtest/gtest.h>

#include <algorithm>

#include "robam/train.h"
#include "support/pairs.h"

namespace robam {
namespace {

// The share of bits that one pass gets wrong from cues with a fifth of their bits flipped.
double ErrorUnderFlips(const Model& model) {
  std::mt19937_64 random(7);
  double wrong = 0, total = 0;
  for (int trial = 0; trial < 20; ++trial) {
    const Side from = kSides[trial % 2];
    auto cues = Matrix<float>::From(model.pairs().bits(from));
    for (float& value : cues.values()) value *= random() % 5 == 0 ? -1 : 1;
    const Matrix<double> fields = model.memory().Field(from, cues);
    const int8_t* partners = model.pairs().bits(Opposite(from)).data();
    for (size_t i = 0; i < fields.size(); ++i) wrong += !(fields.data()[i] * partners[i] > 0);
    total += fields.size();
  }
  return wrong / total;
}

TEST(NoiseTrained, DamageInTrainingIsWhatMakesItRobust) {
  const Pairs pairs = test::RandomPairs(16, 160, 120, 1, 0.2);
  const auto train = [&](const char* damage) {
    return Train(pairs, {"noise-trained", {{"hidden", "64"}, {"damage", damage}}});
  };
  const Model damaged = train("1"), clean = train("0");
  EXPECT_EQ(damaged.certificate().StoredCount(), 16);
  EXPECT_EQ(clean.certificate().StoredCount(), 16);
  EXPECT_LT(ErrorUnderFlips(damaged), 0.7 * ErrorUnderFlips(clean));
}

TEST(NoiseTrained, StoresTinyPatternsAtAnyDepth) {
  for (const std::string layers : {"2", "3", "4"}) {
    Settings settings = {{"layers", layers}, {"epochs", "50"}};
    if (layers != "2") settings["hidden"] = "16";
    EXPECT_EQ(Train(test::WangPairs(), {"noise-trained", settings}).certificate().StoredCount(), 3);
  }
}

TEST(NoiseTrained, LocalCodeProvesTheCeilingWithOrWithoutABackground) {
  for (const size_t count : {1, 2, 30}) {
    for (const double ink : {0.2, 0.5}) {
      const Pairs pairs = test::RandomPairs(count, 300, 250, count, ink);
      const Model model = Train(pairs, {"noise-trained", {{"code", "local"}, {"epochs", "50"}}});
      EXPECT_EQ(model.certificate().LeastFlips(), LeastCeiling(pairs)) << count << " pairs";
    }
  }
}

TEST(NoiseTrained, TakesAPairGivenTwice) {
  const Pairs pairs = test::TypedPairs({"##..........", "....##......", "##.........."},
                                       {"......##..", "........##", "......##.."});
  EXPECT_EQ(Train(pairs, {"noise-trained"}).certificate().StoredCount(), 3);
}

TEST(NoiseTrained, StopsOnRequestAndWhenItStalls) {
  const Pairs pairs = test::RandomPairs(20, 30, 30, 3);
  const TrainOptions narrow{"noise-trained", {{"hidden", "2"}, {"epochs", "30"}}};
  EXPECT_EQ(Train(pairs, narrow).provenance().summary.stop_reason, "progress stalled");
  const Model stopped = Train(pairs, narrow, {.stop_requested = [] { return true; }});
  EXPECT_TRUE(stopped.provenance().summary.interrupted());
  EXPECT_EQ(stopped.provenance().summary.history.at("loss").size(), 1);
}

}  // namespace
}  // namespace robam
