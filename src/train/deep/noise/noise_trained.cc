// The tied deep network, trained on damaged cues until the clean pairs are stored.
#include <algorithm>
#include <cmath>

#include "core/reject.h"
#include "kernels/passes/lane_sum.h"
#include "search/pattern_index.h"
#include "train/deep/deep_loss.h"
#include "train/deep/deep_start.h"
#include "train/deep/guard.h"
#include "train/deep/noise/damaged_cues.h"
#include "train/deep/noise/mean_damped_adam.h"
#include "train/deep/training_run.h"

namespace robam {
namespace {

constexpr double kNoiseLearningRate = 0.002;
constexpr int64_t kEpochsPerStorageCheck = 25;
// Past the planned epochs, training ends after this many checks without progress.
constexpr int64_t kNoisePatience = 8;

// Backpropagation of a squared hinge loss from damaged cues, through any tied network.
class NoiseLearner {
 public:
  // Takes distinct patterns, which must outlive it.
  NoiseLearner(Layers<float> start, const PerSide<Matrix<float>>& patterns,
               const PerSide<CueShifts>& shifts, uint64_t seed)
      : layers_(std::move(start)),
        gradient_(ZerosLike(layers_)),
        patterns_(patterns),
        cues_{{patterns.a, shifts.a, Random(seed, {1})}, {patterns.b, shifts.b, Random(seed, {2})}},
        passes_{{layers_, Side::kA, DamagedCues::BatchSize(patterns.a.rows())},
                {layers_, Side::kB, DamagedCues::BatchSize(patterns.b.rows())}} {
    for (size_t k = 0; k < layers_.size(); ++k) {
      const size_t rows = layers_[k].rows(), cols = layers_[k].cols();
      if (k > 0 && k + 1 == layers_.size()) {
        optimisers_.emplace_back(MeanPattern(patterns.b), rows, kernels::kTransposed);
      } else {
        // A mean of zero leaves the inner matrices to plain Adam.
        optimisers_.emplace_back(k == 0 ? MeanPattern(patterns.a) : Matrix<float>(1, rows), cols,
                                 kernels::kPlain);
      }
    }
  }
  NoiseLearner(const NoiseLearner&) = delete;

  // One step on a fresh batch from each side, at `pace` times the usual rate. Returns its loss.
  double Step(double damage, double pace) {
    for (Matrix<float>& gradient : gradient_) std::ranges::fill(gradient.values(), 0);
    double loss = 0;
    for (const Side side : kSides) {
      Matrix<float>& fields = passes_[side].Forward(cues_[side].Draw(damage));
      const Matrix<float>& partners = patterns_[Opposite(side)];
      for (size_t row = 0; row < fields.rows(); ++row) {
        const float* partner = partners.Row(row % partners.rows()).data();
        const std::span<float> field = fields.Row(row);
        for (size_t bit = 0; bit < field.size(); ++bit) {
          const float gap = 1 - partner[bit] * field[bit];
          field[bit] = -partner[bit] * (gap + std::abs(gap)) / 2;
        }
      }
      const float* slopes = fields.data();
      loss += kernels::LaneSum(fields.size(), [&](size_t i) { return slopes[i] * slopes[i]; }) /
              fields.size();
      passes_[side].Backward(2.0F / fields.size(), gradient_);
    }
    for (size_t k = 0; k < layers_.size(); ++k) {
      optimisers_[k].Step(layers_[k], gradient_[k], pace * kNoiseLearningRate);
    }
    return loss;
  }
  const Layers<float>& layers() const { return layers_; }

 private:
  Layers<float> layers_, gradient_;
  const PerSide<Matrix<float>>& patterns_;
  PerSide<DamagedCues> cues_;
  PerSide<TiedPass<float>> passes_;
  std::vector<MeanDampedAdam> optimisers_;
};

// A pair that is given twice is trained once.
PerSide<Matrix<float>> DistinctPatterns(const Pairs& pairs) {
  std::vector<size_t> distinct;
  for (size_t pair = 0; pair < pairs.size(); ++pair) {
    if (pairs.group(pair) == pair) distinct.push_back(pair);
  }
  return {Matrix<float>::FromRows(pairs.bits(Side::kA), distinct),
          Matrix<float>::FromRows(pairs.bits(Side::kB), distinct)};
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
