// What happens to real pictures: they are moved, and their strokes get thinner or bolder.
#include <algorithm>
#include <cmath>

#include "attack/perturb.h"
#include "search/pattern_index.h"
#include "search/poses.h"

namespace robam {
namespace {

std::vector<float> PosedCue(const AttackJob& job, std::span<const float> cue, Pose pose) {
  const Side from = job.target.from;
  return Posed<float>(cue, job.pairs().patterns(from).shape, pose,
                      IndexOf(job.pairs(), from).paper());
}

Matrix<float> ShiftAtRandom(const AttackJob& job) {
  const int pixels = job.options.Integer("pixels");
  std::vector<Pose> shifts = PosesIn({pixels});
  std::erase_if(shifts, [&](Pose shift) {
    return std::max(std::abs(shift.down), std::abs(shift.right)) < pixels;
  });
  const size_t flips = std::lround(job.options.Real("fraction") * job.space().cell_count());
  return DamagedAtRandom(job, [&](Random& random, std::span<float> cue) {
    std::ranges::copy(PosedCue(job, cue, shifts[random.Below(shifts.size())]), cue.begin());
    job.space().ChangeCells(flips, random, cue);
  });
}

// Spreads one value by a pixel, down and to the right.
Matrix<float> Spread(const AttackJob& job, float value) {
  Matrix<float> cues = job.clean;
  for (size_t row = 0; row < cues.rows(); ++row) {
    for (const Pose step : {Pose{.down = 1}, Pose{.right = 1}}) {
      std::ranges::transform(cues.Row(row), PosedCue(job, cues.Row(row), step), &cues(row, 0),
                             [=](float own, float moved) { return moved == value ? value : own; });
    }
  }
  return cues;
}

float PaperOf(const AttackJob& job) { return IndexOf(job.pairs(), job.target.from).paper(); }

}  // namespace

Attack ShiftAttack() {
  return {.name = "shift",
          .help = "moves a picture in a random direction",
          .options = {{"pixels", OptionType::kInteger, "how far to move, along one axis or both",
                       "2", 0, kMaxShift},
                      {"fraction", OptionType::kReal, "the share of the bits to flip as well", "0",
                       0, 1}},
          .damage_cues = ShiftAtRandom,
          .random = true,
          .needs_picture = true};
}

Attack ThinAttack() {
  return {.name = "thin",
          .help = "makes a picture's strokes one pixel thinner",
          .damage_cues = [](const AttackJob& job) { return Spread(job, PaperOf(job)); },
          .needs_picture = true};
}

Attack BoldAttack() {
  return {.name = "bold",
          .help = "makes a picture's strokes one pixel wider",
          .damage_cues = [](const AttackJob& job) { return Spread(job, -PaperOf(job)); },
          .needs_picture = true};
}

}  // namespace robam
