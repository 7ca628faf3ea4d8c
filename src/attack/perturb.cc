#include "attack/perturb.h"

#include <algorithm>
#include <cmath>

#include "kernels/passes/row_passes.h"
#include "search/pattern_index.h"

namespace robam {
namespace {

// The float nearest `bound` that is no farther from `centre`.
float RoundTowards(double centre, double bound) {
  const auto rounded = static_cast<float>(bound);
  const bool outside = std::abs(rounded - centre) > std::abs(bound - centre);
  return outside ? std::nextafter(rounded, static_cast<float>(centre)) : rounded;
}

// Each of `count` random bits of the code moves its pixel a level. A pixel moves one way only, so
// that its steps add up: at random if both ways have room, or else the way that has more.
void StepAtRandom(const Cells& cells, size_t count, Random& random, std::span<float> cue) {
  std::vector<double> steps(cue.size() / cells.bits());
  for (const size_t bit : random.Sample(cue.size(), std::min(count, cue.size())))
    ++steps[bit / cells.bits()];
  const std::vector<double> levels = cells.Read<float>(cue);
  for (size_t k = 0; k < steps.size(); ++k) {
    const double below = levels[k], above = cells.bits() - below;
    const bool up = steps[k] <= std::min(below, above) ? random.Below(2) == 0 : above > below;
    cells.Spell(levels[k] + (up ? steps[k] : -steps[k]),
                cue.subspan(k * cells.bits(), cells.bits()));
  }
}

}  // namespace

std::optional<size_t> BestRival(const Pairs& pairs, size_t pair, std::span<const float> scores) {
  std::optional<size_t> best;
  for (size_t other = 0; other < scores.size(); ++other) {
    if (best && scores[other] <= scores[*best]) continue;
    if (pairs.group(other) != pairs.group(pair)) best = other;
  }
  return best;
}

Matrix<float> RivalPatterns(const AttackJob& job) {
  const Pairs& pairs = job.pairs();
  const Side from = job.target.from;
  const Matrix<float> overlaps = IndexOf(pairs, from).Overlaps(job.clean);
  Matrix<float> rivals = job.clean;
  for (size_t row = 0; row < rivals.rows(); ++row) {
    const auto nearest = BestRival(pairs, job.chosen[row], overlaps.Row(row));
    for (size_t k = 0; k < rivals.cols(); ++k) {
      rivals(row, k) = nearest ? pairs.bits(from)(*nearest, k) : -job.clean(row, k);
    }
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

void FlipCells(const Cells& cells, size_t count, Random& random, std::span<float> cue) {
  const size_t size = cue.size() / cells.bits(), letters = cells.symbols() - 1;
  for (const size_t k : random.Sample(size, std::min(count, size))) {
    const std::span<float> cell = cue.subspan(k * cells.bits(), cells.bits());
    if (cells.ordered()) {
      std::ranges::reverse(cell);
      for (float& bit : cell) bit *= -1;
    } else {
      const auto own = static_cast<size_t>(cells.Read<float>(cell).front());
      const size_t others = letters - (own > 0), drawn = others > 0 ? 1 + random.Below(others) : 0;
      cells.Spell(drawn + (own > 0 && drawn >= own), cell);
    }
  }
}

Matrix<float> FlipAtRandom(const AttackJob& job, size_t count) {
  Matrix<float> cues = job.clean;
  for (size_t row = 0; row < cues.rows(); ++row) {
    Random random = job.RandomFor(row);
    (job.cells().grey() ? StepAtRandom : FlipCells)(job.cells(), count, random, cues.Row(row));
  }
  return cues;
}

}  // namespace robam
