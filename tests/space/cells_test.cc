#include "robam/cells.h"

#include <gtest/gtest.h>

#include <cmath>
#include <vector>

#include "robam/encoder.h"
#include "robam/error.h"
#include "robam/recall.h"
#include "robam/train.h"

namespace robam {
namespace {

double FlipsBetweenSymbols(const Cells& cells, double from, double to) {
  std::vector<float> x(cells.bits()), y(cells.bits());
  cells.Spell<float>(from, x);
  cells.Spell<float>(to, y);
  double flips = 0;
  for (size_t k = 0; k < x.size(); ++k) flips += std::abs(x[k] - y[k]) / 2;
  return flips;
}

TEST(Cells, FlipsBetweenLevelsAreTheirDifference) {
  for (const int levels : {2, 3, 16, 256}) {
    const Cells cells(Coding{.grey_levels = levels});
    for (int quarters = 0; quarters <= 4 * (levels - 1); quarters += 3) {
      for (int level = 0; level < levels; ++level) {
        ASSERT_EQ(FlipsBetweenSymbols(cells, quarters / 4.0, level),
                  std::abs(quarters / 4.0 - level));
      }
    }
  }
}

TEST(Cells, EveryWrongOrUnknownCharacterCostsOneUnit) {
  for (const size_t letters : {1, 3, 4, 26, 64}) {
    const Cells cells(
        Coding{.medium = Coding::Medium::kText, .alphabet = std::u32string(letters, U'a')});
    std::vector<float> cell(cells.bits());
    for (size_t own = 0; own <= letters; ++own) {
      EXPECT_EQ(FlipsBetweenSymbols(cells, NAN, own), cells.flips_per_unit());
      for (size_t other = 0; other < own; ++other)
        ASSERT_EQ(FlipsBetweenSymbols(cells, own, other), cells.flips_per_unit());
      cells.Spell<float>(own, cell);
      EXPECT_EQ(cells.Read<float>(cell).front(), own);
    }
  }
}

TEST(Cells, PairsRefuseBitsThatSpellNoLevel) {
  const Patterns side{Matrix<int8_t>(1, 2, {-1, 1}), {1}, {.grey_levels = 3}};
  EXPECT_THROW(Pairs(side, side), InputError);
}

TEST(Cells, AWordRecallsItsGreys) {
  const Matrix<double> greys(2, 3, std::vector<double>{0, 0.25, 1, 0.75, 0.5, 0});
  Source a = SourceOf({"cat", "horse"}, "words"), b = SourceOf<double>(greys);
  const Pairs pairs(Encoder({.medium = Coding::Medium::kText}).Encode(a).patterns,
                    Encoder({.grey_levels = 5}).Encode(b).patterns);
  Source given = SourceOf(std::vector<std::string>{"h?rsa"}, "cue");
  const Source cues = Encoder(pairs, Side::kA).Cues(given);
  Matrix<float> bits(1, cues.width());
  cues.numbers(0).CopyAs(ElementType::Of<float>(), bits.data());
  const Recalled recalled = Recall(Train(pairs, {.method = "exponential"}), {.a = bits});
  EXPECT_EQ(recalled.results[0].distance, 2);
  EXPECT_TRUE(recalled.results[0].guaranteed);
  const Source answer = Encoder(pairs, Side::kB).Decode(SourceOf(recalled.states.b.View()));
  for (size_t k = 0; k < 3; ++k) EXPECT_EQ(answer.numbers(0)[k], greys(1, k));
}

}  // namespace
}  // namespace robam
