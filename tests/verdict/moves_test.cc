#include "verdict/moves.h"

#include <gtest/gtest.h>

#include "support/pictures.h"

namespace robam {
namespace {

TEST(MayBeMovedPattern, HoldsForEveryPoseOfAStoredPictureAndNoOther) {
  const Shape frame = {22, 22};
  const Matrix<int8_t> pictures = test::StrokePictures(12, 22, 22, 6, 1);
  const Patterns stored{Matrix<int8_t>::From(pictures.Rows(0, 10)), frame};
  const Pairs pairs(stored, stored);
  const Space& space = SpaceOf(pairs, Side::kA);
  for (const int shifts : {3, 0, 2}) {
    const std::vector<Pose> poses = test::EveryPose(shifts, shifts == 2);
    for (size_t row = 0; row < pictures.rows(); ++row) {
      for (const Pose pose : poses) {
        const CueSet cue = test::Stacked({test::Moved(pictures.Row(row), frame, pose)});
        ASSERT_EQ(MayBeMovedPattern(space, cue, poses), row < pairs.size()) << row;
      }
    }
  }
}

}  // namespace
}  // namespace robam
