// What happens to real pictures: they are moved, turned and scaled, and their strokes get thinner
// or bolder.
#include <algorithm>
#include <cmath>
#include <numbers>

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

// About the middle of the frame, as a scanner would see it: each new pixel is the mean of the old
// ones under it. What leaves the frame is lost.
Matrix<float> Warped(const AttackJob& job, double degrees, double scale) {
  constexpr int kSamples = 4;  // Along each side of a pixel.
  const Cells& cells = job.space().cells();
  const double height = job.space().patterns().shape[0], width = job.space().patterns().shape[1];
  const double angle = degrees * std::numbers::pi / 180,
               paper = PaperOf(job) > 0 ? cells.bits() : 0;
  const double cos = std::cos(angle) / scale, sin = std::sin(angle) / scale;
  Matrix<float> cues = job.clean;
  for (size_t row = 0; row < cues.rows(); ++row) {
    const std::vector<double> old = cells.Read<float>(cues.Row(row));
    std::vector<double> levels(old.size());
    for (size_t y = 0; y < height * kSamples; ++y) {
      for (size_t x = 0; x < width * kSamples; ++x) {
        const double down = (y + 0.5) / kSamples - height / 2,
                     right = (x + 0.5) / kSamples - width / 2;
        const double from_y = std::floor(height / 2 + down * cos + right * sin);
        const double from_x = std::floor(width / 2 - down * sin + right * cos);
        const bool inside = from_y >= 0 && from_y < height && from_x >= 0 && from_x < width;
        const size_t pixel = y / kSamples * static_cast<size_t>(width) + x / kSamples;
        levels[pixel] += (inside ? old[from_y * width + from_x] : paper) / (kSamples * kSamples);
      }
    }
    // A bit that is just half ink would be unknown.
    for (double& level : levels) level += level == 0.5 ? (0.5 - paper / cells.bits()) / 64 : 0;
    cells.SpellRow(Numbers::In(levels), cues.Row(row));
  }
  return cues;
}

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
          .needs = kNeedsPicture};
}

Attack TurnAttack() {
  return {.name = "turn",
          .help = "turns a picture about its middle",
          .options = {{"degrees", OptionType::kReal, "how far, anticlockwise", "10", -180, 180}},
          .damage_cues =
              [](const AttackJob& job) { return Warped(job, job.options.Real("degrees"), 1); },
          .needs = kNeedsPicture};
}

Attack ScaleAttack() {
  return {.name = "scale",
          .help = "shrinks or enlarges a picture within its frame",
          .options = {{"factor", OptionType::kReal, "its new size over its old", "0.8", 0.25, 4}},
          .damage_cues =
              [](const AttackJob& job) { return Warped(job, 0, job.options.Real("factor")); },
          .needs = kNeedsPicture};
}

Attack ThinAttack() {
  return {.name = "thin",
          .help = "makes a picture's strokes one pixel thinner",
          .damage_cues = [](const AttackJob& job) { return Spread(job, PaperOf(job)); },
          .needs = kNeedsPicture};
}

Attack BoldAttack() {
  return {.name = "bold",
          .help = "makes a picture's strokes one pixel wider",
          .damage_cues = [](const AttackJob& job) { return Spread(job, -PaperOf(job)); },
          .needs = kNeedsPicture};
}

}  // namespace robam
