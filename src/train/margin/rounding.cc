// Rounding each weight on its own adds noise that grows with the root of the width to every margin,
// and the least of a million margins takes the worst of it. Instead each weight in turn goes to the
// whole number that minimises the soft minimum sum exp(-margin / temperature), so it makes up for
// the errors of those before it. Further sweeps at falling temperatures win back most of the rest.
#include "train/margin/rounding.h"

#include <algorithm>

#include "kernels/passes/soft_minimum.h"
#include "kernels/threads/parallel.h"
#include "memory/matrix/fault_map.h"

namespace robam::margin {
namespace {

// Temperatures are in levels, so they suit any number of bits. Hotter sweeps give up the hardest
// bits for the sake of the many, and colder ones freeze.
constexpr int kRoundingSweeps = 30;
constexpr double kFirstTemperature = 2, kLastTemperature = 0.7;
// A margin this many temperatures above the least counts as if it were no farther. Its term would
// otherwise underflow, and nothing would stop a sweep from using up all of its lead.
constexpr float kFarthestLead = 30;
// A sweep runs over this many bands of rows by as many of columns.
constexpr size_t kSweepBands = 8;

void SetSweepTerms(const Matrix<float>& margins, const Matrix<float>& targets, float least,
                   float temperature, Matrix<float>& terms) {
  kernels::ParallelFor(margins.cols(), 256, [&](size_t begin, size_t end) {
    for (size_t k = begin; k < end; ++k) {
      for (size_t i = 0; i < margins.rows(); ++i) {
        const float lead = std::min((margins(i, k) - least) / temperature, kFarthestLead);
        terms(k, i) = targets(i, k) * std::exp(-lead);
      }
    }
  });
}

// Blocks that share no row and no column touch different constraints, so each diagonal of blocks
// runs in parallel, and the result is the same on any number of threads.
void SweepAllBlocks(const kernels::SoftMinimumSweep& sweep) {
  const auto band = [](size_t index, size_t size) {
    return kernels::IndexRange{index * size / kSweepBands, (index + 1) * size / kSweepBands};
  };
  const size_t bands_per_task = sweep.weights.size() < (size_t{1} << 16) ? kSweepBands : 1;
  for (size_t diagonal = 0; diagonal < kSweepBands; ++diagonal) {
    kernels::ParallelFor(kSweepBands, bands_per_task, [&](size_t begin, size_t end) {
      for (size_t index = begin; index < end; ++index) {
        kernels::DescendSoftMinimum(sweep, band(index, sweep.weights.rows()),
                                    band((index + diagonal) % kSweepBands, sweep.weights.cols()));
      }
    });
  }
}

}  // namespace

Matrix<float> RoundWeights(const Problem& problem, Matrix<float> weights, int weight_bits,
                           TimeBudget& budget, const std::optional<PerSide<double>>& enough) {
  const int full_scale = FullScale(weight_bits);
  const bool signs_only = weight_bits == 1;
  const double level_spacing = signs_only ? 2 : 1;
  const auto scale = static_cast<float>(full_scale);
  for (size_t j = 0; j < weights.rows(); ++j) {
    for (size_t k = 0; k < weights.cols(); ++k) {
      weights(j, k) = problem.IsStuck(j, k)
                          ? static_cast<float>(StuckLevel(problem.stuck()(j, k), full_scale))
                          : weights(j, k) * scale;
    }
  }
  PerSide<Matrix<float>> terms;
  for (const Side side : kSides)
    terms[side] = {problem.width(side), kernels::PaddedPairs(problem.size())};
  const auto margins_to_spare = [&] {
    PerConstraint margins = problem.Margins(weights, full_scale);
    for (const Side from : kSides) {
      const auto needed = static_cast<float>(enough ? (*enough)[from] * full_scale : 0);
      for (float& margin : margins[from].values()) margin -= needed;
    }
    return margins;
  };
  PerConstraint margins = margins_to_spare();
  Matrix<float> best;
  float best_margin = 0;
  for (int done = 0; done < kRoundingSweeps; ++done) {
    const auto temperature = static_cast<float>(
        level_spacing * kFirstTemperature *
        std::pow(kLastTemperature / kFirstTemperature, done / (kRoundingSweeps - 1.0)));
    const float least = Least(margins);
    for (const Side from : kSides) {
      SetSweepTerms(margins[from], problem.targets(from), least, temperature,
                    terms[Opposite(from)]);
    }
    SweepAllBlocks({weights, problem.stuck(), terms.a, terms.b, temperature, scale, signs_only});
    margins = margins_to_spare();
    if (const float margin = Least(margins); best.empty() || margin >= best_margin) {
      best = weights;
      best_margin = margin;
    }
    if (enough && best_margin > 0) break;
    if (!budget.Continue("rounding the weights", done + 1, kRoundingSweeps)) break;
  }
  return best;
}

}  // namespace robam::margin
