// A lookup with shifts and turns, against copies of its patterns in every pose.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <filesystem>

#include "robam/edit.h"
#include "robam/recall.h"
#include "robam/train.h"
#include "robam/witness.h"
#include "support/labels.h"
#include "support/pictures.h"

namespace robam {
namespace {

Model PosedLookup(const Pairs& pairs, PoseRange range) {
  return Train(pairs, {"exponential",
                       {{"shifts", std::to_string(range.shifts)},
                        {"turns", range.turns ? "true" : "false"}}});
}

Pairs RandomPictures(size_t count, const Shape& shape, uint64_t seed, double ink = 0.5) {
  std::mt19937_64 random(seed);
  Matrix<int8_t> a = test::RandomBits(count, shape[0] * shape[1], random, ink);
  return Pairs({a, shape}, {test::RandomBits(count, 90, random)});
}

// For each pair, side A in every pose.
using Copies = std::vector<std::vector<std::vector<float>>>;
Copies CopiesOf(const Pairs& pairs, PoseRange range, float paper = -1) {
  Copies copies(pairs.size());
  for (size_t pair = 0; pair < pairs.size(); ++pair) {
    for (const Pose pose : test::EveryPose(range.shifts, range.turns)) {
      copies[pair].push_back(
          test::Moved(pairs.bits(Side::kA).Row(pair), pairs.patterns(Side::kA).shape, pose, paper));
    }
  }
  return copies;
}

double DistanceToCopies(std::span<const float> cue, const std::vector<std::vector<float>>& copies) {
  double least = INFINITY;
  for (const std::vector<float>& copy : copies) {
    double sum = 0;
    for (size_t k = 0; k < cue.size(); ++k) sum += std::abs(1.0 * cue[k] - copy[k]);
    least = std::min(least, sum / 2);
  }
  return least;
}

TEST(Poses, TheCertificateIsWhatEveryCueOfASmallPictureShows) {
  size_t stored = 0, unstored = 0;
  for (uint64_t seed = 0; seed < 9; ++seed) {
    const PoseRange range{seed % 3 == 0 ? 0 : 1, seed % 3 != 1};
    const Pairs pairs =
        RandomPictures(3, range.turns ? Shape{4, 4} : Shape{3, 5}, seed, seed < 6 ? 0.5 : 0.2);
    const Model model = PosedLookup(pairs, range);
    const size_t width = pairs.width(Side::kA);
    std::vector<std::vector<uint32_t>> copies(3);
    for (size_t pair = 0; const auto& own : CopiesOf(pairs, range)) {
      for (const auto& copy : own) {
        uint32_t& bits = copies[pair].emplace_back();
        for (size_t k = 0; k < width; ++k) bits |= (copy[k] > 0) << k;
      }
      ++pair;
    }
    // A cue fails a pair unless that alone is nearest.
    std::vector<int> flips(3, width);
    for (uint32_t cue = 0; cue < 1U << width; ++cue) {
      int distance[3] = {99, 99, 99};
      for (size_t pair = 0; pair < 3; ++pair) {
        for (const uint32_t copy : copies[pair])
          distance[pair] = std::min(distance[pair], std::popcount(cue ^ copy));
      }
      for (size_t pair = 0; pair < 3; ++pair) {
        if (distance[pair] < std::min(distance[(pair + 1) % 3], distance[(pair + 2) % 3])) continue;
        flips[pair] = std::min(flips[pair], distance[pair] - 1);
      }
    }
    for (size_t pair = 0; pair < 3; ++pair) {
      EXPECT_EQ(model.Stored(pair), flips[pair] >= 0);
      ++(flips[pair] >= 0 ? stored : unstored);
    }
    EXPECT_EQ(model.certificate().from.a.flips, flips) << seed;
    EXPECT_TRUE(model.certificate().exact);
  }
  EXPECT_GT(stored, 10);
  EXPECT_GT(unstored, 0);
}

TEST(Poses, TheCertificateAndItsWitnessesAgreeWithCopies) {
  for (const auto& [pairs, range, paper] : std::vector<std::tuple<Pairs, PoseRange, float>>{
           {RandomPictures(6, {9, 13}, 1), {3, false}, -1},
           {RandomPictures(5, {10, 10}, 2, 0.85), {1, true}, 1},
           {Pairs({test::StrokePictures(12, 14, 14, 4, 3), {14, 14}},
                  {RandomPictures(12, {3, 3}, 3).bits(Side::kB)}),
            {1, true},
            -1}}) {
    const Model model = PosedLookup(pairs, range);
    const Copies copies = CopiesOf(pairs, range, paper);
    for (size_t pair = 0; pair < pairs.size(); ++pair) {
      const auto to_rivals = [&](std::span<const float> cue) {
        double least = INFINITY;
        for (size_t other = 0; other < copies.size(); ++other) {
          if (other != pair) least = std::min(least, DistanceToCopies(cue, copies[other]));
        }
        return least;
      };
      double closest = INFINITY;
      for (const auto& copy : copies[pair]) closest = std::min(closest, to_rivals(copy));
      const int flips = model.certificate().from.a.flips[pair];
      EXPECT_EQ(flips, std::floor((closest - 1) / 2));

      const auto witness = FindWitness(model, pair, Side::kA);
      ASSERT_TRUE(witness);
      ASSERT_EQ(witness->flipped.size(), flips + 1);
      auto cue = test::Moved(pairs.bits(Side::kA).Row(pair), pairs.patterns(Side::kA).shape,
                             witness->pose, paper);
      for (const size_t bit : witness->flipped) cue[bit] *= -1;
      EXPECT_EQ(cue, witness->cue);
      EXPECT_LE(to_rivals(cue), DistanceToCopies(cue, copies[pair]));
      cue[witness->flipped.back()] *= -1;
      const RecallResult last = Recall(model, {.a = {cue.data(), 1, cue.size()}}).results[0];
      EXPECT_EQ(last.index, pair);
      EXPECT_TRUE(last.guaranteed || std::ranges::count(cue, paper) == std::ssize(cue));
    }
  }
}

TEST(Poses, ARadiusStopsShortOfEveryRivalThatHasMoved) {
  int lowered = 0;
  for (int seed = 0; seed < 24; ++seed) {
    const int levels = std::array{2, 5, 120}[seed % 3];
    const Shape shape = std::array<Shape, 4>{{{18, 18}, {13, 24}, {7, 7}, {5, 12}}}[seed / 3 % 4];
    const PoseRange own{seed / 12, shape[0] == shape[1] && seed % 2 == 0};
    const Matrix<int8_t> pictures = test::RelatedPictures(14, shape, levels, seed);
    const Model model = PosedLookup(
        test::WithLabels(test::InLevels(pictures, shape, levels, levels == 2 && seed % 4 < 2), 11),
        own);
    std::vector<int> expected = Certify(model.memory(), model.pairs()).from.a.flips;
    Copies moved(14);
    for (size_t pair = 0; pair < 14; ++pair) {
      for (const Pose pose : test::EveryPose(kDefaultMaxShift, own.turns))
        moved[pair].push_back(test::Moved(pictures.Row(pair), shape, pose, 0));
    }
    for (size_t pair = 0; pair < 14; ++pair) {
      const int alone = expected[pair];
      for (const Pose pose : test::EveryPose(own.shifts, false)) {
        const std::vector<float> cue = test::Moved(pictures.Row(pair), shape, pose, 0);
        for (size_t rival = 0; rival < 14; ++rival) {
          if (rival % 11 == pair % 11) continue;
          const int steps = static_cast<int>(2 * DistanceToCopies(cue, moved[rival]));
          expected[pair] = std::min(expected[pair], std::max(0, steps - 1));
        }
      }
      lowered += expected[pair] < alone;
    }
    EXPECT_EQ(model.certificate().from.a.flips, expected) << seed;
  }
  EXPECT_GT(lowered, 20);
}

TEST(Poses, RecallMeasuresToTheNearestCopyAndNamesItsPose) {
  const Pairs pairs = RandomPictures(7, {11, 11}, 4);
  const PoseRange range{2, true};
  const Model model = PosedLookup(pairs, range);
  const Copies copies = CopiesOf(pairs, range);
  const std::vector<Pose> poses = test::EveryPose(2, true);
  std::mt19937_64 random(4);
  for (size_t pose = 0; pose < poses.size(); ++pose) {
    std::vector<float> cue = copies[pose % 7][pose];
    for (float& value : cue) value += std::normal_distribution<float>(0, 0.5)(random);
    const Cues cues{.a = {cue.data(), 1, cue.size()}};
    const RecallResult result = Recall(model, cues, {.trace = pose % 2 == 0, .top = 7}).results[0];
    EXPECT_EQ(result.index, pose % 7);
    EXPECT_EQ(result.pose, poses[pose]);
    ASSERT_EQ(result.neighbours.size(), 7);
    for (const auto& [index, distance] : result.neighbours) {
      EXPECT_NEAR(distance, DistanceToCopies(cue, copies[index]), 1e-9);
    }
  }
}

TEST(Poses, ATurnedPictureIsRepairedToo) {
  const Pairs pairs({test::StrokePictures(20, 28, 28, 7, 5), {28, 28}},
                    {RandomPictures(20, {3, 3}, 5).bits(Side::kB)});
  const Model model = PosedLookup(pairs, {.turns = true});
  for (size_t pair = 0; pair < pairs.size(); ++pair) {
    const Pose pose{3, -2, static_cast<int>(pair % 4)};
    const auto cue = test::Moved(pairs.bits(Side::kA).Row(pair), {28, 28}, pose);
    const RecallResult result = Recall(model, {.a = {cue.data(), 1, cue.size()}}).results[0];
    EXPECT_EQ(result.index, pair);
    EXPECT_EQ(result.pose, pose);
  }
}

TEST(Poses, SurviveAFileAndAnEditWithoutCopies) {
  const Pairs pairs = RandomPictures(40, {12, 12}, 6);
  const Model model = PosedLookup(pairs, {1, true});
  const auto path = std::filesystem::path(testing::TempDir()) / fmt::format("poses-{}", getpid());
  SaveModel(Train(pairs), path);
  const size_t plain_size = std::filesystem::file_size(path);
  SaveModel(model, path);
  EXPECT_LT(std::filesystem::file_size(path), plain_size + 200);
  const Model loaded = LoadModel(path);
  std::filesystem::remove(path);
  EXPECT_EQ(loaded.memory().poses(), (PoseRange{1, true}));
  const size_t first = 0;
  const Model edited = RemovePairs(loaded, {&first, 1});
  EXPECT_EQ(edited.certificate(), PosedLookup(edited.pairs(), {1, true}).certificate());
  EXPECT_NE(edited.certificate(), Train(edited.pairs()).certificate());
}

TEST(Poses, APatternNearItsOwnTurnIsReported) {
  const Pairs pairs({test::Bits({"#...."
                                 "#...."
                                 "#...."
                                 "#...."
                                 "###..",
                                 "#...#"
                                 "##..#"
                                 "#.#.#"
                                 "#..##"
                                 "#..##"}),
                     {5, 5}},
                    {test::Bits({"10", "01"})}, {"L", "N"});
  const Summary summary = PosedLookup(pairs, {.turns = true}).provenance().summary;
  ASSERT_EQ(summary.facts.size(), 1);
  EXPECT_EQ(std::get<std::vector<int64_t>>(summary.facts[0].second), std::vector<int64_t>{1});
  EXPECT_TRUE(summary.notes.at(0).ends_with(": N."));
}

TEST(Poses, NeedASideOfTheirShape) {
  EXPECT_TRUE(
      test::Rejects([] { PosedLookup(test::WangPairs(), {1}); }, "shifts needs a side with rows"));
  EXPECT_TRUE(test::Rejects(
      [] {
        PosedLookup(RandomPictures(2, {3, 5}, 1), {1, true});
      },
      "turns needs a square"));
  EXPECT_TRUE(test::Rejects(
      [] {
        Train(RandomPictures(2, {3, 5}, 1), {"exponential", {{"shifts", "1"}, {"beta", "1"}}});
      },
      "Leave out beta"));
}

}  // namespace
}  // namespace robam
