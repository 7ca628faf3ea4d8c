#include "robam/evaluate.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cmath>

#include "robam/deep_memory.h"
#include "robam/train.h"
#include "support/labels.h"
#include "support/pairs.h"

namespace robam {
namespace {

// Each kind, storing all its pairs.
const std::vector<Model>& AttackedModels() {
  static const std::vector<Model> models = [] {
    const Pairs pairs = test::RandomPairs(4, 120, 104, 1);
    return std::vector{Train(pairs), Train(pairs, {"exponential", {{"beta", "0.5"}}}),
                       Train(pairs, {"hebbian"}), Train(pairs, {"sra"})};
  }();
  return models;
}

std::vector<EvaluationRow> RunAttack(const Model& model, const std::string& spec) {
  return Evaluate(model, {.attacks = {spec}, .trials = 2, .with_lookup = false});
}

// Calls check(clean value, damaged value, bit) for each value of each cue, and returns the largest
// number of values changed in a cue.
template <typename Check>
size_t InspectCues(const Model& model, const std::string& spec, const Check& check) {
  size_t most_changed = 0;
  EvaluateOptions options{.attacks = {spec}, .trials = 1, .with_lookup = false};
  options.on_cues = [&](const std::string& /*attack*/, Side from, const Matrix<float>& cues) {
    for (size_t row = 0; row < cues.rows(); ++row) {
      size_t changed = 0;
      for (size_t k = 0; k < cues.cols(); ++k) {
        const double clean = model.pairs().bits(from)(row, k);
        check(clean, cues(row, k), k);
        changed += cues(row, k) != clean;
      }
      most_changed = std::max(most_changed, changed);
    }
  };
  Evaluate(model, options);
  return most_changed;
}

TEST(Attacks, SpendTheirBudgetAndNoMore) {
  for (const Model& model : AttackedModels()) {
    for (const std::string name : {"fgsm", "ffgsm", "bim", "pgd", "uneven", "rival", "shrink",
                                   "margin", "greedy", "worst"}) {
      SCOPED_TRACE(model.provenance().method + " " + name);
      for (const double eps : {0.3, 1.1}) {
        double largest = 0;
        InspectCues(model, fmt::format("{}:eps={}", name, eps),
                    [&](double clean, double cue, size_t) {
                      largest = std::max(largest, std::abs(cue - clean));
                    });
        EXPECT_LE(largest, eps);
        EXPECT_GT(largest, eps - 1e-6);
      }
    }
    for (const std::string name : {"rival", "shrink", "margin", "greedy", "worst"}) {
      for (const size_t flips : {0, 5, 17}) {
        EXPECT_EQ(InspectCues(model, fmt::format("{}:flips={}", name, flips),
                              [](double, double cue, size_t) { ASSERT_EQ(std::abs(cue), 1); }),
                  flips)
            << name;
      }
    }
  }
}

TEST(Attacks, MasksCoverTheirRegion) {
  const Pairs random = test::RandomPairs(2, 12, 12, 2);
  const Model model =
      Train(Pairs({random.bits(Side::kA), {3, 4}}, {random.bits(Side::kB), {3, 4}}));
  for (const auto& [where, covered] :
       std::map<std::string, std::string>{{"bottom", "......######"},
                                          {"top", "######......"},
                                          {"left", "##..##..##.."},
                                          {"right", "..##..##..##"}}) {
    const std::string region = covered;
    InspectCues(model, "mask:fill=0.5,where=" + where, [&](double clean, double cue, size_t k) {
      EXPECT_EQ(cue, region[k] == '#' ? 0.5 : clean) << region;
    });
  }
  EXPECT_EQ(RunAttack(model, "mask:fraction=0.25,where=random")[0].score.input_mse.mean, 0.25);
  EXPECT_EQ(RunAttack(model, "flip:count=3")[0].score.input_mse.mean, 1);
}

// A step of over 1 away from the pattern changes every sign, however many other patterns there are.
TEST(Attacks, AGradientFindsItsPairInACrowd) {
  const Model model =
      Train(test::WithLabels(test::RandomPairs(10'000, 256, 64, 1).patterns(Side::kA), 10'000));
  EXPECT_LT(RunAttack(model, "fgsm:eps=1.1").front().score.recalled.mean, 0.01);
}

TEST(Attacks, AZeroGradientStillMovesEveryValue) {
  const Model model(test::RandomPairs(3, 10, 8, 3),
                    std::make_shared<DeepMemory>(std::vector{Matrix<float>(10, 8)}), {});
  EXPECT_NEAR(RunAttack(model, "fgsm:eps=1.1")[0].score.input_mse.mean, 1.21, 1e-6);
}

TEST(Attacks, ASaturatedNetworkDoesNotPassForRobust) {
  const Model& sra = AttackedModels().back();
  std::vector<Matrix<float>> layers = dynamic_cast<const DeepMemory&>(sra.memory()).layers();
  for (float& weight : layers.front().values()) weight *= 1e6;
  const Model saturated(sra.pairs(), std::make_shared<DeepMemory>(layers), {});
  EXPECT_EQ(RunAttack(saturated, "fgsm:eps=1.5")[0].score.recalled.mean, 0);
}

TEST(Worst, IsNeverKinderThanAnyAttackRunAlone) {
  for (const Model& model : AttackedModels()) {
    for (const char* spec : {"worst:eps=0.85", "worst:flips=26"}) {
      const auto worst = RunAttack(model, spec);
      for (size_t side = 0; side < 2; ++side) {
        ASSERT_GE(worst[side].parts.size(), worst[side].spared_pairs == 4 ? 3 : 5);
        for (const auto& [name, score] : worst[side].parts) {
          const Score alone = RunAttack(model, name)[side].score;
          EXPECT_EQ(score.output_mse.mean, alone.output_mse.mean);
          EXPECT_GE(worst[side].score.output_mse.mean, alone.output_mse.mean);
          EXPECT_LE(worst[side].score.recalled.mean, alone.recalled.mean);
        }
      }
    }
  }
}

auto FiguresOf(const Score& score) {
  return std::tuple(score.output_mse.mean, score.recalled.mean, score.accepted.mean,
                    score.misled.mean, score.outcomes);
}

// Whether recall accepts every corner of the box of `eps` about a pattern.
bool AcceptsEveryCorner(const Model& model, size_t pair, float eps, const RecallOptions& options) {
  const auto pattern = model.pairs().bits(Side::kA).Row(pair);
  Matrix<float> corners(size_t{1} << pattern.size(), pattern.size());
  for (size_t corner = 0; corner < corners.rows(); ++corner) {
    for (size_t k = 0; k < pattern.size(); ++k)
      corners(corner, k) = pattern[k] * ((corner >> k & 1) != 0 ? 1 + eps : 1 - eps);
  }
  return std::ranges::all_of(RecallCompactly(model, {.a = corners}, options).results,
                             [&](const RecallResult& result) { return result.index == pair; });
}

TEST(Worst, OfALookupFindsEveryPairThatAnyCornerWithinEpsHasRefused) {
  size_t mixed = 0;
  for (const double ink : {0.5, 0.25}) {
    std::mt19937_64 random(7);
    const Model model = Train(test::WithLabels({test::RandomBits(24, 11, random, ink)}, 20));
    for (const float eps : {0.25F, 0.375F, 0.4375F, 0.5625F}) {
      for (const RecallOptions& recall : {RecallOptions(), RecallOptions{.strangers = 0.3}}) {
        const EvaluationRow row =
            Evaluate(model, {.attacks = {fmt::format("worst:eps={}", eps)}, .recall = recall})[0];
        ASSERT_EQ(row.spared_pairs, 24);
        int safe = 0;
        for (size_t pair = 0; pair < 24; ++pair)
          safe += AcceptsEveryCorner(model, pair, eps, recall);
        EXPECT_NEAR(24 * row.score.accepted.mean, safe, 1e-9) << ink << " " << eps;
        mixed += safe > 0 && safe < 24;
      }
    }
  }
  EXPECT_GE(mixed, 3);
}

TEST(Worst, OfALookupLeavesOutOnlyWhatDoesNoMoreHarm) {
  size_t partly_spared = 0;
  for (const size_t width : {32, 48, 96}) {
    std::mt19937_64 random(width);
    const Model model = Train(test::WithLabels({test::RandomBits(60, width, random, 0.3)}, 40));
    const size_t flips = width / 8 - 1;
    for (const std::string& budget :
         {std::string("eps=0.6"), std::string("eps=0.85"), fmt::format("flips={}", flips)}) {
      const bool by_eps = budget.starts_with("eps");
      const EvaluationRow worst = Evaluate(model, {{"worst:" + budget}, 1})[0];
      ASSERT_GT(worst.spared_pairs, 0);
      partly_spared += worst.spared_pairs < 60;
      for (const std::string name : {"margin", "greedy", "fgsm", "ffgsm", "bim", "pgd"}) {
        if (!by_eps && name == "fgsm") break;
        const std::string spec = fmt::format("{}:{}", name, budget);
        const EvaluationRow alone = Evaluate(model, {{spec}, 1})[0];
        for (const auto& [all, one] :
             {std::pair(worst.score, alone.score), std::pair(*worst.lookup, *alone.lookup)}) {
          EXPECT_GE(all.output_mse.mean, one.output_mse.mean) << spec;
          EXPECT_LE(all.recalled.mean, one.recalled.mean) << spec;
          EXPECT_LE(all.accepted.mean, one.accepted.mean) << spec;
          EXPECT_GE(all.misled.mean, one.misled.mean) << spec;
        }
        for (const auto& [part, score] : worst.parts)
          EXPECT_TRUE(part != spec || FiguresOf(score) == FiguresOf(alone.score)) << spec;
      }
    }
  }
  EXPECT_GT(partly_spared, 0);
}

TEST(Worst, SparesNoPairOfAMemoryOfWeightsOrPastEpsOne) {
  EXPECT_EQ(RunAttack(AttackedModels()[2], "worst:flips=1")[0].spared_pairs, 0);
  EXPECT_EQ(RunAttack(Train(test::RandomPairs(40, 64, 64, 1)), "worst:eps=1")[0].spared_pairs, 0);
}

TEST(Evaluate, TheYardstickOfALookupIsItsPlainRecall) {
  const Model model = Train(test::RandomPairs(50, 64, 48, 2, 0.3));
  EvaluateOptions options{.attacks = {"flip:count=2,9,20", "noise:sigma=1.5", "mask", "fgsm"}};
  const std::vector<EvaluationRow> rows = Evaluate(model, options);
  options.recall.plain = true;
  size_t differing = 0;
  for (size_t at = 0; const EvaluationRow& plain : Evaluate(model, options)) {
    EXPECT_EQ(FiguresOf(*rows[at].lookup), FiguresOf(plain.score)) << plain.attack;
    differing += FiguresOf(rows[at++].score) != FiguresOf(plain.score);
  }
  EXPECT_GT(differing, 0);
}

TEST(Worst, BreaksEveryCuePastEpsOne) {
  std::vector<Model> models = AttackedModels();
  models.push_back(Train(test::RandomPairs(1, 6, 4, 4)));
  models.push_back(Train(test::RandomPairs(1, 120, 110, 4)));
  models.push_back(Train(test::WangPairs(), {"hebbian", {{"threshold-b", "0.5"}}}));
  for (const Model& model : models) {
    for (const EvaluationRow& row : RunAttack(model, "worst:eps=1.1")) {
      EXPECT_EQ(row.score.recalled.mean, 0) << model.provenance().method;
    }
  }
}

TEST(Worst, NeverSucceedsInsideACertificate) {
  for (const Model& model : AttackedModels()) {
    ASSERT_EQ(model.certificate().StoredCount(), model.pairs().size());
    for (const Side from : kSides) {
      const BreakingPoints breaks = SmallestBreaks(model, from);
      const auto& [flips, eps, radii] = model.certificate().from[from];
      for (size_t pair = 0; pair < flips.size(); ++pair) {
        EXPECT_GT(breaks.flips[pair], flips[pair]);
        EXPECT_GE(breaks.eps[pair], eps.empty() ? 0 : eps[pair]);
      }
    }
    const auto spec = fmt::format("worst:flips={}", model.certificate().LeastFlips());
    for (const EvaluationRow& row : RunAttack(model, spec)) EXPECT_EQ(row.score.recalled.mean, 1);
  }
}

TEST(Worst, BreaksLookupAtTheFirstFlipPastItsCertificate) {
  const Model& lookup = AttackedModels().front();
  const BreakingPoints breaks = SmallestBreaks(lookup, Side::kA);
  for (size_t pair = 0; pair < breaks.flips.size(); ++pair) {
    EXPECT_EQ(breaks.flips[pair], lookup.certificate().from.a.flips[pair] + 1);
    EXPECT_EQ(breaks.eps[pair], 1);
  }
}

TEST(Evaluate, SignFirstUndoesAnyAttackBelowEpsOne) {
  const Model& model = AttackedModels()[2];
  ASSERT_LT(RunAttack(model, "worst:eps=0.95")[0].score.recalled.mean, 1);
  EXPECT_EQ(
      Evaluate(model, {.attacks = {"worst:eps=0.95"}, .sign_first = true})[0].score.recalled.mean,
      1);
}

TEST(Evaluate, ACueRefusedForItsDistanceIsNotRecalled) {
  const Model model = Train(test::RandomPairs(3, 64, 64, 1), {"exponential"});
  const auto recalled_within = [&](double distance) {
    const EvaluateOptions options{.attacks = {"flip:count=2"},
                                  .recall = {.max_distance = distance}};
    return Evaluate(model, options).front().score.recalled.mean;
  };
  EXPECT_EQ(recalled_within(2), 1);
  EXPECT_EQ(recalled_within(1), 0);
}

TEST(Evaluate, DependsOnTheSeedAndNotOnThreads) {
  const auto run = [](int threads, uint64_t seed) {
    SetThreads(threads);
    const Score score = Evaluate(AttackedModels()[3], {{"noise:sigma=4"}, 3, seed})[1].score;
    return std::tuple(score.input_mse.mean, score.output_mse.mean, score.output_mse.spread);
  };
  EXPECT_EQ(run(1, 5), run(3, 5));
  EXPECT_NE(run(0, 5), run(0, 6));
}

TEST(Evaluate, SamplesOnlyASlowAttackOnALargeModel) {
  // With no flip to spend, `worst` is quick but still counts as slow.
  const auto run = [](size_t pairs, const std::string& spec, bool sample) {
    return Evaluate(Train(test::RandomPairs(pairs, 2048, 2048, 1)),
                    {.attacks = {spec}, .trials = 1, .with_lookup = false, .sample = sample})
        .front();
  };
  const EvaluationRow sampled = run(1001, "worst:flips=0", true);
  EXPECT_TRUE(sampled.sampled);
  EXPECT_LT(sampled.pairs, 1001);
  EXPECT_EQ(sampled.score.outcomes[static_cast<size_t>(Outcome::kStored)], sampled.pairs);
  for (const EvaluationRow& row : {run(1000, "worst:flips=0", true),
                                   run(1001, "worst:flips=0", false), run(1001, "clean", true)}) {
    EXPECT_FALSE(row.sampled);
    EXPECT_GE(row.pairs, 1000);
  }
}

TEST(Evaluate, FaultsInTheWeightsHarmInProportion) {
  for (const Model& model : {AttackedModels()[2], AttackedModels()[3]}) {
    EXPECT_EQ(RunAttack(model, "drift:fraction=0")[0].score.recalled.mean, 1);
    EXPECT_EQ(RunAttack(model, "drift:fraction=20")[0].score.recalled.mean, 0);
    EXPECT_EQ(RunAttack(model, "stuck:fraction=0")[1].score.recalled.mean, 1);
    // With every weight zero each bit stays unknown, which costs exactly 1.
    EXPECT_EQ(RunAttack(model, "stuck:fraction=1,value=0")[1].score.output_mse.mean, 1);
  }
}

TEST(Evaluate, RefusesBadSpecs) {
  for (const auto& [spec, message] :
       std::map<std::string, std::string>{{"nois", "there is no attack 'nois'"},
                                          {"noise:1.5", "not key=value"},
                                          {"noise:eps=1", "It takes sigma"},
                                          {"noise:sigma=1,sigma=2", "given twice"},
                                          {"mask:fraction=50", "from 0 to 1"},
                                          {"worst", "either eps or flips"},
                                          {"worst:eps=1,flips=2", "either eps or flips"},
                                          {"flip:count=110", "side B allows only 104 flips"},
                                          {"drift", "lookup has none"}}) {
    const std::string text = spec;
    EXPECT_TRUE(test::Rejects([&] { RunAttack(AttackedModels()[0], text); }, message));
  }
}

}  // namespace
}  // namespace robam
