// Searches on packed bits, against loops over single bits.
#include <gtest/gtest.h>

#include <numeric>

#include "kernels/bits/hamming.h"
#include "robam/cue_set.h"
#include "support/pairs.h"
#include "support/targets.h"

namespace robam::kernels {
namespace {

Standing ScalarStanding(std::span<const float> cue, const Matrix<int8_t>& patterns,
                        const std::vector<uint32_t>& groups) {
  std::vector<int32_t> distances(patterns.rows());
  for (size_t p = 0; p < patterns.rows(); ++p) {
    for (size_t k = 0; k < cue.size(); ++k) distances[p] += cue[k] * patterns(p, k) < 0;
  }
  const uint32_t nearest = std::ranges::min_element(distances) - distances.begin();
  Standing standing{{distances[nearest], nearest}, {}, std::ranges::max(distances)};
  for (uint32_t p = 0; p < patterns.rows(); ++p) {
    if (groups[p] != groups[nearest] && distances[p] < standing.rival.distance)
      standing.rival = {distances[p], p};
  }
  return standing;
}

// Most are a little damaged and some are strangers, so that a guessed radius fails for them.
Matrix<float> MixedCues(const Matrix<int8_t>& patterns, size_t count, bool masked,
                        std::mt19937_64& random) {
  Matrix<float> cues(count, patterns.cols());
  for (size_t row = 0; row < count; ++row) {
    const size_t source = random() % patterns.rows(), flips = row % 5 == 4 ? 50 : 8;
    for (size_t k = 0; k < cues.cols(); ++k) {
      cues(row, k) = patterns(source, k) * (random() % 100 < flips ? -1 : 1);
      if (masked && row > 2 && random() % 4 == 0) cues(row, k) = 0;
    }
  }
  return cues;
}

TEST(BitSearch, FindsWhatAScalarLoopDoes) {
  std::mt19937_64 random(1);
  // Narrow patterns tie often, and the last two take several spans.
  const std::pair<size_t, size_t> sizes[] = {{1, 9},     {63, 10},     {65, 33},    {130, 64},
                                             {300, 257}, {1400, 2000}, {41'000, 24}};
  for (int trial = 0; const auto& [count, width] : sizes) {
    const Matrix<int8_t> patterns = test::RandomBits(count, width, random);
    for (const size_t group_count : {count, size_t{3}}) {
      std::vector<uint32_t> groups(count);
      for (size_t p = 0; p < count; ++p) groups[p] = p % group_count;
      const Matrix<float> cues =
          MixedCues(patterns, count < 1000 ? 71 : 19, ++trial % 3 == 0, random);
      std::vector<Standing> expected;
      for (size_t row = 0; row < cues.rows(); ++row)
        expected.push_back(ScalarStanding(cues.Row(row), patterns, groups));

      test::OnEveryTarget([&] {
        const BitTable table(PatternBits(patterns).words());
        const CrispCues crisp = CueSet(cues).Crisp(0, cues.rows()).value();
        EXPECT_EQ(table.Standings(crisp.positive, crisp.known, groups), expected);
        const std::vector<Found> nearest = table.Nearest(crisp.positive, crisp.known);
        for (size_t row = 0; row < cues.rows(); ++row)
          EXPECT_EQ(nearest[row], expected[row].nearest);
      });
    }
  }
}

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
        EXPECT_EQ(set.Crisp(1, 3).has_value(), std::abs(last) <= 1);
      }
    }
  });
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
}  // namespace robam::kernels
