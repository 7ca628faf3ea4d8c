#include "robam/edit.h"

#include <algorithm>

#include "edit/forgetting.h"
#include "edit/pair_sets.h"
#include "robam/compare.h"
#include "robam/deep_memory.h"
#include "robam/import.h"
#include "robam/matrix_memory.h"
#include "support/labels.h"
#include "support/pictures.h"

namespace robam {
namespace {

Pairs PairsAt(const Pairs& pairs, const std::vector<size_t>& indices) {
  return SelectPairs(pairs, indices);
}

Model Without(const Model& model, const std::vector<size_t>& indices,
              const EditOptions& options = {}) {
  return RemovePairs(model, indices, options);
}

std::string StartOfEdit(const Model& model) {
  const auto& facts = model.provenance().summary.facts;
  const auto fact = std::ranges::find_if(facts, [](const auto& f) { return f.first == "start"; });
  return fact == facts.end() ? "" : std::get<std::string>(fact->second);
}

// `weights` has one entry for each of `all`, with 0 for a pair that is left out.
void ExpectWeightedSum(const Model& model, const Pairs& all, const std::vector<double>& weights) {
  Matrix<double> sum(all.width(Side::kA), all.width(Side::kB));
  for (size_t pair = 0; pair < all.size(); ++pair) {
    for (size_t i = 0; i < sum.rows(); ++i) {
      for (size_t j = 0; j < sum.cols(); ++j) {
        sum(i, j) += weights[pair] * all.bits(Side::kA)(pair, i) * all.bits(Side::kB)(pair, j);
      }
    }
  }
  EXPECT_EQ(dynamic_cast<const MatrixMemory&>(model.memory()).parts().weights, sum);
}

TEST(Edit, HebbianPairWeightsFollowTheirPairs) {
  const Pairs all = test::RandomPairs(5, 13, 9, 1);
  Model model = Train(PairsAt(all, {0, 1, 2}),
                      {"hebbian", {{"pair-weights", "2,3,8"}, {"threshold-b", "0.5"}}});
  model = AddPairs(model, PairsAt(all, {3}));
  ExpectWeightedSum(model, all, {2, 3, 8, 4, 0});
  model = AddPairs(model, PairsAt(all, {4}), {.settings = {{"pair-weights", "7"}}});
  ExpectWeightedSum(model, all, {2, 3, 8, 4, 7});
  model = Without(model, {3, 1, 1});
  ExpectWeightedSum(model, all, {2, 0, 8, 0, 7});
  EXPECT_EQ(model.provenance().options.at("threshold-b"), "0.5");
}

TEST(Edit, ALookupOfPicturesKeepsTheCertificateThatTrainingAfreshGives) {
  constexpr size_t kFirst = 26, kAll = 29;
  int carried = 0, inexact = 0, unstored = 0;
  for (int seed = 0; seed < 18; ++seed) {
    const int levels = seed % 4 == 3 ? 4 : 2;
    const Shape shape = seed % 5 == 0 ? Shape{6, 6} : Shape{12, 12};
    const Patterns a = test::InLevels(test::RelatedPictures(kAll, shape, levels, seed), shape,
                                      levels, seed % 7 == 0);
    const Patterns b =
        test::InLevels(test::RelatedPictures(kAll, {10, 10}, 2, 99 + seed), {10, 10}, 2);
    const Pairs all =
        seed / 3 % 3 == 0 ? Pairs(a, b) : test::WithLabels(a, seed / 3 % 3 == 1 ? kAll : 3);
    const TrainOptions options{
        "lookup",
        {{"shifts", std::to_string(seed % 3)}, {"turns", seed % 2 == 0 ? "true" : "false"}}};
    Model model = Train(FirstPairs(all, kFirst), options);
    model.certificate();
    for (size_t step = 0; step < 2 * (kAll - kFirst); ++step) {
      model = step % 2 == 0 ? AddPairs(model, PairsAt(all, {kFirst + step / 2}))
                            : Without(model, {(7 * step + seed) % kFirst});
      carried += model.certified();
      ASSERT_EQ(model.certificate(), Train(model.pairs(), options).certificate())
          << seed << " " << step;
      inexact += !model.certificate().exact;
      unstored += model.StoredCount() < model.pairs().size();
    }
  }
  EXPECT_GT(carried, 95);
  EXPECT_GT(inexact, 0);
  EXPECT_GT(unstored, 0);
}

TEST(Edit, TheCertificateIsThatOfTheNewPairs) {
  const Model far = Train(test::TypedPairs({"00000000", "11111111"}, {"00001111", "11110000"}));
  const Model near = AddPairs(far, test::TypedPairs({"00000111"}, {"10101010"}));
  EXPECT_EQ(far.certificate().from.a.flips, (std::vector{3, 3}));
  EXPECT_EQ(near.certificate().from.a.flips, (std::vector{1, 2, 1}));
  EXPECT_EQ(Without(near, {2}).certificate(), far.certificate());
}

TEST(Edit, ForgettingKeepsOnlyWhatTheOtherPairsSpan) {
  // With orthogonal patterns, that is the correlation matrix of the others.
  const Pairs all =
      test::TypedPairs({"11110000", "11001100", "10101010"}, {"1100", "1010", "1001"});
  const Pairs kept = PairsAt(all, {0, 2});
  const auto forgot = editing::Forget(Train(all, {"hebbian"}).memory(), kept, PairsAt(all, {1}));
  const Matrix<double> field = forgot->Field(Side::kA, Matrix<float>::From(all.bits(Side::kA)));
  for (size_t pair = 0; pair < 3; ++pair) {
    for (size_t bit = 0; bit < 4; ++bit) {
      EXPECT_NEAR(field(pair, bit), pair == 1 ? 0 : 8 * all.bits(Side::kB)(pair, bit), 1e-9);
    }
  }
}

TEST(Edit, AWarmStartBeginsFromTheWeights) {
  const Pairs all = test::RandomPairs(8, 40, 30, 2);
  const Model model = Train(PairsAt(all, {0, 1, 2, 3, 4, 5, 6}), {"bp", {{"hidden", "24"}}});
  const Model warm = AddPairs(model, PairsAt(all, {7}));
  EXPECT_EQ(StartOfEdit(warm), "warm");
  EXPECT_EQ(warm.certificate().StoredCount(), 8);
  EXPECT_EQ(warm.provenance().options, model.provenance().options);
  // Only the new pair's bits can be wrong before the first step.
  EXPECT_LE(warm.provenance().summary.history.at("wrong_bits").front(), 70);
  const auto first_layer = [](const Model& m) {
    return dynamic_cast<const DeepMemory&>(m.memory()).layers().front();
  };
  const Model cold = AddPairs(model, PairsAt(all, {7}), {.from_scratch = true});
  EXPECT_EQ(first_layer(cold), first_layer(Train(all, {"bp", {{"hidden", "24"}}})));
  EXPECT_NE(first_layer(warm), first_layer(cold));
}

TEST(Edit, ANetworkThatIsOutgrownIsTrainedAfresh) {
  const Pairs all = test::RandomPairs(3, 30, 20, 3);
  // One hidden unit holds one pair. Another method does not inherit that width.
  const Model narrow = Train(FirstPairs(all, 1), {"bp", {{"hidden", "1"}}});
  const Model model = AddPairs(narrow, PairsAt(all, {1, 2}), {.method = "orth"});
  EXPECT_EQ(model.certificate().StoredCount(), all.size());
  EXPECT_EQ(StartOfEdit(model), "scratch, since a warm start did worse");
}

TEST(Edit, SaysSoIfTheOtherPairsImplyARemovedOne) {
  // No matrix without thresholds can store a pair and not its negative.
  const Pairs pairs = test::TypedPairs({"110100", "001011", "111000"}, {"1100", "0011", "1010"});
  const Model model = Without(Train(pairs, {"max-margin"}), {1});
  ASSERT_EQ(model.provenance().summary.notes.size(), 1);
  EXPECT_NE(model.provenance().summary.notes[0].find("also hold 1"), std::string::npos);
}

TEST(Edit, RefusesWhatCannotBeDone) {
  const Pairs pairs = test::TypedPairs({"1100", "1010"}, {"110", "101"});
  const Model model = Train(pairs);
  const auto adding = [&](const Pairs& more) { return [&, more] { AddPairs(model, more); }; };
  EXPECT_TRUE(test::Rejects(adding(test::TypedPairs({"11000"}, {"011"})), "side A of the model"));
  EXPECT_TRUE(test::Rejects(adding(test::TypedPairs({"1100"}, {"011"})), "different partners"));
  EXPECT_TRUE(test::Rejects([&] { Without(model, {2}); }, "no pair 2"));
  EXPECT_TRUE(test::Rejects([&] { Without(model, {}); }, "at least one"));
  EXPECT_TRUE(test::Rejects([&] { Without(model, {0, 1}); }, "every pair"));
  EXPECT_TRUE(test::Rejects([&] { PairsCalled(pairs, {"1", "x"}); }, "called 'x'"));

  const Model faulty = Train(pairs, {"max-margin", {{"faults", Matrix<double>(4, 3, NAN)}}});
  EXPECT_TRUE(test::Rejects([&] { Without(faulty, {0}); }, "option faults"));
  const Model imported = Import(pairs, {{"w", Matrix<double>(4, 3, 1)}});
  EXPECT_TRUE(test::Rejects([&] { Without(imported, {0}); }, "Name a method"));
  EXPECT_EQ(Without(imported, {0}, {.method = "hebbian"}).certificate().StoredCount(), 1);
}

}  // namespace
}  // namespace robam
