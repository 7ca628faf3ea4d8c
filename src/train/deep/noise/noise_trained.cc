// The tied deep network, trained on damaged cues until the clean pairs are stored.
#include <algorithm>
#include <cmath>

#include "core/reject.h"
#include "search/pattern_index.h"
#include "train/deep/deep_loss.h"
#include "train/deep/deep_start.h"
#include "train/deep/guard.h"
#include "train/deep/noise/learner.h"
#include "train/deep/training_run.h"

namespace robam {
namespace {

constexpr int64_t kEpochsPerStorageCheck = 25;
// Past the planned epochs, training ends after this many checks without progress.
constexpr int64_t kNoisePatience = 8;

// A pair that is given twice is trained once.
PerSide<Matrix<float>> DistinctPatterns(const Pairs& pairs) {
  PerSide<Matrix<float>> patterns;
  for (const Side side : kSides) {
    std::vector<float> values;
    for (size_t pair = 0; pair < pairs.size(); ++pair) {
      const auto bits = pairs.bits(side).Row(pair);
      if (pairs.group(pair) == pair) values.insert(values.end(), bits.begin(), bits.end());
    }
    const size_t rows = values.size() / pairs.width(side);
    patterns[side] = {rows, pairs.width(side), std::move(values)};
  }
  return patterns;
}

void TrainOnDamage(NoiseLearner& learner, const TrainingJob& job,
                   const PerSide<Matrix<float>>& patterns, TrainingRun& run) {
  const int64_t planned = job.options.Integer("epochs");
  WrongBitTrend trend;
  for (int64_t epoch = 1;; ++epoch) {
    // Storing comes first: past the plan the damage fades, and the rate stays low.
    const double fading = std::exp2(-std::max<int64_t>(0, epoch - planned) / 50.0);
    const double pace =
        epoch > planned ? 0.3 : std::min({1.0, epoch / 10.0, 2.1 - 2.0 * epoch / planned});
    const double loss = learner.Step(fading * job.options.Real("damage"), pace);
    if (!std::isfinite(loss)) Reject("the loss overflowed at epoch {}. Lower start-scale", epoch);
    run.summary().history["loss"].push_back(loss);

    const int64_t checks_left = kNoisePatience - trend.idle_checks();
    const bool go_on =
        run.Continue("training on damaged cues", epoch,
                     epoch < planned ? planned : epoch + checks_left * kEpochsPerStorageCheck);
    if (go_on && (planned - epoch) % kEpochsPerStorageCheck != 0) continue;
    const Layers<float>& layers = learner.layers();
    const size_t wrong_bits = BidirectionalLoss(layers, patterns).Evaluate({}, nullptr).wrong_bits;
    // A batch's loss is noisy, so of equally good weights the later are the better.
    run.Offer(layers, wrong_bits, -epoch);
    if (epoch >= planned) trend.Add(wrong_bits);
    if (!go_on || (epoch >= planned && wrong_bits == 0) || trend.idle_checks() == kNoisePatience) {
      return;
    }
  }
}

PerSide<CueShifts> ShiftsToLearn(const TrainingJob& job) {
  PerSide<CueShifts> shifts;
  const int pixels = job.options.Has("damage-shift") ? job.options.Integer("damage-shift") : 0;
  if (pixels == 0) return shifts;
  for (const Side side : kSides) {
    if (!HasRowsAndColumns(job.pairs, side)) continue;
    shifts[side] = {pixels, job.pairs.patterns(side).shape,
                    1.0F * IndexOf(job.pairs, side).paper()};
  }
  if (shifts.a.pixels + shifts.b.pixels == 0) {
    Reject(
        "damage-shift needs a side with rows and columns. Leave it out, or train on pictures or "
        "with --size");
  }
  if (job.options.Real("damage") == 0) Reject("damage 0 turns damage-shift off too. Leave one out");
  return shifts;
}

// A local code is the guard, beside a narrow network that answers beyond the guard's radii.
Trained TrainNoiseTrained(const TrainingJob& job) {
  const bool local = job.options.Text("code") == "local";
  TrainingRun run(job);
  const PerSide<Matrix<float>> patterns = DistinctPatterns(job.pairs);
  const PerSide<CueShifts> shifts = ShiftsToLearn(job);
  const size_t hidden = local ? 5 * job.pairs.size() / 4 + 11 : DescentHiddenWidth(job.pairs);
  // The best weights so far are kept apart, so training may be cut short anywhere.
  std::ignore = run.Run([&] {
    NoiseLearner learner(StartingLayers(job, patterns, hidden), patterns, shifts, job.seed);
    if (local) RequireGuardable(learner.layers().size());
    TrainOnDamage(learner, job, patterns, run);
  });
  Summary& summary = run.summary();
  if (!run.stopped()) {
    summary.stop_reason =
        run.fewest_wrong_bits() == 0 ? "every pair is stored" : "progress stalled";
  }
  summary.facts = {{"epochs", static_cast<int64_t>(summary.history["loss"].size())}};
  const Trained trained = run.Finish(FloatPatterns(job.pairs));
  return local && !job.options.Flag("guard") ? WithGuard(trained, job.pairs) : trained;
}

}  // namespace

Method NoiseTrainedMethod() {
  return {
      "noise-trained", MemoryKind::kDeep,
      "a tied network trained on noisy, flipped and masked cues; the deep method for heavy damage",
      WithStartOptions(
          {{.name = "code",
            .type = OptionType::kText,
            .help = "local is the guard beside a narrower network than that of distributed",
            .default_value = "distributed",
            .choices = {"distributed", "local"}},
           {"epochs", OptionType::kInteger,
            "epochs on fully damaged cues; more follow, with fading damage, if bits are still "
            "wrong",
            "400", 1, 1e7},
           {"damage", OptionType::kReal, "scales the damage done to the training cues", "1", 0,
            1.5},
           {"damage-shift", OptionType::kInteger,
            "also moves the training cues of a picture by up to so many pixels along each axis", "",
            0, kMaxShift},
           TimeLimitOption()}),
      TrainNoiseTrained};
}

}  // namespace robam
