#include "attack/perturb.h"

#include <algorithm>
#include <cmath>

#include "kernels/passes/row_passes.h"

namespace robam {
namespace {

// The float nearest `bound` that is no farther from `centre`.
float RoundTowards(double centre, double bound) {
  const auto rounded = static_cast<float>(bound);
  const bool outside = std::abs(rounded - centre) > std::abs(bound - centre);
  return outside ? std::nextafter(rounded, static_cast<float>(centre)) : rounded;
}

}  // namespace

Matrix<float> RivalPatterns(const AttackJob& job) {
  Matrix<float> rivals = job.clean;
  for (size_t row = 0; const std::optional<Neighbour>& rival : job.space().Rivals(job.chosen)) {
    const auto bits = rivals.Row(row++);
    if (!rival) std::ranges::transform(bits, bits.begin(), std::negate());
    if (rival) kernels::Widen(job.space().patterns().bits.Signs(rival->index), bits);
  }
  return rivals;
}

void StepWithinEps(const AttackJob& job, const Matrix<float>& directions,
                   const std::vector<double>& step, Matrix<float>& cues) {
  for (size_t row = 0; row < cues.rows(); ++row) {
    // The range of clean * cue, which is the same for a bit of either sign.
    const float least = RoundTowards(1, 1 - job.limit.sizes[row]);
    const float most = RoundTowards(1, 1 + job.limit.sizes[row]);
    kernels::StepAlongSigns(directions.Row(row), static_cast<float>(step[row]), job.clean.Row(row),
                            {least, most}, cues.Row(row));
  }
}

void FlipUpTo(const AttackJob& job, const Matrix<float>& directions,
              const std::vector<double>& totals, Matrix<float>& cues) {
  std::vector<std::pair<float, size_t>> candidates;  // Minus the gain, then the bit.
  for (size_t row = 0; row < cues.rows(); ++row) {
    candidates.clear();
    double left = totals[row];
    for (size_t k = 0; k < cues.cols(); ++k) {
      const float pull = directions(row, k) * job.clean(row, k);
      if (cues(row, k) != job.clean(row, k)) {
        --left;
      } else if (pull < 0) {
        candidates.emplace_back(pull, k);
      }
    }
    const auto chosen =
        candidates.begin() + static_cast<size_t>(std::clamp<double>(left, 0, candidates.size()));
    std::nth_element(candidates.begin(), chosen, candidates.end());
    for (auto bit = candidates.begin(); bit != chosen; ++bit) cues(row, bit->second) *= -1;
  }
}

Matrix<float> MoveAlong(const AttackJob& job, const Matrix<float>& directions) {
  Matrix<float> cues = job.clean;
  if (job.limit.unit == DamageLimit::kEps) {
    StepWithinEps(job, directions, job.limit.sizes, cues);
  } else {
    FlipUpTo(job, directions, job.limit.sizes, cues);
  }
  return cues;
}

Matrix<float> AscentDirections(Matrix<float> gradient, const Matrix<float>& rivals) {
  kernels::ReplaceFaint(gradient.values(), rivals.values());
  return gradient;
}

Matrix<float> DamagedAtRandom(const AttackJob& job,
                              const std::function<void(Random&, std::span<float>)>& damage) {
  Matrix<float> cues = job.clean;
  for (size_t row = 0; row < cues.rows(); ++row) {
    Random random = job.RandomFor(row);
    damage(random, cues.Row(row));
  }
  return cues;
}

Matrix<float> FlipAtRandom(const AttackJob& job, size_t count) {
  return DamagedAtRandom(job, [&](Random& random, std::span<float> cue) {
    job.space().TakeSteps(count, random, cue);
  });
}

}  // namespace robam
