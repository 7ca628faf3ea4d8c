// Subspace rotation, restarted until it stores the pairs or clearly will not.
#include <algorithm>

#include "train/deep_loss.h"
#include "train/deep_start.h"
#include "train/subspace_rotation.h"
#include "train/training_run.h"

namespace robam {
namespace {

// An attempt ends after this many epochs without a tenth fewer wrong bits.
constexpr int kSraPatience = 4;

// Spare width carries only noise, so the first attempt takes about the least that stores. Beyond
// the narrower end there is nothing to gain, since only the outer sides are ever rotated.
size_t SraHiddenWidth(const Pairs& pairs, int attempt) {
  const size_t wanted = pairs.size() * (25 + 5 * attempt) / 4;
  return std::min({(wanted + 31) / 32 * 32, pairs.width(Side::kA), pairs.width(Side::kB)});
}

// Rotates until the pairs are stored or progress stalls, and returns the fewest wrong bits seen.
size_t SraAttempt(SubspaceRotation& network, int64_t epochs, TrainingRun& run) {
  size_t fewest = std::numeric_limits<size_t>::max();
  for (int64_t epoch = 1, last_gain = 0; epoch <= epochs; ++epoch) {
    const LossTerms terms = network.Epoch();
    run.summary().history["loss"].push_back(terms.Total({}));
    run.summary().history["wrong_bits"].push_back(terms.wrong_bits);
    run.Offer(network.layers(), terms.wrong_bits, terms.Total({}));
    if (terms.wrong_bits < 0.9 * fewest) last_gain = epoch;
    fewest = std::min(fewest, terms.wrong_bits);
    if (fewest == 0 || epoch == last_gain + kSraPatience) break;
    if (!run.Continue("rotating", epoch, std::min(epochs, last_gain + kSraPatience))) break;
  }
  return fewest;
}

Trained TrainSra(const TrainingJob& job) {
  const size_t count = job.pairs.size();
  RequireRotationMemory(LayerWidths(job, SraHiddenWidth(job.pairs, 0)), count);
  const PerSide<Matrix<float>> patterns = FloatPatterns(job.pairs);
  TrainingRun run(job);
  int64_t attempts = 0;
  while (attempts < job.options.Integer("attempts")) {
    const std::vector<size_t> widths = LayerWidths(job, SraHiddenWidth(job.pairs, attempts));
    RequireRotationMemory(widths, count);
    Random random(job.seed, {static_cast<uint64_t>(attempts++)});
    SubspaceRotation network(OrthogonalLayers(widths, random, job.progress), patterns);
    const size_t wrong_bits = SraAttempt(network, job.options.Integer("epochs"), run);
    // Another start mends a few stray bits, but not one in every other pair.
    if (wrong_bits == 0 || run.stopped() || run.fewest_wrong_bits() > 2 + count / 2) break;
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
          "rotates orthogonal matrices into place, with no gradient; fast, for some tens of pairs",
          WithShapeOptions(
              {{"epochs", OptionType::kInteger, "the most epochs in an attempt", "100", 1, 1e7},
               {"attempts", OptionType::kInteger,
                "the most fresh starts, each wider unless hidden is given", "8", 1, 1000},
               DeepTimeLimitOption()}),
          TrainSra};
}

}  // namespace robam
