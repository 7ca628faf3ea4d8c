#include "robam/calibration.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

namespace robam {
namespace {

TEST(Doubt, CountsTheStrangersThatScoreAsWell) {
  for (const size_t count : {0, 1, 7, 8, 9, 63, 64, 65, 512, 1000}) {
    Calibration calibration;
    for (size_t k = 0; k < count; ++k) calibration.scores.push_back(std::floor(k / 1.5));
    for (int halves = -2; halves < 1400; ++halves) {
      const double score = halves / 2.0;
      const auto as_good =
          std::ranges::count_if(calibration.scores, [&](double x) { return x <= score; });
      ASSERT_EQ(calibration.Doubt(score), (1.0 + as_good) / (1 + count)) << count << ", " << score;
    }
    EXPECT_EQ(calibration.Doubt(HUGE_VAL), 1);
  }
}

}  // namespace
}  // namespace robam
