#include "robam/compare.h"

#include <cmath>

#include "robam/deep_memory.h"
#include "robam/exponential_memory.h"
#include "robam/matrix_memory.h"
#include "robam/train.h"
#include "study/runs.h"
#include "support/pairs.h"

namespace robam {
namespace {

using test::RandomPairs;
using test::Rejects;

ComparePlan SmallPlan() {
  return {
      .methods = {ParseMethod("hebbian"), ParseMethod("sra:hidden=16"), ParseMethod("exponential")},
      .pair_counts = {3, 6},
      .seeds = {4, 9},
      .scoring = {.attacks = {"clean", "noise:sigma=1,2"}, .trials = 2}};
}

std::vector<CompareRow> Untimed(std::vector<CompareRow> rows) {
  for (CompareRow& row : rows) row.seconds.reset();
  return rows;
}

TEST(Compare, RunsInAnyOrderGiveTheSerialRows) {
  const Pairs pairs = RandomPairs(7, 30, 22, 1);
  const ComparePlan plan = SmallPlan();
  const std::vector<ComparePlan> runs = SplitPlan(pairs, plan);
  ASSERT_EQ(runs.size(), 3 * 2 * 2);
  std::vector<CompareRow> joined;
  for (size_t i = runs.size(); i-- > 0;) {
    const std::vector<CompareRow> rows = Compare(pairs, runs[i]);
    joined.insert(joined.begin(), rows.begin(), rows.end());
  }
  EXPECT_EQ(joined.size(), runs.size() * 3 * 2);
  EXPECT_EQ(Untimed(joined), Untimed(Compare(pairs, plan)));
}

TEST(Compare, SplitRunsKeepTheirSamplingSweepAndOwnAttack) {
  const Pairs pairs = RandomPairs(9, 30, 22, 1);
  const auto invert = [](const Model& model, Side from, uint64_t /*seed*/, uint64_t /*trial*/) {
    auto cues = Matrix<float>::From(model.pairs().bits(from));
    for (float& value : cues.values()) value = -value;
    return cues;
  };
  ComparePlan plan = SmallPlan();
  plan.methods = {ParseMethod("perceptron:epochs=1,20")};
  plan.scoring = {.own_attacks = {{"invert", invert}}};
  const std::vector<CompareRow> unsampled = Untimed(Compare(pairs, plan));
  for (const Sampling& sampling : {Sampling{true}, Sampling{.random = RandomPatterns{{30, 22}}}}) {
    plan.sampling = sampling;
    std::vector<CompareRow> joined;
    for (const ComparePlan& run : SplitPlan(pairs, plan)) {
      for (const CompareRow& row : Compare(pairs, run)) {
        EXPECT_EQ(row.family, "perceptron:epochs");
        EXPECT_EQ(row.input_mse, 4);
        joined.push_back(row);
      }
    }
    EXPECT_EQ(joined.size(), 2 * 2 * 2 * 2);
    EXPECT_EQ(Untimed(joined), Untimed(Compare(pairs, plan)));
    EXPECT_NE(Untimed(joined), unsampled);
  }
}

TEST(Compare, ARowIsWhatTrainingAndEvaluatingWithItsSeedGive) {
  const Pairs pairs = RandomPairs(6, 30, 22, 2);
  const Model model = Train(pairs, {"sra", {{"hidden", "16"}}, 9});
  const std::vector<EvaluationRow> expected =
      Evaluate(model, {.attacks = {"noise:sigma=2"}, .trials = 2, .seed = 9});
  std::vector<CompareRow> rows = Compare(pairs, SmallPlan());
  std::erase_if(rows, [](const CompareRow& row) {
    return row.method != "sra" || row.pairs != 6 || row.seed != 9 || row.strength != 2;
  });
  ASSERT_EQ(rows.size(), 2);
  for (size_t i = 0; i < 2; ++i) {
    EXPECT_EQ(rows[i].from, expected[i].from);
    EXPECT_EQ(rows[i].sweep, "noise:sigma");
    EXPECT_GT(rows[i].output_mse, 0);
    EXPECT_EQ(rows[i].output_mse, expected[i].score.output_mse.mean);
    EXPECT_EQ(rows[i].recalled, expected[i].score.recalled.mean);
    EXPECT_EQ(rows[i].stored, model.certificate().StoredCount());
  }
}

TEST(Compare, AStoppedTrainingIsNeverScored) {
  const Pairs pairs = RandomPairs(6, 30, 22, 3);
  ComparePlan plan = SmallPlan();
  plan.methods[1] = ParseMethod("bp:hidden=16");
  std::vector<std::string> finished;
  int steps_since = 0;
  const Progress progress{{}, [&] { return !finished.empty() && ++steps_since > 5; }};
  EXPECT_THROW(Compare(pairs, plan, progress,
                       [&](const Comparison& run) { finished.push_back(run.runs.at(0).name); }),
               Interrupted);
  EXPECT_EQ(finished, std::vector<std::string>{"hebbian"});
}

TEST(Compare, FaultsInWeightsPassOverAMemoryWithoutAny) {
  ComparePlan plan = SmallPlan();
  plan.scoring.attacks = {"drift"};
  for (const CompareRow& row : Compare(RandomPairs(6, 30, 22, 4), plan)) {
    EXPECT_EQ(row.attack, row.method == "exponential" ? "clean" : "drift");
  }
}

TEST(Compare, MistakesShowBeforeAnyTraining) {
  const Pairs pairs = RandomPairs(6, 30, 22, 5);
  const auto refuses = [&](const std::function<void(ComparePlan&)>& spoil, const char* message) {
    return Rejects(
        [&] {
          ComparePlan plan = SmallPlan();
          spoil(plan);
          SplitPlan(pairs, plan);
        },
        message);
  };
  const auto method = [](const char* spec) {
    return [=](ComparePlan& plan) { plan.methods.push_back(ParseMethod(spec)); };
  };
  const auto attack = [](const char* spec) {
    return [=](ComparePlan& plan) { plan.scoring.attacks.emplace_back(spec); };
  };
  EXPECT_TRUE(refuses(method("hebian"), "no method 'hebian'"));
  EXPECT_TRUE(refuses(method("hebbian"), "given twice"));
  EXPECT_TRUE(refuses(method("sra:width=3"), "no option 'width'"));
  EXPECT_TRUE(refuses(method("sra:256"), "not key=value"));
  EXPECT_TRUE(refuses(attack("noise:sigma=3,x"), "must be numbers"));
  EXPECT_TRUE(refuses(attack("noise:sigma=3,-1"), "from 0"));
  EXPECT_TRUE(refuses(attack("pgd:eps=1,2,steps=3,4"), "one at a time"));
  EXPECT_TRUE(refuses(attack("flip:count=23"), "only 22 flips"));
  EXPECT_TRUE(refuses([](ComparePlan& plan) { plan.pair_counts = {7}; }, "the 6 given"));
  EXPECT_TRUE(refuses([](ComparePlan& plan) { plan.seeds = {1, 1}; }, "given twice"));
  EXPECT_TRUE(refuses(
      [](ComparePlan& plan) {
        plan.methods = {{.model = std::make_shared<Model>(Train(RandomPairs(6, 30, 22, 6)))}};
      },
      "not the first"));
}

TEST(Compare, SpecsHoldListsAndFlags) {
  EXPECT_EQ(ParseMethod("sra:hidden=256,128,epochs=40").settings,
            (Settings{{"hidden", "256,128"}, {"epochs", "40"}}));
  EXPECT_EQ(ParseMethod("max-margin:weight-bits=4,fit-thresholds").settings,
            (Settings{{"weight-bits", "4"}, {"fit-thresholds", "true"}}));
  const std::vector<AttackPoint> points = ExpandAttacks({"pgd:steps=5,eps=0.25,1,alpha=2"});
  ASSERT_EQ(points.size(), 2);
  EXPECT_EQ(points[0].spec, "pgd:steps=5,eps=0.25,alpha=2");
  EXPECT_EQ(points[0].sweep, "pgd:eps,steps=5,alpha=2");
  EXPECT_EQ(points[0].strength, 0.25);
}

TEST(Compare, WeightsCountTheBitsThatTheyNeed) {
  const auto matrix = [](double weight) {
    return WeightBytes(MatrixMemory({Matrix<double>(8, 3, weight)}));
  };
  EXPECT_EQ(matrix(-1), 24 / 8);
  EXPECT_EQ(matrix(2), 24 * 3 / 8);
  EXPECT_EQ(matrix(127), 24);
  EXPECT_EQ(matrix(128), 24 * 9 / 8);
  EXPECT_EQ(matrix(0.5), 24 * 8);
  const std::vector<Matrix<float>> layers = {{8, 2, 0.5}, {2, 3, 0.5}};
  EXPECT_EQ(WeightBytes(DeepMemory(layers)), 22 * 4);
  EXPECT_EQ(WeightBytes(DeepMemory(layers, layers)), 44 * 4);
  EXPECT_EQ(WeightBytes(ExponentialMemory(RandomPairs(4, 10, 6, 1))), 8);
}

// An example that showed other cues than were scored could flatter a method.
TEST(Compare, ExamplesAreTheScoredCues) {
  const Pairs pairs = RandomPairs(kExamplePairs, 30, 22, 7);
  const robam::Run run{ParseMethod("hebbian"), pairs.size(), 3};
  const ScoringOptions scoring{.attacks = {"noise:sigma=2"}};
  const std::vector<CompareRow> rows = ScoreRun(run, TrainRun(pairs, run), scoring);
  const std::vector<Example> examples = RecallExamples(run, *TrainRun(pairs, run).model, scoring);
  ASSERT_EQ(examples.size(), 2);
  for (size_t i = 0; i < 2; ++i) {
    const auto truth = pairs.bits(Opposite(examples[i].from)).values();
    double squares = 0;
    for (size_t k = 0; k < truth.size(); ++k) {
      squares += std::pow(examples[i].recalled.values()[k] - truth[k], 2);
    }
    EXPECT_GT(squares, 0);
    EXPECT_NEAR(squares / truth.size(), rows[i].output_mse, 1e-12);
  }
}

}  // namespace
}  // namespace robam
