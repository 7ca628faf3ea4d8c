#include "train/deep/noise/damaged_cues.h"

#include <algorithm>

#include "kernels/products/multiply.h"
#include "robam/limits.h"
#include "search/poses.h"

namespace robam {
namespace {

constexpr size_t kLeastNoisyBatch = 128;
constexpr size_t kNoiseWindows = size_t{1} << 17;
// At full strength, a cue's damage is uniformly random up to these.
constexpr double kMostSigma = 2.5, kMostFlipped = 0.3, kMostMasked = 0.65, kMostBlend = 0.35;

}  // namespace

size_t DamagedCues::BatchSize(size_t patterns) {
  return (kLeastNoisyBatch + patterns - 1) / patterns * patterns;
}

DamagedCues::DamagedCues(const Matrix<float>& patterns, CueShifts shifts, Random random)
    : patterns_(patterns),
      shifts_(std::move(shifts)),
      random_(random),
      normals_(kNoiseWindows + patterns.cols()),
      uniforms_(normals_.size()),
      batch_(BatchSize(patterns.rows()), patterns.cols()) {
  for (float& value : normals_) value = random_.Normal();
  for (float& value : uniforms_) value = random_.Uniform();
  RequireMemory(1.0 * sizeof(float) * patterns.rows() * patterns.rows(), "comparing the patterns");
  Matrix<float> overlaps(patterns.rows(), patterns.rows());
  kernels::Gram(patterns, kernels::kPlain, overlaps);
  for (size_t pattern = 0; pattern < patterns.rows(); ++pattern) {
    const std::span<float> row = overlaps.Row(pattern);
    row[pattern] = -row[pattern];
    nearest_.push_back(std::ranges::max_element(row) - row.begin());
  }
}

const Matrix<float>& DamagedCues::Draw(double strength) {
  for (size_t row = 0; row < batch_.rows(); ++row) {
    Damage(row % patterns_.rows(), strength, batch_.Row(row));
  }
  return batch_;
}

void DamagedCues::Damage(size_t pattern, double strength, std::span<float> cue) {
  const size_t bits = cue.size(), window = random_.Below(kNoiseWindows);
  const float *own = patterns_.Row(pattern).data(), *normal = &normals_[window],
              *uniform = &uniforms_[window];
  // Light damage teaches little, so the heavier amounts are the likelier.
  const double amount = strength * std::max(random_.Uniform(), random_.Uniform());
  std::copy_n(own, bits, cue.begin());
  if (shifts_.pixels > 0 && random_.Uniform() < strength) {
    const auto offset = [&] { return int(random_.Below(2 * shifts_.pixels + 1)) - shifts_.pixels; };
    std::ranges::copy(Posed<float>(cue, shifts_.shape, {offset(), offset()}, shifts_.paper),
                      cue.begin());
  }
  switch (random_.Below(8)) {
    case 0:
    case 1: {
      const float sigma = amount * kMostSigma;
      for (size_t i = 0; i < bits; ++i) cue[i] += sigma * normal[i];
      break;
    }
    case 2:
    case 3: {
      const float share = amount * kMostFlipped;
      for (size_t i = 0; i < bits; ++i) cue[i] *= uniform[i] < share ? -1.0F : 1.0F;
      break;
    }
    case 4:
    case 5:
    case 6: {  // A run of unknown bits, anywhere and wrapping round: a band of a picture.
      const size_t length = std::min(1.0, amount * kMostMasked) * bits, first = random_.Below(bits);
      const size_t before_end = std::min(length, bits - first);
      std::fill_n(cue.begin() + first, before_end, 0);
      std::fill_n(cue.begin(), length - before_end, 0);
      break;
    }
    default: {  // Part of the way to a rival, which is where the least damage does harm.
      const size_t rival = random_.Below(2) ? nearest_[pattern] : random_.Below(patterns_.rows());
      const float share = amount * kMostBlend, *other = patterns_.Row(rival).data();
      for (size_t i = 0; i < bits; ++i) cue[i] += share * (other[i] - cue[i]);
    }
  }
}

}  // namespace robam
