// A lookup's answers depend on neither the form of its cues nor how much has been proved.
#include <gtest/gtest.h>

#include "robam/classify.h"
#include "robam/train.h"
#include "support/labels.h"
#include "support/pictures.h"

namespace robam {
namespace {

using test::WithLabels;

std::vector<Pairs> LookupFamilies() {
  std::mt19937_64 random(1);
  const Matrix<int8_t> strokes = test::StrokePictures(40, 20, 20, 4, 1);
  return {test::RandomPairs(12, 16, 9, 1),
          test::RandomPairs(90, 70, 130, 2),
          test::RandomPairs(30, 128, 64, 3, 0.03),
          WithLabels({test::RandomBits(80, 48, random)}, 80),
          WithLabels({test::RandomBits(80, 100, random, 0.2)}, 4),
          WithLabels({strokes, {20, 20}}, 40),
          WithLabels({strokes, {20, 20}}, 5)};
}

// From whole to negative, with and without unknown bits, and at last blank and all unknown.
Matrix<float> CuesOfEveryQuality(const Matrix<int8_t>& patterns) {
  std::mt19937_64 random(2);
  Matrix<float> cues(242, patterns.cols());
  for (size_t row = 0; row < 240; ++row) {
    const size_t source = random() % patterns.rows(), flips = row % 4 == 0 ? row % 101 : row % 30;
    for (size_t k = 0; k < cues.cols(); ++k) {
      cues(row, k) = patterns(source, k) * (random() % 100 < flips ? -1 : 1);
      if (row % 3 == 0 && random() % 5 == 0) cues(row, k) = 0;
    }
  }
  std::ranges::fill(cues.Row(240), -1);
  return cues;
}

auto PartsOf(const RecallResult& result) {
  return std::tuple(result.outcome, result.index, result.nearest, result.distance, result.runner_up,
                    result.gap, result.rounds, result.guaranteed, result.pose);
}

TEST(Lookup, AnswersAlikeWithOrWithoutItsCertificateAndItsNeighbours) {
  for (const Pairs& pairs : LookupFamilies()) {
    const Model unproved = Train(pairs), proved = Train(pairs);
    proved.certificate();
    for (const Side side : kSides) {
      const Matrix<float> values = CuesOfEveryQuality(pairs.bits(side));
      Cues cues;
      cues[side] = values;
      for (const RecallOptions& options : std::vector<RecallOptions>{
               {}, {.plain = true}, {.max_distance = 6}, {.use_certificate = false}}) {
        RecallOptions listing = options;
        listing.top = 1;
        const Recalled expected = Recall(proved, cues, listing);
        for (const Recalled& got : {Recall(proved, cues, options), Recall(unproved, cues, options),
                                    Recall(unproved, cues, listing)}) {
          EXPECT_EQ(got.states, expected.states);
          for (size_t cue = 0; cue < values.rows(); ++cue)
            ASSERT_EQ(PartsOf(got.results[cue]), PartsOf(expected.results[cue])) << cue;
        }
      }
    }
    EXPECT_FALSE(unproved.certified());
  }
}

TEST(Lookup, ClassifiesACueTheSameBesideOneThatIsNotCrisp) {
  for (const Pairs& pairs : LookupFamilies()) {
    if (pairs.labels().empty()) continue;
    const Model model = Train(pairs);
    Matrix<float> cues = CuesOfEveryQuality(pairs.bits(Side::kA));
    for (const RecallOptions& options :
         std::vector<RecallOptions>{{}, {.plain = true}, {.max_distance = 6.5, .plain = true}}) {
      cues(0, 0) = 1;
      auto crisp = Classify(model, cues, options);
      cues(0, 0) = 0.5;
      const auto mixed = Classify(model, cues, options);
      crisp[0] = mixed[0];
      EXPECT_EQ(crisp, mixed);
    }
  }
}

}  // namespace
}  // namespace robam
