#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "robam/evaluate.h"
#include "robam/train.h"
#include "support/pictures.h"

namespace robam {
namespace {

using test::Rejects;

constexpr size_t kPictures = 60;
const Shape kFrame = {30, 27};  // Rows that straddle words.

Pairs PicturePairs(int8_t paper = -1, const Shape& shape = kFrame, size_t count = kPictures) {
  Matrix<int8_t> a = test::StrokePictures(count, 30, 27, 7, 1);
  for (int8_t& bit : a.values()) bit *= -paper;
  std::mt19937_64 random(1);
  return Pairs({a, shape}, {test::RandomBits(count, 200, random)});
}

using Harm = std::function<void(std::vector<float>&)>;

Matrix<float> DamagedPictures(Pose pose, const Harm& harm = {}, int8_t paper = -1) {
  const Pairs pairs = PicturePairs();
  std::vector<std::vector<float>> cues;
  for (size_t pair = 0; pair < pairs.size(); ++pair) {
    cues.push_back(test::Moved(pairs.bits(Side::kA).Row(pair), kFrame, pose));
    if (harm) harm(cues.back());
    for (float& value : cues.back()) value *= -paper;
  }
  return test::Stacked(cues);
}

Harm Flips(double share) {
  return [=, random = std::mt19937_64(2)](std::vector<float>& cue) mutable {
    for (float& value : cue) value *= std::bernoulli_distribution(share)(random) ? -1 : 1;
  };
}

Harm LowerHalf(float fill) {
  return [=](std::vector<float>& cue) { std::fill(cue.begin() + cue.size() / 2, cue.end(), fill); };
}

struct Tallied {
  size_t right = 0, wrong = 0;
};
Tallied TallyOf(const Recalled& recalled) {
  Tallied tally;
  for (size_t row = 0; row < recalled.results.size(); ++row) {
    if (const auto index = recalled.results[row].index)
      ++(*index == row ? tally.right : tally.wrong);
  }
  return tally;
}

// Distances clamp a value beyond one, where lookup weighs it. No view explains plain noise, so the
// state that is kept for it is lookup's own.
TEST(Repair, LeavesARefusedCueWhereItsLargeValuesPoint) {
  const Model model = Train(PicturePairs());
  const Matrix<int8_t>& patterns = model.pairs().bits(Side::kA);
  std::mt19937_64 random(4);
  const auto cues = test::NormalMatrix<float>(40, patterns.cols(), random, 5);
  const Recalled recalled = Recall(model, {.a = cues}, {.keep_refused_states = true});
  size_t not_the_nearest = 0;
  for (size_t row = 0; const RecallResult& result : recalled.results) {
    const auto cue = cues.Row(row++);
    std::vector<double> overlaps;
    for (size_t pair = 0; pair < kPictures; ++pair)
      overlaps.push_back(std::inner_product(cue.begin(), cue.end(), &patterns(pair, 0), 0.0));
    ASSERT_EQ(result.outcome, Outcome::kNoMatch);
    EXPECT_EQ(result.settled_on, std::ranges::max_element(overlaps) - overlaps.begin());
    not_the_nearest += result.settled_on != result.nearest;
  }
  EXPECT_GT(not_the_nearest, 0);
}

TEST(Repair, FindsEveryShiftOnEitherPaper) {
  for (const int8_t paper : {-1, 1}) {
    const Model model = Train(PicturePairs(paper));
    for (const Pose pose : test::EveryPose(3, false)) {
      const Matrix<float> cues = DamagedPictures(pose, {}, paper);
      const Recalled recalled = Recall(model, {.a = cues});
      ASSERT_EQ(recalled.states.b, model.pairs().bits(Side::kB));
      for (const RecallResult& result : recalled.results) {
        if (result.guaranteed) continue;  // The certificate comes first.
        EXPECT_EQ(result.pose, pose);
        EXPECT_EQ(result.distance, 0);
        EXPECT_GT(result.gap, 0);
      }
    }
  }
}

TEST(Repair, BearsNoiseLostInkAndUnknownBitsOnTopOfAShift) {
  const Model model = Train(PicturePairs());
  const Harm gaussian = [random = std::mt19937_64(3)](std::vector<float>& cue) mutable {
    for (float& value : cue) value += std::normal_distribution<float>(0, 0.8)(random);
  };
  const Harm thinner = [](std::vector<float>& cue) {
    for (size_t k = 0; k + 1 < cue.size(); ++k) cue[k] = std::min(cue[k], cue[k + 1]);
  };
  const Harm sheared = [](std::vector<float>& cue) {
    std::shift_left(cue.begin() + cue.size() / 2, cue.end(), 1);
  };
  for (const Harm& harm : {Flips(0.1), gaussian, LowerHalf(-1), LowerHalf(0), thinner, sheared}) {
    const Matrix<float> cues = DamagedPictures({-3, 2}, harm);
    const Tallied tally = TallyOf(Recall(model, {.a = cues}));
    EXPECT_GE(tally.right, kPictures - 2);
    EXPECT_EQ(tally.wrong, 0);
  }
}

TEST(Repair, BearsABlot) {
  const Matrix<float> cues =
      DamagedPictures({}, [](std::vector<float>& cue) { std::fill_n(&cue[200], 12 * 27, 1); });
  const Tallied tally = TallyOf(Recall(Train(PicturePairs()), {.a = cues}));
  EXPECT_GE(tally.right, kPictures - 2);
  EXPECT_EQ(tally.wrong, 0);
}

TEST(Repair, KeepsToMaxShiftAndIsOffWhenPlain) {
  const Model model = Train(PicturePairs());
  const Matrix<float> far = DamagedPictures({6, -5});
  EXPECT_EQ(TallyOf(Recall(model, {.a = far}, {.max_shift = 6})).right, kPictures);
  // Beyond the shifts only the outlines can find a picture.
  const Recalled beyond = Recall(model, {.a = far}, {.max_shift = 1});
  EXPECT_EQ(TallyOf(beyond).wrong, 0);
  for (const RecallResult& result : beyond.results)
    EXPECT_LE(std::max(std::abs(result.pose.down), std::abs(result.pose.right)), 1);

  const Matrix<float> near = DamagedPictures({3, 3});
  const Recalled plain = Recall(model, {.a = near}, {.keep_refused_states = true, .plain = true});
  EXPECT_EQ(plain.states.b, Settle(model.memory(), {.a = near}).states.b);
  EXPECT_GT(TallyOf(plain).wrong, kPictures / 4);
  EXPECT_TRUE(Rejects([&] { (void)Recall(model, {.a = near}, {.plain = true, .max_shift = 2}); },
                      "tries no shifts"));
  EXPECT_TRUE(
      Rejects([&] { (void)Recall(Train(PicturePairs(-1, {})), {.a = near}, {.max_shift = 2}); },
              "rows and columns"));
}

TEST(Repair, DependsOnNeitherBatchNorTracingAndMeasuresFromTheMovedPattern) {
  const Model model = Train(PicturePairs());
  const Matrix<float> cues = DamagedPictures({2, -3}, Flips(0.05));
  const Recalled together = Recall(model, {.a = cues});
  for (size_t row = 0; row < kPictures; ++row) {
    const RecallResult alone = Recall(model, {.a = cues.Rows(row, 1)}, {.trace = true}).results[0];
    const RecallResult& result = together.results[row];
    EXPECT_EQ(std::tie(alone.index, alone.pose, alone.distance, alone.gap),
              std::tie(result.index, result.pose, result.distance, result.gap));
    EXPECT_TRUE(
        std::ranges::equal(alone.trace.front().state, model.pairs().bits(Side::kB).Row(row)));
    const auto moved = test::Moved(model.pairs().bits(Side::kA).Row(row), kFrame, {2, -3});
    EXPECT_EQ(result.distance, std::inner_product(moved.begin(), moved.end(), &cues(row, 0), 0,
                                                  std::plus(), std::not_equal_to()));
  }
}

TEST(Repair, RefusesToChooseBetweenPatternsThatAreShiftsOfEachOther) {
  Matrix<int8_t> a = test::StrokePictures(3, 30, 27, 7, 4);
  const auto inner = [&](Pose pose) { return test::Moved(a.Row(2), kFrame, pose); };
  for (const Pose crop : {Pose{5, 5}, Pose{-10, -10}, Pose{5, 5}}) {
    std::ranges::copy(inner(crop), a.Row(2).begin());
  }
  std::ranges::copy(inner({-2, 0}), a.Row(0).begin());
  std::ranges::copy(inner({2, 0}), a.Row(1).begin());
  const std::vector<float> cue = inner({0, 3});
  const Model model =
      Train(Pairs({Matrix<int8_t>::From(a.Rows(0, 2)), kFrame}, {test::Bits({"10", "01"})}));
  EXPECT_EQ(Recall(model, {.a = {cue.data(), 1, cue.size()}}).results[0].outcome,
            Outcome::kNoMatch);
}

TEST(Refusal, TurnsAwayStrangersFromEveryKindOfMemoryButNotNoise) {
  const auto strangers = Matrix<float>::From(test::StrokePictures(200, 30, 27, 7, 99));
  const Matrix<float> noisy = DamagedPictures({}, Flips(0.15));
  for (const Shape& shape : {kFrame, Shape()}) {
    for (const size_t count : {1, 20}) {
      const Pairs pairs = PicturePairs(-1, shape, count);
      for (const Model& model : {Train(pairs), Train(pairs, {"exponential", {{"beta", "0.5"}}}),
                                 Train(pairs, {"pseudo-inverse"}), Train(pairs, {"sra"})}) {
        SCOPED_TRACE(model.provenance().method + " " + std::to_string(count));
        const Recalled recalled = Recall(model, {.a = strangers});
        EXPECT_GE(std::ranges::count(recalled.results, Outcome::kNoMatch, &RecallResult::outcome),
                  194);
        const Cues own{.a = noisy.Rows(0, count)};
        EXPECT_EQ(TallyOf(Recall(model, own)).right,
                  TallyOf(Recall(model, own, {.plain = true})).right);
      }
    }
  }
}

TEST(Refusal, NeverHelpsAMemoryOfWeights) {
  const Model model = Train(PicturePairs(-1, kFrame, 20), {"pseudo-inverse"});
  for (const Pose pose : {Pose{1, 1}, Pose{3, -2}}) {
    const Matrix<float> cues = DamagedPictures(pose);
    const Recalled recalled = Recall(model, {.a = cues.Rows(0, 20)}, {.keep_refused_states = true});
    EXPECT_EQ(recalled.states.b, Settle(model.memory(), {.a = cues.Rows(0, 20)}).states.b);
    EXPECT_EQ(TallyOf(recalled).wrong, 0);
    EXPECT_EQ(TallyOf(recalled).right,
              TallyOf(Recall(model, {.a = cues.Rows(0, 20)}, {.plain = true})).right);
  }
}

TEST(Refusal, BearsBurstsInPatternsThatHaveNoStrokes) {
  const Pairs pairs = test::RandomPairs(50, 600, 100, 5);
  for (const float fill : {-1.0f, 1.0f}) {
    auto cues = Matrix<float>::From(pairs.bits(Side::kA));
    for (size_t row = 0; row < cues.rows(); ++row) std::fill_n(&cues(row, 100), 270, fill);
    EXPECT_EQ(TallyOf(Recall(Train(pairs), {.a = cues})).right, 50);
  }
}

TEST(Refusal, LeavesACueHalfwayBetweenTwoPatternsAmbiguous) {
  const std::string ones(100, '1'), zeros(100, '0');
  const Model model =
      Train(test::TypedPairs({ones + zeros + ones, ones + zeros + zeros}, {"10", "01"}));
  const auto cue = test::Bits<float>({ones + zeros + ones.substr(50) + zeros.substr(50)});
  EXPECT_EQ(Recall(model, {.a = cue}).results[0].outcome, Outcome::kAmbiguous);
}

TEST(Refusal, IsAsStrictWithSharedLabels) {
  const auto strangers = Matrix<float>::From(test::StrokePictures(200, 30, 27, 7, 99));
  Matrix<int8_t> labels(kPictures, kPictures / 3, -1);
  for (size_t pair = 0; pair < kPictures; ++pair) labels(pair, pair / 3) = 1;
  for (const Shape& shape : {kFrame, Shape()}) {
    const Model model = Train(Pairs({PicturePairs().bits(Side::kA), shape},
                                    {labels, {}, {.medium = Coding::Medium::kLabels}}));
    const Tallied accepted = TallyOf(Recall(model, {.a = strangers}));
    EXPECT_LE(accepted.right + accepted.wrong, 8);
    EXPECT_EQ(TallyOf(Recall(model, {.a = DamagedPictures({}, Flips(0.15))})).right, kPictures);
  }
}

TEST(Neighbours, AreThoseOfAScalarSort) {
  const Pairs pairs = test::RandomPairs(300, 70, 50, 7);
  const Model model = Train(pairs, {"hebbian"});
  std::mt19937_64 random(7);
  auto cues = test::NormalMatrix<float>(20, 70, random);
  for (float& value : cues.values().first(700)) value = std::round(std::clamp(value, -1.0f, 1.0f));
  for (size_t row = 0; row < cues.rows(); ++row) {
    std::vector<Neighbour> all;
    for (size_t pair = 0; pair < pairs.size(); ++pair) {
      double sum = 0;
      for (size_t k = 0; k < 70; ++k)
        sum += std::abs(1.0 * cues(row, k) - pairs.bits(Side::kA)(pair, k));
      all.push_back({pair, sum / 2});
    }
    std::ranges::stable_sort(all, {}, &Neighbour::distance);
    const double within = all[11].distance + 1e-9;
    const size_t inside =
        std::ranges::count_if(all, [&](auto one) { return one.distance <= within; });
    for (const auto& [options, count] :
         std::vector<std::pair<RecallOptions, size_t>>{{{.top = 7}, 7},
                                                       {{.top = 999}, 300},
                                                       {{.within = within}, inside},
                                                       {{.top = 5, .within = within}, 5},
                                                       {{.within = 0}, 0}}) {
      const auto found = Recall(model, {.a = cues.Rows(row, 1)}, options).results[0].neighbours;
      ASSERT_EQ(found.size(), count);
      for (size_t rank = 0; rank < count; ++rank) {
        EXPECT_EQ(found[rank].index, all[rank].index);
        EXPECT_NEAR(found[rank].distance, all[rank].distance, 1e-9);
      }
    }
  }
}

TEST(PictureAttacks, MoveThinAndWidenStrokesAndSkipAFlatSide) {
  const auto cue_of = [](const std::string& spec) {
    const Model model = Train(Pairs({test::Bits({"....."
                                                 ".##.."
                                                 ".###."
                                                 "....."}),
                                     {4, 5}},
                                    {test::Bits({"10"})}));
    Matrix<float> seen;
    EXPECT_EQ(Evaluate(model, {.attacks = {spec},
                               .trials = 1,
                               .on_cues = [&](auto&, Side, auto& cues) { seen = cues; }})
                  .size(),
              1);
    return seen;
  };
  EXPECT_EQ(cue_of("thin"), test::Bits<float>({"....."
                                               "....."
                                               "..#.."
                                               "....."}));
  EXPECT_EQ(cue_of("bold"), test::Bits<float>({"....."
                                               ".###."
                                               ".####"
                                               ".####"}));
  EXPECT_TRUE(Rejects([] { Evaluate(Train(test::WangPairs()), {.attacks = {"thin"}}); },
                      "rows and columns"));

  const Model model = Train(PicturePairs());
  std::set<std::pair<int, int>> shifts;
  const auto note_shifts = [&](auto&, Side, const Matrix<float>& cues) {
    for (const RecallResult& result : Recall(model, {.a = cues}).results) {
      EXPECT_EQ(std::max(std::abs(result.pose.down), std::abs(result.pose.right)), 3);
      shifts.emplace(result.pose.down, result.pose.right);
    }
  };
  const EvaluationRow row =
      Evaluate(model, {.attacks = {"shift:pixels=3"}, .on_cues = note_shifts})[0];
  EXPECT_GT(shifts.size(), 15);
  EXPECT_EQ(row.score.accepted.mean, 1);
  EXPECT_LT(row.lookup->recalled.mean, 0.5);
  EXPECT_GT(row.lookup->misled.mean, 0.2);
}

TEST(EvaluateCues, CountsRightRefusedAndWrongAnswers) {
  const Model model = Train(PicturePairs());
  Matrix<float> cues = Matrix<float>::From(DamagedPictures({3, 3}).Rows(0, 10));
  auto truths = Matrix<float>::From(model.pairs().bits(Side::kB).Rows(0, 10));
  std::ranges::copy(truths.Row(1), &truths(0, 0));  // Cue 0 is given as another pair than it is,
  std::ranges::fill(truths.Row(2), 0);              // and 2 as never stored.
  std::ranges::fill(truths.Row(3), 0);              // Cue 3 really is not.
  std::ranges::copy(test::StrokePictures(1, 30, 27, 7, 99).values(), &cues(3, 0));
  const Score score = EvaluateCues(model, Side::kA, cues, truths).score;
  EXPECT_EQ(score.recalled.mean, 0.7);
  EXPECT_EQ(score.accepted.mean, 0.7);
  EXPECT_EQ(score.misled.mean, 0.2);
  truths(5, 0) = 0;
  EXPECT_TRUE(
      Rejects([&] { EvaluateCues(model, Side::kA, cues, truths); }, "answer 5 has 1 unknown"));
}

}  // namespace
}  // namespace robam
