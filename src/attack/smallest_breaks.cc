#include <algorithm>
#include <cmath>
#include <numeric>

#include "attack/attack.h"
#include "core/reject.h"
#include "kernels/threads/parallel.h"
#include "robam/evaluate.h"

namespace robam {
namespace {

// Bisects each cue's budget, all cues at once. Success need not be monotone in the budget, so the
// result is the smallest success that was seen, which is all that it claims to be.
std::vector<double> BisectLimits(const Target& target, DamageLimit::Unit unit,
                                 std::span<const size_t> chosen) {
  const size_t count = chosen.size();
  const bool flips = unit == DamageLimit::kFlips;
  std::vector<ChosenAttack> attacks;
  for (const std::string name : {"rival", "shrink", "margin", "greedy"}) {
    attacks.emplace_back(name + (flips ? ":flips=0" : ":eps=0"), target.model);
  }
  AttackJob job = attacks.front().Job(target, chosen, 0, 0);

  // At the top of each range the cue can become its own negative.
  const double top = flips ? job.clean.cols() : 2, resolution = flips ? 1 : 1.0 / 128;
  std::vector<double> held(count, 0), broke(count, top + resolution);
  const std::vector<CueScore> clean = job.RecallFrom(job.clean);
  for (size_t row = 0; row < count; ++row) {
    if (!clean[row].recalled) broke[row] = 0;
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
      const std::vector<CueScore> scores = job.RecallFrom(job.DamagedBy(*attack.attack));
      for (size_t row = 0; row < count; ++row) failed[row] = failed[row] || !scores[row].recalled;
    }
    for (size_t row = 0; row < count; ++row)
      (failed[row] ? broke : held)[row] = job.limit.sizes[row];
  }
  const double per_unit = job.space().cells().flips_per_unit();
  for (double& size : broke) size = size > top ? -1 : flips ? std::ceil(size / per_unit) : size;
  return broke;
}

}  // namespace

BreakingPoints SmallestBreaks(const Model& model, Side from, const Progress& progress) {
  std::vector<size_t> all(model.pairs().size());
  std::iota(all.begin(), all.end(), 0);
  return SmallestBreaks(model, from, all, progress);
}

BreakingPoints SmallestBreaks(const Model& model, Side from, const std::vector<size_t>& chosen,
                              const Progress& progress) {
  for (const size_t pair : chosen) {
    if (pair >= model.pairs().size()) Reject("the model has no pair {}", pair);
  }
  const size_t count = chosen.size();
  const Target target{model, from, {.plain = true}};
  BreakingPoints breaks{std::vector<int>(count), std::vector<double>(count)};
  // Small batches, because each one is long and progress is reported between them.
  constexpr size_t kLargestBatch = 12;
  kernels::ParallelFor(
      count, EvenBatch(model.pairs(), count, kLargestBatch),
      [&](size_t begin, size_t end) {
        const auto batch = std::span(chosen).subspan(begin, end - begin);
        std::ranges::copy(BisectLimits(target, DamageLimit::kFlips, batch),
                          breaks.flips.begin() + begin);
        std::ranges::copy(BisectLimits(target, DamageLimit::kEps, batch),
                          breaks.eps.begin() + begin);
      },
      [&](size_t done) {
        progress.Step(from == Side::kA ? "attacking from A" : "attacking from B", done, count);
      });
  return breaks;
}

}  // namespace robam
