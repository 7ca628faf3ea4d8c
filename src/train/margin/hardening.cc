// The splitting of solver.cc with another objective. The least margin only has to reach a floor,
// and three terms share what that frees:
//
//   - Every margin is pulled up towards an aim, since damage strikes all bits alike.
//   - The weights decay, since noise in a cue reaches a field in proportion to their length.
//   - A logistic loss on damaged cues spreads each bit's evidence, so that no mask hides it all.
//
// The last has no proximal step, and enters by its gradient, as in Davis and Yin's splitting.
#include "train/margin/hardening.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "kernels/passes/tanh.h"
#include "kernels/products/multiply.h"
#include "kernels/threads/parallel.h"
#include "train/deep/noise/damaged_cues.h"
#include "train/deep/noise/mean_damped_adam.h"
#include "train/margin/projection.h"

namespace robam::margin {
namespace {

// The damage fades out over the second of these spans, and in the third the margins settle.
constexpr int kDamagedSteps = 60, kFadingSteps = 40, kSettlingSteps = 40;
// Where the aims still hold a margin under its floor, further steps lower them.
constexpr int kMostExtraSteps = 200;
constexpr float kAimKept = 0.99F, kNearFloor = 0.97F;
constexpr float kHardeningRelaxation = 1.7F;
constexpr float kWeightKept = 0.96F, kPullToAim = 0.3F;  // In each step.
// In the units of MarginUnits().
constexpr float kAim = 0.65F, kLossSoftness = 0.055F;
// Damaged pictures drift towards the mean pattern and lose their ink, so a bit aims higher where it
// differs from most patterns and lower where it agrees.
constexpr float kRareBitBonus = 0.25F;
// The damage is a little above that of noise-trained. Its rate is for each pair.
constexpr float kDamageStrength = 1.2F, kDamageRate = 0.3F;

// The size of the margins that the pairs leave room for: weights of -1 and +1 give random pairs a
// mean margin of 0.8 width / sqrt(pairs). Near twins allow less, and aims out of all proportion to
// their distance would drive every weight to its limit.
PerSide<float> MarginUnits(const Problem& problem, int ceiling) {
  PerSide<float> units;
  for (const Side from : kSides) {
    units[from] = static_cast<float>(
        std::min(problem.width(from) / std::sqrt(problem.size()), 8.0 * (ceiling + 1)));
  }
  return units;
}

PerConstraint MarginAims(const Problem& problem, const PerSide<float>& units) {
  PerConstraint aims = problem.Zeros();
  for (const Side from : kSides) {
    const Matrix<float>& targets = problem.targets(from);
    const Matrix<float> mean = MeanPattern(targets);
    for (size_t i = 0; i < targets.rows(); ++i) {
      for (size_t k = 0; k < targets.cols(); ++k) {
        aims[from](i, k) = kAim * units[from] * (1 - kRareBitBonus * targets(i, k) * mean(0, k));
      }
    }
  }
  return aims;
}

bool ReachesFloors(const Problem& problem, const Matrix<float>& weights,
                   const PerSide<double>& floors) {
  const PerConstraint margins = problem.Margins(weights, 1);
  return std::ranges::all_of(kSides, [&](Side from) {
    return std::ranges::min(margins[from].values()) >= kNearFloor * floors[from];
  });
}

// Adds to `sum` a step down the gradient of sum log(1 + exp(-margin / softness)) over the cues.
void DescendOnCues(const Problem& problem, Side from, const Matrix<float>& cues,
                   const Matrix<float>& weights, float unit, double fade, Matrix<float>& sum) {
  using kernels::kPlain, kernels::kTransposed;
  const bool from_a = from == Side::kA;
  Matrix<float> pulls = kernels::Product(cues, kPlain, weights, from_a ? kPlain : kTransposed);
  const float steepness = 0.5F / (kLossSoftness * unit);
  for (float& field : pulls.values()) field *= steepness;
  kernels::Tanh(pulls.values());
  for (size_t row = 0; row < pulls.rows(); ++row) {
    const float* target = problem.targets(from).Row(row % problem.size()).data();
    for (float& pull : pulls.Row(row)) pull = (*target++ - pull) / 2;
  }
  const double rate =
      fade * kDamageRate * unit / problem.width(from) * problem.size() / cues.rows();
  kernels::Multiply(from_a ? cues : pulls, kTransposed, from_a ? pulls : cues, kPlain, sum, rate,
                    1);
}

}  // namespace

Matrix<float> Harden(const Problem& problem, const PerSide<double>& floors, int ceiling,
                     uint64_t seed, TimeBudget& budget) {
  std::optional<Projection> projection;
  if (!budget.Run([&] { projection.emplace(problem); })) return {};
  const PerSide<float> units = MarginUnits(problem, ceiling);
  const PerConstraint aims = MarginAims(problem, units);
  const auto cues_of = [&](Side side) {
    return DamagedCues(problem.patterns(side), {}, Random(seed, {static_cast<uint64_t>(side)}));
  };
  PerSide<DamagedCues> cues{cues_of(Side::kA), cues_of(Side::kB)};

  Matrix<float> state(problem.width(Side::kA), problem.width(Side::kB));
  Matrix<float> weights = state, reflected = state;
  PerConstraint margin_state = problem.Zeros(), margins = margin_state, wished = margin_state;
  const int steps = kDamagedSteps + kFadingSteps + kSettlingSteps;
  float aim_share = 1;
  for (int step = 0; step < steps + kMostExtraSteps; ++step) {
    if (!budget.Continue("training on damaged cues", std::min(step, steps), steps)) return {};
    kernels::ParallelFor(state.size(), size_t{1} << 14, [&](size_t begin, size_t end) {
      for (size_t n = begin; n < end; ++n) {
        weights.data()[n] = std::min(std::max(kWeightKept * state.data()[n], -1.0F), 1.0F);
      }
      problem.RestoreStuck(weights, begin, end);
      for (size_t n = begin; n < end; ++n)
        reflected.data()[n] = 2 * weights.data()[n] - state.data()[n];
    });
    if (step >= steps) {
      if (step % 10 == 0 && ReachesFloors(problem, weights, floors)) break;
      aim_share *= kAimKept;
    }
    const double fade = std::min(1.0, 1 - static_cast<double>(step - kDamagedSteps) / kFadingSteps);
    for (const Side from : kSides) {
      if (fade > 0) {
        const Matrix<float>& batch = cues[from].Draw(kDamageStrength);
        DescendOnCues(problem, from, batch, weights, units[from], fade, reflected);
      }
      for (size_t n = 0; n < margins[from].size(); ++n) {
        const float old = margin_state[from].data()[n];
        const float pulled =
            old + kPullToAim * std::max(aim_share * aims[from].data()[n] - old, 0.0F);
        margins[from].data()[n] = std::max(pulled, static_cast<float>(floors[from]));
        wished[from].data()[n] =
            problem.targets(from).data()[n] * (2 * margins[from].data()[n] - old);
      }
    }
    // state += relaxation (projection(reflected) - weights), and likewise for the margins.
    const PerConstraint fields = projection->Apply(reflected, wished, kHardeningRelaxation, state);
    for (size_t n = 0; n < state.size(); ++n) {
      state.data()[n] += kHardeningRelaxation * (reflected.data()[n] - weights.data()[n]);
    }
    for (const Side from : kSides) {
      for (size_t n = 0; n < margins[from].size(); ++n) {
        const float margin = problem.targets(from).data()[n] * fields[from].data()[n];
        margin_state[from].data()[n] += kHardeningRelaxation * (margin - margins[from].data()[n]);
      }
    }
  }
  return weights;
}

}  // namespace robam::margin
