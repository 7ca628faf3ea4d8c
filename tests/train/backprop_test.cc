#include <gtest/gtest.h>

#include <algorithm>

#include "robam/deep_memory.h"
#include "robam/train.h"
#include "support/facts.h"
#include "support/pairs.h"

namespace robam {
namespace {

using test::FactOf;

const std::vector<Matrix<float>>& LayersOf(const Model& model) {
  return dynamic_cast<const DeepMemory&>(model.memory()).layers();
}

Pairs SparseTestPairs() { return test::RandomPairs(6, 60, 50, 1, 0.25); }

TEST(Backprop, EachStrategyStoresAndHasItsOwnEffect) {
  std::map<std::string, Model> models;
  for (const std::string method : {"bp", "orth", "align", "same", "diff"}) {
    Settings settings = {{"hidden", "32"}};
    if (method != "bp" && method != "align") settings["lambda-orth"] = "1e-3";
    const Model model = Train(SparseTestPairs(), {method, settings});
    EXPECT_EQ(model.certificate().StoredCount(), 6) << method;
    const std::vector<double>& loss = model.provenance().summary.history.at("loss");
    EXPECT_LT(loss.back(), loss.front()) << method;
    models.emplace(method, model);
  }
  EXPECT_LT(FactOf(models.at("orth"), "owm_a"), 0.7 * FactOf(models.at("bp"), "owm_a"));
  for (const std::string method : {"align", "same", "diff"}) {
    EXPECT_GT(FactOf(models.at(method), "gpa_a") * (method == "diff" ? -1 : 1), 0.5) << method;
    EXPECT_GT(FactOf(models.at(method), "gpa_b"), 0.5) << method;
  }
}

TEST(Backprop, StoresFromEveryStartAndAtAnyDepth) {
  for (const std::string start : {"rotated", "orthogonal", "normal"}) {
    for (const std::string hidden : {"24", "24,16,20"}) {
      const Model model =
          Train(SparseTestPairs(), {"same", {{"start", start}, {"hidden", hidden}}});
      EXPECT_EQ(model.certificate().StoredCount(), 6) << start << " " << hidden;
    }
  }
  EXPECT_EQ(Train(test::WangPairs(), {"bp", {{"layers", "2"}}}).certificate().StoredCount(), 3);
}

TEST(Backprop, LowersALambdaThatPreventsStorageUnlessTheEpochsAreFixed) {
  Settings settings = {{"hidden", "12"}, {"lambda-orth", "100"}};
  const Pairs pairs = test::RandomPairs(10, 60, 50, 2, 0.25);
  const Model relaxed = Train(pairs, {"orth", settings});
  EXPECT_EQ(relaxed.provenance().summary.notes.size(), 1);
  settings["epochs"] = "400";
  const Model fixed = Train(pairs, {"orth", settings});
  EXPECT_EQ(FactOf<int64_t>(fixed, "epochs"), 400);
  EXPECT_LT(FactOf(fixed, "owm_a"), 0.1);
  EXPECT_LT(FactOf<int64_t>(relaxed, "wrong_bits"), FactOf<int64_t>(fixed, "wrong_bits"));
}

// Too wide a layer, or too weak a Gram term, stores these pairs and repairs nothing.
TEST(Backprop, DefaultsRepairSmallPatterns) {
  const Pairs pairs = test::RandomPairs(8, 200, 160, 5);
  const Model model = Train(pairs, {"same"});
  auto cues = Matrix<float>::From(pairs.bits(Side::kA));
  for (size_t i = 0; i < cues.size(); i += 9) cues.data()[i] *= -1;
  const Matrix<double> fields = model.memory().Field(Side::kA, cues);
  size_t wrong = 0;
  for (size_t i = 0; i < fields.size(); ++i) {
    wrong += !(fields.data()[i] * pairs.bits(Side::kB).data()[i] > 0);
  }
  EXPECT_LT(wrong, fields.size() / 100);
}

TEST(Backprop, StopsWhenProgressStalls) {
  const Model model = Train(test::RandomPairs(20, 30, 30, 3), {"bp", {{"hidden", "2"}}});
  EXPECT_EQ(model.provenance().summary.stop_reason, "progress stalled");
  EXPECT_LT(model.certificate().StoredCount(), 20);
}

TEST(Backprop, ContinuesFromAnyDeepModel) {
  const auto start =
      std::make_shared<const Model>(Train(SparseTestPairs(), {"sra", {{"layers", "4"}}}));
  const Settings from = {{"start-from", start}};
  const auto with = [&](Settings more) {
    more.insert(from.begin(), from.end());
    return TrainOptions{"bp", more};
  };
  EXPECT_EQ(LayersOf(Train(SparseTestPairs(), with({{"rate", "0"}, {"epochs", "1"}}))),
            LayersOf(*start));
  const Model continued = Train(SparseTestPairs(), with({}));
  EXPECT_LT(FactOf(continued, "loss"), 0.2 * start->provenance().summary.history.at("loss").back());

  EXPECT_TRUE(test::Rejects(
      [&] {
        Train(SparseTestPairs(), with({{"hidden", "9"}}));
      },
      "leave out hidden"));
  EXPECT_TRUE(test::Rejects([&] { Train(test::WangPairs(), with({})); }, "60 bits on side A"));
  const auto lookup = std::make_shared<const Model>(Train(SparseTestPairs()));
  EXPECT_TRUE(test::Rejects(
      [&] {
        Train(SparseTestPairs(), with({{"start-from", lookup}}));
      },
      "needs a deep model"));
}

TEST(Backprop, NamesTheCauseOfDivergence) {
  for (const std::string rate : {"100", "1e+30", "1e+300"}) {
    EXPECT_TRUE(test::Rejects(
        [&] {
          Train(SparseTestPairs(), {"same", {{"rate", rate}}});
        },
        "rate " + rate + " is too high"));
  }
  EXPECT_TRUE(test::Rejects(
      [] {
        Train(SparseTestPairs(), {"same", {{"lambda-orth", "1e300"}}});
      },
      "the lambdas"));
}

TEST(Backprop, KeepsTheBestWeightsWhenStopped) {
  int steps = 0;
  const Model model = Train(SparseTestPairs(), {"same", {{"hidden", "8"}, {"rate", "0.3"}}},
                            {.stop_requested = [&] { return ++steps > 20; }});
  const Summary& summary = model.provenance().summary;
  EXPECT_TRUE(summary.interrupted());
  EXPECT_EQ(summary.history.at("loss").size(), 19);  // Two steps went to the start.
  EXPECT_EQ(FactOf<int64_t>(model, "wrong_bits"),
            std::ranges::min(summary.history.at("wrong_bits")));

  const Model limited = Train(SparseTestPairs(), {"bp", {{"time-limit", "0"}}});
  EXPECT_FALSE(limited.provenance().summary.interrupted());
  EXPECT_EQ(limited.provenance().summary.stop_reason, "reached the time limit");
  EXPECT_EQ(limited.provenance().summary.stop_cause, StopCause::kTimeLimit);
}

TEST(Backprop, KeepsAFinishedModelWhenStoppedWhileCertifying) {
  bool certifying = false;
  const Progress progress{
      [&](std::string_view stage, double, double) { certifying |= stage == "certifying"; },
      [&] { return certifying; }};
  const Model model = Train(SparseTestPairs(), {"bp"}, progress);
  EXPECT_THROW(model.certificate(progress), Interrupted);
  EXPECT_TRUE(certifying);
  EXPECT_EQ(model.certificate(), Train(SparseTestPairs(), {"bp"}).certificate());
}

TEST(Backprop, GivesTheSameModelOnAnyNumberOfThreads) {
  const auto train = [](int threads) {
    SetThreads(threads);
    // Large enough for the products and Adam to be split.
    return Train(test::RandomPairs(4, 600, 200, 4), {"same", {{"epochs", "3"}, {"hidden", "260"}}});
  };
  const Model one = train(1), three = train(3);
  SetThreads(0);
  EXPECT_EQ(LayersOf(one), LayersOf(three));
  EXPECT_EQ(one.provenance(), three.provenance());
  EXPECT_EQ(one.certificate(), three.certificate());
}

}  // namespace
}  // namespace robam
