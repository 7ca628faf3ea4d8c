// Patterns and cues are the same in every form that they are kept in.
#include <gtest/gtest.h>

#include <numeric>

#include "patterns/pattern_keys.h"
#include "robam/cue_set.h"
#include "support/pairs.h"
#include "support/targets.h"

namespace robam {
namespace {

TEST(CueSet, GivesBackWhatItWasGiven) {
  std::mt19937_64 random(2);
  test::OnEveryTarget([&] {
    for (const size_t width : {1, 63, 64, 130}) {
      for (const int8_t last : {1, 0, 2, -2, -128}) {
        Matrix<int8_t> cues(5, width);
        for (int8_t& bit : cues.values()) bit = random() % 2 == 0 ? 1 : -1;
        cues(3, width - 1) = last;
        const Cells bits{Coding()};
        const CueSet set(SourceOf<int8_t>(cues.View()), bits, 1, 4);
        EXPECT_EQ(set.CellValues(bits), Matrix<float>::From(cues.Rows(1, 4)));
        EXPECT_EQ(set.packed(), std::abs(last) <= 1);
      }
    }
  });
}

TEST(CueSet, OutlivesWhatItWasMadeFromAndTakesEveryTypeAlike) {
  const Cells bits{Coding()};
  const auto expected = test::Bits<float>({"10?1", "0011"});
  const CueSet from_floats = test::Bits<float>({"10?1", "0011"});
  const CueSet from_bytes = test::Bits({"10?1", "0011"});
  const CueSet with_nan = Matrix<double>(2, 4, {1, -1, NAN, 1, -1, -1, 1, 1});
  // Bits past the end, and those that are not known, are dropped.
  const CueSet from_words({2, 1, {0b111101, 0b1100}}, 4, {2, 1, {0b1011, 0xff}});
  for (const CueSet& cues : {from_floats, from_bytes, with_nan, from_words}) {
    EXPECT_TRUE(cues.packed());
    EXPECT_EQ(cues.CellValues(bits), expected);
    EXPECT_EQ(cues.KnownShare(0), 0.75);
  }
  const CueSet second = CueSet(Matrix<float>(2, 2, {0, 0, 0.5, -3})).Rows(1, 1);
  EXPECT_EQ(second.CellValues(bits), Matrix<float>(1, 2, {0.5, -3}));
  EXPECT_EQ(second.excess(0), 2);
  EXPECT_TRUE(test::Rejects([] { CueSet(Matrix<uint64_t>(1, 1), 65); }, "take 2 words"));
}

TEST(PatternKeys, FindOnlyWhatIsEqual) {
  std::mt19937_64 random(4);
  const Matrix<int8_t> patterns = test::RandomBits(70, 65, random);
  const PatternKeys keys(patterns);
  auto exact = Matrix<float>::From(patterns.Rows(33, 1));
  EXPECT_EQ(keys.Find(exact.values()), 33);
  exact(0, 64) *= 0.5;
  EXPECT_EQ(keys.Find(exact.values()), std::nullopt);
}

TEST(PatternBits, KeepGreysAsAByteEach) {
  const Matrix<int8_t> spelled = test::Bits({"110000111", "000100100"});
  const Pairs pairs({spelled, {}, {.grey_levels = 4}}, {test::Bits({"1", "0"})});
  const PatternBits& bits = pairs.patterns(Side::kA).bits;
  EXPECT_EQ(bits.symbols().bytes().size(), 6);
  EXPECT_EQ(Matrix<int>::From(bits.symbols().As<uint8_t>()), Matrix<int>(2, 3, {2, 0, 3, 0, 1, 1}));
  EXPECT_EQ(bits.Ones(0), 5);
  EXPECT_EQ(bits.signs(), spelled);
  EXPECT_EQ(KeysOf(pairs, Side::kA).Find(spelled.Row(1)), 1);
}

TEST(PatternBits, IsTheSameInEveryForm) {
  std::mt19937_64 random(3);
  for (const size_t width : {5, 64, 77}) {
    const Matrix<int8_t> signs = test::RandomBits(9, width, random);
    Matrix<uint64_t> words(9, (width + 63) / 64, ~uint64_t{0});
    for (size_t k = 0; k < signs.size(); ++k)
      words(k / width, k % width / 64) ^= uint64_t{signs.data()[k] < 0} << k % width % 64;
    const PatternBits packed(words, width);
    EXPECT_EQ(packed.signs(), signs);
    EXPECT_EQ(packed.words(), PatternBits(signs).words());
    const std::vector<size_t> first = {0, 1, 2, 3}, rest = {4, 5, 6, 7, 8};
    EXPECT_EQ(packed.Selected(first).FollowedBy(packed.Selected(rest)).signs(), signs);
  }
}

TEST(PatternBits, DealsEachLabelOneCode) {
  for (const size_t count : {70, 1100}) {
    std::vector<std::string> labels;
    for (size_t k = 0; k <= count; ++k) labels.push_back(std::to_string(k % count));
    const PatternBits codes = PatternBits::CodesOf(labels);
    const std::vector<int8_t> alone = codes.Signs(5);
    EXPECT_TRUE(std::ranges::equal(alone, codes.signs().Row(5)));
    EXPECT_EQ(codes.Signs(count), codes.Signs(0));
    const std::vector<size_t> some = {5, 2};
    EXPECT_EQ(codes.Selected(some).Signs(0), alone);
    const int overlap = std::inner_product(alone.begin(), alone.end(), codes.Signs(6).begin(), 0);
    EXPECT_LE(std::abs(overlap), count < 1024 ? 0 : 64);
  }
}

}  // namespace
}  // namespace robam
