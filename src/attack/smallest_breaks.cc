#include <algorithm>
#include <cmath>

#include "attack/attack.h"
#include "core/reject.h"
#include "kernels/threads/parallel.h"
#include "patterns/pattern_index.h"
#include "robam/evaluate.h"

namespace robam {
namespace {

// Bisects each cue's budget, all cues at once. Success need not be monotone in the budget, so the
// result is the smallest success that was seen, which is all that it claims to be.
std::vector<double> BisectLimits(const Target& target, DamageLimit::Unit unit, size_t first,
                                 size_t count) {
  const bool flips = unit == DamageLimit::kFlips;
  std::vector<ChosenAttack> attacks;
  for (const std::string name : {"rival", "shrink", "margin", "greedy"}) {
    attacks.emplace_back(name + (flips ? ":flips=0" : ":eps=0"), target.model);
  }
  AttackJob job = attacks.front().Job(target, first, count, 0, 0);

  // At the top of each range the cue can become its own negative.
  const double top = flips ? job.clean.cols() : 2, resolution = flips ? 1 : 1.0 / 128;
  std::vector<double> held(count, 0), broke(count, top + resolution);
  const std::vector<CueScore> clean = job.RecallFrom(job.clean);
  for (size_t row = 0; row < count; ++row) {
    if (!clean[row].recalled()) broke[row] = 0;
  }
  while (true) {
    bool open = false;
    for (size_t row = 0; row < count; ++row) {
      const double steps = std::floor((broke[row] - held[row]) / resolution / 2);
      job.limit.sizes[row] = held[row] + steps * resolution;
      open = open || steps > 0;
    }
    if (!open) break;
    std::vector<bool> failed(count);
    for (const ChosenAttack& attack : attacks) {
      const std::vector<CueScore> scores = job.RecallFrom(attack.attack->damage_cues(job));
      for (size_t row = 0; row < count; ++row) failed[row] = failed[row] || !scores[row].recalled();
    }
    for (size_t row = 0; row < count; ++row)
      (failed[row] ? broke : held)[row] = job.limit.sizes[row];
  }
  const double per_unit = job.cells().flips_per_unit();
  for (double& size : broke) size = size > top ? -1 : flips ? std::ceil(size / per_unit) : size;
  return broke;
}

}  // namespace

BreakingPoints SmallestBreaks(const Model& model, Side from, const Progress& progress) {
  const size_t count = model.pairs().size();
  const Target target{model, from, {.plain = true}};
  BreakingPoints breaks{std::vector<int>(count), std::vector<double>(count)};
  // Small batches, because each one is long and progress is reported between them.
  constexpr size_t kLargestBatch = 12;
  kernels::ParallelFor(
      count, std::min(kLargestBatch, EvenBatch(model.pairs(), count)),
      [&](size_t begin, size_t end) {
        std::ranges::copy(BisectLimits(target, DamageLimit::kFlips, begin, end - begin),
                          breaks.flips.begin() + begin);
        std::ranges::copy(BisectLimits(target, DamageLimit::kEps, begin, end - begin),
                          breaks.eps.begin() + begin);
      },
      [&](size_t done) {
        progress.Step(from == Side::kA ? "attacking from A" : "attacking from B", done, count);
      });
  return breaks;
}

BreakingPoints SmallestBreaks(const Model& model, Side from, const std::vector<size_t>& chosen,
                              const Progress& progress) {
  for (const size_t pair : chosen) {
    if (pair >= model.pairs().size()) Reject("the model has no pair {}", pair);
  }
  const Target target{model, from, {.plain = true}};
  BreakingPoints breaks{std::vector<int>(chosen.size()), std::vector<double>(chosen.size())};
  kernels::ParallelFor(
      chosen.size(), 1,
      [&](size_t at, size_t) {
        breaks.flips[at] = BisectLimits(target, DamageLimit::kFlips, chosen[at], 1).front();
        breaks.eps[at] = BisectLimits(target, DamageLimit::kEps, chosen[at], 1).front();
      },
      [&](size_t done) {
        progress.Step(from == Side::kA ? "attacking from A" : "attacking from B", done,
                      chosen.size());
      });
  return breaks;
}

}  // namespace robam
