// Subspace rotation, restarted until it stores the pairs or clearly will not.
#include <algorithm>

#include "train/deep/deep_loss.h"
#include "train/deep/deep_start.h"
#include "train/deep/rotation/subspace_rotation.h"
#include "train/deep/training_run.h"

namespace robam {
namespace {

// How long an attempt waits, and how wide it is. Leaning goes on mending bits where the printed
// algorithm has stalled, and needs little more than a unit for each pair.
struct SraPlan {
  double gain;           // The wrong bits must fall below this share of their least so far,
  int patience;          // within this many epochs,
  int patience_if_many;  // or this many while every pair has over ten.
  double units_per_pair, spare_units;
  size_t multiple;  // Of which the width is one.
  double mendable;  // The most wrong bits for each pair that another start may mend.
};

SraPlan PlanOfSra(const TrainingJob& job) {
  return job.options.Real("lean") > 0 ? SraPlan{0.99, 30, 8, 1.25, 10, 8, 0.1}
                                      : SraPlan{0.9, 4, 1, 6.25, 0, 32, 0.5};
}

// Spare width carries only noise, so the first attempt takes about the least that stores. Beyond
// the narrower end there is nothing to gain, since only the outer sides are ever rotated.
size_t SraHiddenWidth(const Pairs& pairs, const SraPlan& plan, int attempt) {
  const size_t wanted = (plan.units_per_pair * pairs.size() + plan.spare_units) * (5 + attempt) / 5;
  return std::min({(wanted + plan.multiple - 1) / plan.multiple * plan.multiple,
                   pairs.width(Side::kA), pairs.width(Side::kB)});
}

// A given model serves for the first attempt, and fixes the depth of the others.
Layers<float> SraStart(const TrainingJob& job, uint64_t attempt) {
  const size_t hidden = SraHiddenWidth(job.pairs, PlanOfSra(job), attempt);
  std::vector<size_t> widths = LayerWidths(job, hidden);
  if (job.options.Has("start-from")) {
    Layers<float> given = LayersOfGivenModel(job);
    widths = WidthsOf(given);
    RequireRotationMemory(widths, job.pairs.size());
    if (attempt == 0) return given;
    std::fill(widths.begin() + 1, widths.end() - 1, hidden);
  }
  RequireRotationMemory(widths, job.pairs.size());
  Random random(job.seed, {attempt});
  return OrthogonalLayers(widths, random, job.progress);
}

// Rotates until the pairs are stored or progress stalls.
void SraAttempt(SubspaceRotation& network, const TrainingJob& job, TrainingRun& run) {
  const int64_t epochs = job.options.Integer("epochs");
  const SraPlan plan = PlanOfSra(job);
  size_t fewest = std::numeric_limits<size_t>::max();
  for (int64_t epoch = 1, last_gain = 0; epoch <= epochs; ++epoch) {
    LossTerms terms;
    if (!run.Run([&] { terms = network.Epoch(); })) break;
    run.summary().history["loss"].push_back(terms.Total({}));
    run.summary().history["wrong_bits"].push_back(terms.wrong_bits);
    run.Offer(network.layers(), terms.wrong_bits, terms.Total({}));
    if (terms.wrong_bits < plan.gain * fewest) last_gain = epoch;
    fewest = std::min(fewest, terms.wrong_bits);
    // Waiting can mend the last few bits, but never many in every pair.
    const int64_t last =
        last_gain + (fewest > 10 * job.pairs.size() ? plan.patience_if_many : plan.patience);
    if (fewest == 0 || !run.Continue("rotating", epoch, std::min(epochs, last)) || epoch >= last)
      break;
  }
}

Trained TrainSra(const TrainingJob& job) {
  TrainingRun run(job);
  const PerSide<Matrix<float>> patterns = FloatPatterns(job.pairs);
  int64_t attempts = 0;
  while (attempts < job.options.Integer("attempts")) {
    std::optional<SubspaceRotation> network;
    if (!run.Run([&] {
          network.emplace(SraStart(job, attempts++), patterns, job.options.Real("lean"));
        }))
      break;
    SraAttempt(*network, job, run);
    // Another start mends a few stray bits, but not many. A given model may
    // just be too narrow.
    const bool was_given = attempts == 1 && job.options.Has("start-from");
    const bool hopeless =
        !was_given && run.fewest_wrong_bits() > 2 + PlanOfSra(job).mendable * job.pairs.size();
    if (run.fewest_wrong_bits() == 0 || hopeless || run.stopped()) break;
  }
  Summary& summary = run.summary();
  if (!run.stopped()) {
    summary.stop_reason =
        run.fewest_wrong_bits() == 0 ? "every pair is stored" : "rotating left some bits wrong";
  }
  summary.facts = {{"attempts", attempts},
                   {"epochs", static_cast<int64_t>(summary.history["loss"].size())}};
  return run.Finish(patterns);
}

}  // namespace

Method SraMethod() {
  return {"sra", MemoryKind::kDeep,
          "rotates orthogonal matrices into place, with no gradient; fast, for hundreds of pairs",
          WithShapeOptions(
              {{"lean", OptionType::kReal,
                "how hard the rotations lean on bits that are nearly wrong; 0 is the paper's "
                "algorithm",
                "1", 0, 4},
               {"epochs", OptionType::kInteger, "the most epochs in an attempt", "100", 1, 1e7},
               OptionSpec{"attempts", OptionType::kInteger,
                          "the most fresh starts, each wider unless hidden is given", "8", 1, 1000}
                   .As(OptionRole::kAttempts),
               StartFromOption(),
               TimeLimitOption()}),
          TrainSra};
}

}  // namespace robam
