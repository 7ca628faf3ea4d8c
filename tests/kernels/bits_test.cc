// The kernels for packed bits, against loops over single bits.
#include <gtest/gtest.h>

#include <random>

#include "kernels/bits/bit_table.h"
#include "kernels/bits/hamming.h"
#include "kernels/bits/substring_index.h"
#include "support/targets.h"

namespace robam::kernels {
namespace {

using test::OnEveryTarget;

bool BitAt(std::span<const uint64_t> words, size_t k) { return (words[k / 64] >> k % 64 & 1) != 0; }
void Flip(std::span<uint64_t> words, size_t k) { words[k / 64] ^= uint64_t{1} << k % 64; }

// Each row has its own share of ones: none, a few, half, most or all.
Matrix<uint64_t> UnevenBits(size_t rows, size_t width, std::mt19937_64& random) {
  Matrix<uint64_t> bits(rows, WordsFor(width));
  for (size_t row = 0; row < rows; ++row) {
    const unsigned percent = std::array{50U, 0U, 10U, 90U, 100U, 50U}[row % 6];
    for (size_t k = 0; k < width; ++k) {
      if (random() % 100 < percent) Flip(bits.Row(row), k);
    }
  }
  return bits;
}

std::vector<Neighbour> ByBits(std::span<const uint64_t> cue, std::span<const uint64_t> known,
                              const Matrix<uint64_t>& patterns, size_t width) {
  std::vector<Neighbour> all(patterns.rows());
  for (size_t p = 0; p < all.size(); ++p) {
    all[p].index = p;
    for (size_t k = 0; k < width; ++k)
      all[p].distance +=
          (known.empty() || BitAt(known, k)) && BitAt(cue, k) != BitAt(patterns.Row(p), k);
  }
  return all;
}

TEST(BitTable, CountsAndListsAsLoopsDo) {
  std::mt19937_64 random(1);
  // Up to 32 or 256 patterns need no tile. Tiles hold 256 to 1024, and counts have 16 bits up to a
  // width of 21,824.
  const std::pair<size_t, size_t> sizes[] = {
      {1, 1},      {9, 130},      {32, 64},      {33, 65},     {256, 200},
      {257, 200},  {512, 64},     {513, 256},    {1024, 65},   {1025, 170},
      {2100, 341}, {257, 21'824}, {257, 21'825}, {40, 66'000}, {530, 21'900}};
  for (const auto& [count, width] : sizes) {
    const Matrix<uint64_t> patterns = UnevenBits(count, width, random);
    const Matrix<uint64_t> cues = UnevenBits(width * count < 1e6 ? 11 : 5, width, random);
    Matrix<uint64_t> marks(cues.rows(), cues.cols());
    const Matrix<uint64_t> more = UnevenBits(2 * cues.rows(), width, random);
    for (size_t cue = 0; cue < cues.rows(); ++cue)
      std::ranges::copy(more.Row(cue + cue / 2 + 2), &marks(cue, 0));
    for (const MatrixView<const uint64_t> known :
         {MatrixView<const uint64_t>(), std::as_const(marks).View()}) {
      std::vector<std::vector<Neighbour>> expected;
      for (size_t cue = 0; cue < cues.rows(); ++cue) {
        expected.push_back(ByBits(cues.Row(cue),
                                  known.empty() ? std::span<const uint64_t>() : known.Row(cue),
                                  patterns, width));
      }
      OnEveryTarget([&, count = count, width = width] {
        const auto table = BitTable::Of(patterns);
        const Matrix<int32_t> distances = table->Distances(cues, known);
        std::vector<Shortlist> lists(cues.rows(), Shortlist({5}));
        table->Scan(cues, known, std::vector<double>(cues.rows(), 1.5), 0.25, true, lists);
        for (size_t cue = 0; cue < cues.rows(); ++cue) {
          std::vector<Neighbour> sorted = expected[cue];
          for (auto& [pattern, distance] : sorted) {
            ASSERT_EQ(distances(cue, pattern), distance)
                << count << "x" << width << ", cue " << cue;
            distance = 1.5 + 0.25 * distance;
          }
          std::ranges::stable_sort(sorted, {}, &Neighbour::distance);
          ASSERT_EQ(lists[cue].farthest, sorted.back().distance) << count << "x" << width;
          sorted.resize(std::min<size_t>(5, count));
          ASSERT_TRUE(std::ranges::equal(lists[cue].kept(), sorted)) << count << "x" << width;
        }
      });
    }
  }
}

// The worst cue spreads its flips evenly over the substrings, so that few of them stay whole.
TEST(SubstringIndex, MissesNoPatternWhereverTheFlipsLie) {
  std::mt19937_64 random(2);
  for (const size_t width : {32, 72, 128}) {
    Matrix<uint64_t> patterns(20'000, WordsFor(width));
    for (size_t k = 0; k < patterns.size(); ++k)
      patterns.values()[k] = random() & AllKnown(width)[k % patterns.cols()];
    // Some are copies or near copies of pattern 5.
    for (size_t p = 100; p < 130; ++p) {
      std::ranges::copy(patterns.Row(5), &patterns(p, 0));
      for (size_t flip = 0; flip < p % 10; ++flip) Flip(patterns.Row(p), random() % width);
    }
    const SubstringIndex index(patterns, width);
    const size_t substrings = width / 16;
    for (size_t flips = 0; flips <= 2 * substrings + 1; ++flips) {
      for (const size_t source : {size_t{5}, size_t{7000}}) {
        std::vector<uint64_t> cue(patterns.Row(source).begin(), patterns.Row(source).end());
        for (size_t k = 0; k < flips; ++k) Flip(cue, k % substrings * 16 + k / substrings);
        std::vector<Neighbour> within = ByBits(cue, {}, patterns, width), found;
        std::erase_if(within, [&](Neighbour one) { return one.distance > flips; });
        ASSERT_EQ(index.Find(cue, flips + 0.5, false, found), flips < 2 * substrings);
        if (flips < 2 * substrings) {
          ASSERT_EQ(found, within) << width << " bits, " << flips;
        }

        const double least = std::ranges::min(within, {}, &Neighbour::distance).distance;
        std::erase_if(within, [&](Neighbour one) { return one.distance > least; });
        if (index.Find(cue, HUGE_VAL, true, found)) {
          ASSERT_EQ(found, within) << width << " bits, " << flips;
        } else {
          ASSERT_GE(least, substrings);
        }
      }
    }
  }
}

TEST(SubstringIndex, LeavesCrowdedPatternsToTheScan) {
  Matrix<uint64_t> patterns(20'000, 1);
  for (size_t p = 0; p < patterns.rows(); ++p) patterns(p, 0) = p;
  std::vector<Neighbour> found;
  EXPECT_FALSE(SubstringIndex(patterns, 64).Find(patterns.Row(9), HUGE_VAL, true, found));
}

TEST(UnpackSigns, GivesEachBitInEitherOrder) {
  std::mt19937_64 random(3);
  OnEveryTarget([&] {
    for (const size_t width : {1, 8, 63, 64, 200}) {
      const Matrix<uint64_t> words = UnevenBits(1, width, random);
      std::vector<int8_t> low_first(width), high_first(width);
      UnpackSigns(words.values(), low_first);
      UnpackHighBitFirst(reinterpret_cast<const uint8_t*>(words.data()), high_first);
      for (size_t k = 0; k < width; ++k) {
        ASSERT_EQ(low_first[k], BitAt(words.values(), k) ? 1 : -1);
        ASSERT_EQ(high_first[k], BitAt(words.values(), k ^ 7) ? 1 : -1);
      }
    }
  });
}

}  // namespace
}  // namespace robam::kernels
