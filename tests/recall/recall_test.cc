#include "robam/recall.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "robam/classify.h"
#include "robam/deep_memory.h"
#include "robam/matrix_memory.h"
#include "robam/train.h"
#include "support/pairs.h"

namespace robam {
namespace {

using test::Bits;
using test::RandomPairs;
using test::Rejects;
using test::TypedPairs;

Recalled RecallTyped(const Model& model, const std::string& a, const std::string& b = "",
                     const RecallOptions& options = {}) {
  return Recall(
      model,
      {Bits<float>({a}).Rows(0, a.empty() ? 0 : 1), Bits<float>({b}).Rows(0, b.empty() ? 0 : 1)},
      options);
}

RecallResult RecallOne(const Model& model, const std::vector<float>& a) {
  return Recall(model, {.a = {a.data(), 1, a.size()}}).results[0];
}

std::vector<float> PatternOf(const Pairs& pairs, size_t pair) {
  const auto bits = pairs.bits(Side::kA).Row(pair);
  return {bits.begin(), bits.end()};
}

// Sums over the pairs and never forms the matrix.
PerSide<std::vector<int8_t>> TextbookRecall(const Pairs& pairs, const std::vector<int>& weights,
                                            Side from, std::span<const float> cue, Tie tie) {
  PerSide<std::vector<int8_t>> state;
  state[from].assign(cue.begin(), cue.end());
  state[Opposite(from)].resize(pairs.width(Opposite(from)));
  for (int half = 0; half < 200; ++half, from = Opposite(from)) {
    for (size_t k = 0; k < pairs.width(Opposite(from)); ++k) {
      int field = 0;
      for (size_t i = 0; i < pairs.size(); ++i) {
        for (size_t j = 0; j < pairs.width(from); ++j) {
          field += weights[i] * state[from][j] * pairs.bits(from)(i, j) *
                   pairs.bits(Opposite(from))(i, k);
        }
      }
      if (field == 0 && tie != Tie::kKeep) field = tie == Tie::kPlus ? 1 : -1;
      if (field != 0) state[Opposite(from)][k] = field > 0 ? 1 : -1;
    }
  }
  return state;
}

TEST(Recall, HebbianAgreesWithAScalarLoop) {
  std::mt19937_64 random(1);
  for (uint64_t seed = 0; seed < 12; ++seed) {
    const Pairs pairs = RandomPairs(4, 10, 7, seed);
    const Model model = Train(pairs, {"hebbian", {{"pair-weights", "1,2,1,2"}}});
    const Side from = kSides[seed % 2];
    const auto tie = static_cast<Tie>(seed % 3);
    Matrix<float> batch(30, pairs.width(from));
    for (float& value : batch.values()) value = static_cast<int>(random() % 3) - 1;
    Cues cues;
    cues[from] = batch.View();
    const Recalled recalled = Recall(model, cues, {.tie = tie, .keep_refused_states = true});
    for (size_t row = 0; row < batch.rows(); ++row) {
      const auto expected = TextbookRecall(pairs, {1, 2, 1, 2}, from, batch.Row(row), tie);
      for (const Side side : kSides) {
        EXPECT_TRUE(std::ranges::equal(recalled.states[side].Row(row), expected[side])) << seed;
      }
    }
  }
}

TEST(Settle, RunsAMemoryWithoutItsPairs) {
  const Pairs pairs = RandomPairs(4, 10, 7, 2);
  const Model model = Train(pairs, {"hebbian"});
  std::mt19937_64 random(2);
  for (const Side from : kSides) {
    Matrix<float> batch(200, pairs.width(from));
    for (float& value : batch.values()) value = static_cast<int>(random() % 3) - 1;
    Matrix<float> with_nan = batch;
    std::ranges::replace(with_nan.values(), 0.0f, NAN);
    Cues cues;
    cues[from] = with_nan.View();
    const Settled settled = Settle(model.memory(), cues);
    for (size_t row = 0; row < batch.rows(); ++row) {
      EXPECT_EQ(settled.results[row].ending, Ending::kFixedPoint);
      const auto expected = TextbookRecall(pairs, {1, 1, 1, 1}, from, batch.Row(row), Tie::kKeep);
      for (const Side side : kSides) {
        EXPECT_TRUE(std::ranges::equal(settled.states[side].Row(row), expected[side]));
      }
    }
  }
}

// Small whole weights and cues in halves make many fields exactly zero, so real values stand.
TEST(Settle, KeepsRealValuesOnTiesAsAScalarLoopDoes) {
  std::mt19937_64 random(8);
  std::map<Ending, int> endings;
  for (int trial = 0; trial < 600; ++trial) {
    PerSide<Matrix<double>> weights{{5, 3}, {5, 3}};
    for (const Side side : kSides) {
      for (double& weight : weights[side].values()) weight = static_cast<int>(random() % 3) - 1;
    }
    const MatrixMemory memory({weights.a, weights.b});
    const SettleOptions options{1 + trial % 5, static_cast<Tie>(trial % 7 % 3)};
    Matrix<float> cues(4, 5);
    for (float& value : cues.values()) value = random() % 5 / 2.0f - 1;
    const Settled settled = Settle(memory, {.a = cues}, options);

    for (size_t row = 0; row < cues.rows(); ++row) {
      std::vector<float> a(cues.Row(row).begin(), cues.Row(row).end()), b(3);
      std::set<std::pair<std::vector<float>, std::vector<float>>> seen;
      SettleResult expected{.rounds = 1};
      for (int half = 0;; ++half) {
        const bool to_b = half % 2 == 0;
        std::vector<float> next = to_b ? b : a;
        for (size_t k = 0; k < next.size(); ++k) {
          double field = 0;
          for (size_t j = 0; j < (to_b ? a : b).size(); ++j) {
            field += to_b ? a[j] * weights.a(j, k) : b[j] * weights.b(k, j);
          }
          if (field == 0 && options.tie != Tie::kKeep) field = options.tie == Tie::kPlus ? 1 : -1;
          if (field != 0) next[k] = field > 0 ? 1 : -1;
        }
        const bool same = next == (to_b ? b : a);
        if (same && half > 0) expected.ending = Ending::kFixedPoint;
        if ((same && half > 0) || half / 2 == options.max_rounds) break;
        (to_b ? b : a) = next;
        expected.rounds = half / 2 + 1;
        if (to_b || half == 1 || seen.emplace(a, b).second) continue;
        expected.ending = Ending::kCycle;
        break;
      }
      ++endings[expected.ending];
      ASSERT_EQ(settled.results[row].ending, expected.ending) << trial;
      ASSERT_EQ(settled.results[row].rounds, expected.rounds) << trial;
      const auto sign = [](float value) { return (value > 0) - (value < 0); };
      ASSERT_TRUE(std::ranges::equal(settled.states.a.Row(row), a, {}, {}, sign)) << trial;
      ASSERT_TRUE(std::ranges::equal(settled.states.b.Row(row), b, {}, {}, sign)) << trial;
    }
  }
  EXPECT_EQ(endings.size(), 3);
}

TEST(Settle, KeepsTheOrderThatEndsNearerBothCues) {
  const MatrixMemory copy({{3, 3, {1, 0, 0, 0, 1, 0, 0, 0, 1}}});
  const Matrix<float> faint(1, 3, 0.2f), sure = Bits<float>({"010"});
  EXPECT_EQ(Settle(copy, {faint, sure}).states.a, Bits({"010"}));
  EXPECT_EQ(Settle(copy, {sure, faint}).states.b, Bits({"010"}));
  EXPECT_TRUE(Rejects([&] { (void)Settle(copy, {.a = sure}, {.max_rounds = 0}); }, "rounds is 0"));
}

TEST(Recall, EqualWeightsLoseWangsSecondPair) {
  const Model equal = Train(test::WangPairs(), {"hebbian"});
  EXPECT_EQ(equal.certificate().StoredCount(), 2);
  EXPECT_FALSE(equal.certificate().Stored(1));
  const auto a = Bits<float>({"111001110"}), b = Bits<float>({"100000001"});
  EXPECT_EQ(equal.memory().Energy(a.values(), b.values()), -71);
  const RecallResult lost = RecallTyped(equal, "111001110", "", {.trace = true}).results[0];
  EXPECT_EQ(lost.outcome, Outcome::kSpurious);
  EXPECT_EQ(lost.trace[0].energy, -75);

  const Model weighted = Train(test::WangPairs(), {"hebbian", {{"pair-weights", "2,2,1"}}});
  EXPECT_EQ(weighted.certificate().StoredCount(), 3);
  EXPECT_EQ(RecallTyped(weighted, "111001110").results[0].index, 1);
}

TEST(Recall, EnergyWithThresholdsNeverRises) {
  const Pairs pairs = RandomPairs(5, 6, 4, 3);
  const Model model =
      Train(pairs, {"hebbian", {{"threshold-a", "3,-2,0,1,4,-1"}, {"threshold-b", "-3,2,0.5,1"}}});
  std::mt19937_64 random(3);
  const auto cues = Matrix<float>::From(test::RandomBits(64, 6, random));
  for (const RecallResult& result : Recall(model, {.a = cues}, {.trace = true}).results) {
    for (size_t i = 1; i < result.trace.size(); ++i) {
      EXPECT_LE(*result.trace[i].energy, *result.trace[i - 1].energy);
    }
  }
}

std::vector<Model> ModelsOfEachKind(const Pairs& pairs) {
  return {Train(pairs), Train(pairs, {"exponential", {{"beta", "0.1"}}}), Train(pairs, {"hebbian"}),
          Train(pairs, {"sra"})};
}

TEST(Recall, DependsOnNeitherBatchNorThreadsNorTracing) {
  const Pairs pairs = RandomPairs(8, 130, 110, 4);
  std::mt19937_64 random(4);
  auto cues = test::NormalMatrix<float>(120, 130, random, 2);
  for (size_t row = 0; row < cues.rows(); ++row) {
    for (size_t k = 0; k < cues.cols(); ++k) {
      float& value = cues(row, k) += pairs.bits(Side::kA)(row % 8, k);
      if (row % 3 == 0) value = value > 0 ? 1 : -1;
    }
  }
  for (const Model& model : ModelsOfEachKind(pairs)) {
    SetThreads(3);
    const Recalled together = Recall(model, {.a = cues});
    SetThreads(1);
    for (size_t row = 0; row < cues.rows(); ++row) {
      const Recalled alone = Recall(model, {.a = cues.Rows(row, 1)}, {.trace = true});
      const auto key = [](const RecallResult& r) {
        return std::tuple(r.outcome, r.index, r.distance, r.runner_up, r.gap, r.rounds,
                          r.guaranteed);
      };
      EXPECT_EQ(key(alone.results[0]), key(together.results[row]));
      EXPECT_TRUE(std::ranges::equal(alone.states.b.values(), together.states.b.Row(row)));
    }
  }
  SetThreads(0);
}

// Heavy noise leaves first answers on both sides of the edge of a pair's radius.
TEST(Recall, SkippingCertifiedPassesChangesNoState) {
  const Pairs pairs = RandomPairs(7, 90, 70, 6);
  std::mt19937_64 random(6);
  for (const Model& model : ModelsOfEachKind(pairs)) {
    for (const Side from : kSides) {
      auto noisy = test::NormalMatrix<float>(700, pairs.width(from), random, 2.5);
      for (size_t i = 0; i < noisy.size(); ++i) {
        noisy.data()[i] += pairs.bits(from).data()[i % pairs.bits(from).size()];
      }
      Cues cues;
      cues[from] = noisy.View();
      const Recalled recalled = Recall(model, cues, {.keep_refused_states = true, .plain = true});
      const Settled settled = Settle(model.memory(), cues);
      for (const Side side : kSides) EXPECT_EQ(recalled.states[side], settled.states[side]);
      for (size_t row = 0; row < noisy.rows(); ++row) {
        ASSERT_EQ(recalled.results[row].rounds, settled.results[row].rounds);
      }
    }
  }
}

TEST(Recall, LookupFindsTheNearestPatternAndItsRunnerUp) {
  const Pairs pairs = RandomPairs(40, 33, 9, 5);
  const Model model = Train(pairs);
  std::mt19937_64 random(5);
  Matrix<float> cues(200, 33);
  for (size_t i = 0; i < cues.size(); ++i) {
    cues.values()[i] = pairs.bits(Side::kA)(i / 33 % 40, i % 33) *
                       std::uniform_real_distribution<float>(-0.4, 1)(random);
  }
  const Recalled recalled = Recall(model, {.a = cues}, {.plain = true});
  for (size_t row = 0; row < cues.rows(); ++row) {
    std::vector<std::pair<double, size_t>> distances;
    for (size_t pair = 0; pair < pairs.size(); ++pair) {
      double sum = 0;
      for (size_t k = 0; k < 33; ++k)
        sum += std::abs(1.0 * cues(row, k) - pairs.bits(Side::kA)(pair, k));
      distances.emplace_back(sum / 2, pair);
    }
    std::ranges::sort(distances);
    const RecallResult& result = recalled.results[row];
    EXPECT_EQ(result.index, distances[0].second);
    EXPECT_EQ(result.runner_up, distances[1].second);
    EXPECT_NEAR(result.distance, distances[0].first, 1e-9);
    EXPECT_NEAR(result.gap, distances[1].first - distances[0].first, 1e-9);
  }
}

TEST(Recall, EquallyNearPatternsLeaveTheirDifferencesUnknown) {
  const Model model = Train(TypedPairs({"1000", "0100", "0010"}, {"1110", "1101", "1100"}));
  const Recalled two = RecallTyped(model, "1100");
  EXPECT_EQ(two.results[0].outcome, Outcome::kAmbiguous);
  EXPECT_EQ(two.results[0].gap, 0);
  EXPECT_EQ(two.states.b, Bits({"11??"}));
  // The majority of the three partners is the third, which the cue does not favour.
  const Recalled three = RecallTyped(model, "0000");
  EXPECT_EQ(three.results[0].outcome, Outcome::kAmbiguous);
  EXPECT_EQ(three.results[0].index, std::nullopt);
  // The other side settles a tie.
  EXPECT_EQ(RecallTyped(model, "1100", "???1").results[0].index, 1);
}

TEST(Recall, AWrongCueDoesNotOverrideABetterOne) {
  const Model model = Train(TypedPairs({"11110000", "11001100"}, {"10101010", "01010101"}));
  EXPECT_EQ(RecallTyped(model, "11110000", "01010101").results[0].index, 1);
  const Model mirrored = Train(TypedPairs({"10101010", "01010101"}, {"11110000", "11001100"}));
  EXPECT_EQ(RecallTyped(mirrored, "01010101", "11110000").results[0].index, 1);
  const Model even = Train(TypedPairs({"1100", "1010"}, {"0011", "0101"}));
  const Recalled torn = RecallTyped(even, "1100", "0101");
  EXPECT_EQ(torn.results[0].outcome, Outcome::kAmbiguous);
  EXPECT_EQ(torn.states.b, Bits({"0??1"}));
}

TEST(Recall, TellsCyclesFromRunningOutOfRounds) {
  // The way back turns the state by a quarter, so it returns after four rounds.
  const auto memory = std::make_shared<MatrixMemory>(
      MatrixMemory::Parts{{2, 2, {1, 0, 0, 1}}, {2, 2, {0, 1, -1, 0}}});
  const Model model(TypedPairs({"11"}, {"11"}), memory, {});
  EXPECT_EQ(RecallTyped(model, "11").results[0].outcome, Outcome::kCycle);
  const RecallResult cut = RecallTyped(model, "11", "", {.max_rounds = 2}).results[0];
  EXPECT_EQ(cut.outcome, Outcome::kLimit);
  EXPECT_EQ(cut.rounds, 2);
  // One round is enough for a cue that one round repairs.
  const Model hebbian = Train(TypedPairs({"101010", "111000"}, {"1100", "1010"}), {"hebbian"});
  EXPECT_EQ(RecallTyped(hebbian, "001010", "", {.max_rounds = 1}).results[0].index, 0);
}

TEST(Recall, GarbageIsNeverStored) {
  const Pairs pairs = RandomPairs(3, 600, 500, 6, 0.2);
  std::mt19937_64 random(6);
  for (const Model& model : ModelsOfEachKind(pairs)) {
    SCOPED_TRACE(model.provenance().method);
    for (const float level : {-1.0f, 0.0f, 1.0f, -0.3f, NAN}) {
      const RecallResult blank = RecallOne(model, std::vector<float>(600, level));
      EXPECT_EQ(blank.outcome, Outcome::kNoMatch);
      EXPECT_FALSE(blank.guaranteed);
    }
    std::vector<float> cue = PatternOf(pairs, 1);
    for (float& value : cue) value = -value;
    EXPECT_EQ(RecallOne(model, cue).outcome, Outcome::kInverted);
    for (size_t k = 0; k < 60; ++k) cue[k] = -cue[k];
    EXPECT_EQ(RecallOne(model, cue).outcome, Outcome::kInverted);
    cue = PatternOf(pairs, 1);
    for (int i = 0; i < 20; ++i) {
      std::ranges::shuffle(cue, random);
      EXPECT_EQ(RecallOne(model, cue).outcome, Outcome::kNoMatch);
    }
  }
}

TEST(Recall, TheTestAgainstChanceHasNoCliff) {
  constexpr size_t kCues = 2000;
  for (const size_t width : {25, 40, 64, 80, 99, 100, 101, 120, 144, 200}) {
    const Pairs pairs = RandomPairs(8, width, 50, width);
    const Model model = Train(pairs);
    std::mt19937_64 random(width + 1000);
    auto damaged = Matrix<float>(kCues, width);
    std::vector<int> flips(width, 1);
    std::fill_n(flips.begin(), std::lround(0.3 * width), -1);
    for (size_t row = 0; row < kCues; ++row) {
      std::ranges::shuffle(flips, random);
      std::ranges::transform(pairs.bits(Side::kA).Row(row % 8), flips, &damaged(row, 0),
                             std::multiplies());
    }
    const auto share = [&](const Matrix<float>& cues, Outcome outcome) {
      const Recalled recalled = Recall(model, {.a = cues});
      return 1.0 * std::ranges::count(recalled.results, outcome, &RecallResult::outcome) / kCues;
    };
    const auto garbage = Matrix<float>::From(test::RandomBits(kCues, width, random));
    if (width <= 40) {
      EXPECT_EQ(share(damaged, Outcome::kNoMatch) + share(garbage, Outcome::kNoMatch), 0) << width;
    } else {
      EXPECT_GE(share(damaged, Outcome::kStored), 0.95) << width;
      EXPECT_LE(share(garbage, Outcome::kStored), 0.03) << width;
    }
  }
}

TEST(Recall, ABlankPageIsNoMatchEvenInsideTheRadius) {
  const std::string stroke = "1111" + std::string(196, '0');
  const Model model =
      Train(TypedPairs({stroke, std::string(100, '0') + std::string(100, '1')}, {"10", "01"}));
  ASSERT_GT(model.certificate().from.a.flips[0], 4);
  const RecallResult blank = RecallTyped(model, std::string(200, '0')).results[0];
  EXPECT_EQ(blank.outcome, Outcome::kNoMatch);
  EXPECT_FALSE(blank.guaranteed);
  EXPECT_TRUE(RecallTyped(model, std::string(199, '0') + "1").results[0].guaranteed);
}

TEST(Recall, OnePairDoesNotMatchEverything) {
  const Pairs pairs = RandomPairs(1, 300, 200, 7);
  const Model model = Train(pairs);
  std::vector<float> cue = PatternOf(pairs, 0);
  cue.back() *= -1;
  const RecallResult near = RecallOne(model, cue);
  EXPECT_TRUE(near.guaranteed);
  EXPECT_EQ(near.distance, 1);
  EXPECT_EQ(near.runner_up, std::nullopt);
  for (float& value : cue) value = -value;
  EXPECT_EQ(RecallOne(model, cue).outcome, Outcome::kInverted);
  const RecallResult garbage = RecallOne(model, PatternOf(RandomPairs(1, 300, 1, 8), 0));
  EXPECT_EQ(garbage.outcome, Outcome::kNoMatch);
  EXPECT_FALSE(garbage.guaranteed);
}

// `worst` relies on this where it leaves attacks out.
TEST(Recall, ACueWithEverySignRightIsNeverInverted) {
  const std::string pattern = std::string(24, '0') + std::string(136, '1');
  const Model model = Train(TypedPairs({pattern, std::string(160, '0')}, {"110", "001"}));
  for (int thousandths = 1; thousandths <= 30; ++thousandths) {
    std::vector<float> cue(160, thousandths / 1000.0F);
    std::fill_n(cue.begin(), 24, -cue.front());
    std::fill(cue.end() - 20, cue.end(), 1.99F);
    EXPECT_NE(RecallOne(model, cue).outcome, Outcome::kInverted) << thousandths;
  }
}

TEST(Recall, AStoredNegativeOrUniformPatternIsItself) {
  const std::string ones(200, '1'), zeros(200, '0');
  for (const char* method : {"exponential", "hebbian"}) {
    const Model model = Train(TypedPairs({ones, zeros}, {"110", "001"}), {method});
    EXPECT_EQ(RecallTyped(model, ones).results[0].index, 0);
    EXPECT_EQ(RecallTyped(model, zeros).results[0].index, 1);
    EXPECT_EQ(RecallTyped(model, zeros.substr(100) + std::string(100, '?')).results[0].index, 1);
  }
}

TEST(Recall, MaxDistanceRejectsFartherCues) {
  const Model model = Train(TypedPairs({"11110000", "00001111"}, {"10", "01"}));
  EXPECT_EQ(RecallTyped(model, "0?110000", "", {.max_distance = 1.5}).results[0].index, 0);
  const RecallResult far = RecallTyped(model, "0?110000", "", {.max_distance = 1}).results[0];
  EXPECT_EQ(far.outcome, Outcome::kNoMatch);
  EXPECT_FALSE(far.guaranteed);
  EXPECT_EQ(RecallTyped(model, "0?110000", "", {.max_distance = 1}).states.b, Bits({"??"}));
}

TEST(Recall, FieldsStayExactPastSixteenAndThirtyTwoBits) {
  const Pairs pairs = TypedPairs({"111", "110"}, {"11", "10"});
  for (const int64_t weight : {int64_t{40'000}, int64_t{20'000'000}, int64_t{5'000'000'000}}) {
    const Model model =
        Train(pairs, {"hebbian", {{"pair-weights", fmt::format("{},{}", weight + 1, weight)}}});
    const auto trace = RecallTyped(model, "1??", "", {.trace = true}).results[0].trace;
    EXPECT_EQ(trace[0].field, (std::vector<double>{2.0 * weight + 1, 1}));
  }
  EXPECT_TRUE(Rejects([&] { Train(pairs, {"hebbian", {{"pair-weights", "4e15,1"}}}); }, "2^53"));
}

TEST(Recall, SharedLabelsAreJudgedAgainstOtherLabels) {
  const Pairs pairs({Bits({"11110000", "00001111", "11100000"})},
                    {Bits({"1100", "0011", "1100"}), {}, {.medium = Coding::Medium::kLabels}},
                    {"left", "right", "left"});
  const Model model = Train(pairs);
  EXPECT_EQ(model.certificate().StoredCount(), 3);
  const RecallResult picture = RecallTyped(model, "01100000").results[0];
  EXPECT_EQ(picture.index, 2);
  EXPECT_EQ(picture.runner_up, 1);
  EXPECT_TRUE(picture.guaranteed);
  EXPECT_EQ(RecallTyped(model, "111?0000").states.b, Bits({"1100"}));
  EXPECT_EQ(RecallTyped(model, "", "1101").results[0].index, 0);
  EXPECT_EQ(RecallTyped(model, "", "1111").results[0].outcome, Outcome::kAmbiguous);
  EXPECT_TRUE(Rejects([&] { Train(pairs, {"hebbian"}); }, "Use method lookup"));
}

TEST(Recall, RefusesBadCues) {
  const Model model = Train(test::WangPairs());
  EXPECT_TRUE(Rejects([&] { RecallTyped(model, "101"); }, "have 3 bits, but its patterns have 9"));
  std::vector<float> cue(9, 1);
  cue[4] = -INFINITY;
  EXPECT_TRUE(Rejects([&] { RecallOne(model, cue); }, "value 4 of cue 0 for side A is -inf"));
}

// The loss is field . weights, so its slope is `weights`.
TEST(Gradient, MatchesCentralDifferences) {
  std::mt19937_64 random(9);
  const auto layer = [&](size_t rows, size_t cols) {
    return test::NormalMatrix<float>(rows, cols, random, 0.4);
  };
  const MatrixMemory untied({Matrix<double>::From(layer(7, 5)), Matrix<double>::From(layer(7, 5))});
  const MatrixMemory tied({Matrix<double>::From(layer(7, 5))});
  const DeepMemory deep({layer(7, 6), layer(6, 4), layer(4, 5)});
  // Soft enough that the gradient is the true one and no stand-in.
  const Model soft = Train(RandomPairs(4, 7, 5, 9), {"exponential", {{"beta", "0.05"}}});
  for (const Memory* memory : std::vector<const Memory*>{&untied, &tied, &deep, &soft.memory()}) {
    for (const Side from : kSides) {
      const Matrix<float> cue = layer(1, memory->width(from));
      const Matrix<float> weights = layer(1, memory->width(Opposite(from)));
      const Matrix<float> gradient = memory->Gradient(from, cue, [&](MatrixView<float> field) {
        std::ranges::copy(weights.values(), field.data());
      });
      for (size_t j = 0; j < cue.cols(); ++j) {
        double difference = 0;
        for (const float step : {0.01f, -0.01f}) {
          Matrix<float> moved = cue;
          moved(0, j) += step;
          const Matrix<double> field = memory->Field(from, moved);
          for (size_t k = 0; k < field.cols(); ++k)
            difference += field(0, k) * weights(0, k) / (2 * step);
        }
        // Float rounding over the step, and the step's square.
        EXPECT_NEAR(gradient(0, j), difference, 1e-4) << KindName(memory->kind());
      }
    }
  }
}

// Settle knows nothing of the pairs, so it takes no short cut through them.
TEST(Predict, EndsWhereTheMemoryAloneDoes) {
  std::mt19937_64 random(6);
  const Pairs pairs = RandomPairs(7, 40, 30, 2);
  for (const char* method : {"hebbian", "max-margin", "sra"}) {
    const Model model = Train(pairs, {method});
    Matrix<float> cues = test::NormalMatrix<float>(300, 40, random, 1.3);
    for (size_t cue = 0; cue < cues.rows(); ++cue) {
      for (size_t k = 0; k < cues.cols(); ++k) cues(cue, k) += pairs.bits(Side::kA)(cue % 7, k);
    }
    for (const int rounds : {1, 2, 100}) {
      const Answers answers = Predict(model, cues, {.max_rounds = rounds});
      EXPECT_EQ(answers.Bits(),
                Settle(model.memory(), {.a = cues}, {.max_rounds = rounds}).states.b);
      const auto unstored = std::ranges::count(answers.stored, std::optional<size_t>());
      EXPECT_TRUE(unstored > 0 && unstored < 300) << method << ": " << unstored;
    }
  }
}

}  // namespace
}  // namespace robam
