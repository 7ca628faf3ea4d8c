// The bidirectional subspace rotation algorithm (Lin, Yeap, Kiringa and Zhang 2025, Algorithm 1).
#include <algorithm>

#include "kernels/tanh.h"
#include "robam/limits.h"
#include "train/deep_loss.h"
#include "train/deep_start.h"
#include "train/procrustes.h"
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

class SubspaceRotation {
 public:
  SubspaceRotation(Layers<float> layers, const PerSide<Matrix<float>>& patterns)
      : layers_(std::move(layers)),
        patterns_(patterns),
        passes_{{layers_, Side::kA, patterns.a.rows()}, {layers_, Side::kB, patterns.b.rows()}} {}

  const Layers<float>& layers() const { return layers_; }

  // Also brings the signals up to date, so it comes before each epoch.
  LossTerms Measure() {
    LossTerms terms;
    for (const Side side : kSides) {
      terms.mse[side] = ToResiduals(passes_[side].Forward(patterns_[side]),
                                    patterns_[Opposite(side)], terms.wrong_bits);
    }
    return terms;
  }

  // From the centre outwards, A's side and then B's. A matrix in the very centre gets both turns.
  void Epoch() {
    for (size_t step = (layers_.size() + 1) / 2; step-- > 0;) {
      for (const Side side : kSides) Rotate(side, step);
    }
  }

 private:
  // Turns the outer side of the matrix `step` from the `near` end, so that the signal which comes
  // through it from the far end lines up with the one arriving from the near end.
  void Rotate(Side near, size_t step) {
    using kernels::kPlain, kernels::kTransposed, kernels::Multiply, kernels::Product;
    TiedPass<float>& far = passes_[Opposite(near)];
    const size_t through = layers_.size() - step;
    // Matrices outside this one and its mirror image have not turned yet in this epoch.
    far.Advance(step, through);
    auto arriving = Matrix<float>::From(far.signal(through));
    if (step == 0) kernels::Tanh(arriving.values());  // A pass leaves the ends linear.

    const ThinRotation rotation = BestRotation(passes_[near].signal(step), arriving);
    const auto basis = Matrix<float>::From(rotation.basis);
    const auto turn = Matrix<float>::From(rotation.turn);
    Matrix<float>& layer = layers_[passes_[near].Index(step)];
    const Matrix<float> within =
        Product(basis, kPlain, layer, near == Side::kA ? kPlain : kTransposed);
    const Matrix<float> change = Product(turn, kPlain, within, kPlain);
    if (near == Side::kA) {
      Multiply(basis, kTransposed, change, kPlain, layer, 1, 1);
    } else {
      Multiply(change, kTransposed, basis, kPlain, layer, 1, 1);
    }
  }

  Layers<float> layers_;
  const PerSide<Matrix<float>>& patterns_;
  PerSide<TiedPass<float>> passes_;
};

// Rotates until the pairs are stored or progress stalls, and returns the fewest wrong bits seen.
size_t SraAttempt(SubspaceRotation& network, int64_t epochs, TrainingRun& run) {
  size_t fewest = network.Measure().wrong_bits;
  for (int64_t epoch = 1, last_gain = 0; epoch <= epochs; ++epoch) {
    network.Epoch();
    const LossTerms terms = network.Measure();
    run.summary().history["loss"].push_back(terms.Total({}));
    run.summary().history["wrong_bits"].push_back(terms.wrong_bits);
    run.Offer(network.layers(), terms.wrong_bits, terms.Total({}));
    if (epoch == 1 || terms.wrong_bits < 0.9 * fewest) last_gain = epoch;
    fewest = epoch == 1 ? terms.wrong_bits : std::min(fewest, terms.wrong_bits);
    if (fewest == 0 || epoch == last_gain + kSraPatience) break;
    if (!run.Continue("rotating", epoch, std::min(epochs, last_gain + kSraPatience))) break;
  }
  return fewest;
}

Trained TrainSra(const TrainingJob& job) {
  const size_t count = job.pairs.size();
  // A rotation needs about 8 copies, in double, of a basis for both signals.
  const auto require_memory = [&](const std::vector<size_t>& widths) {
    RequireNetworkMemory(widths, 4, count);
    RequireMemory(8.0 * sizeof(double) * 2 * count * std::ranges::max(widths), "rotating");
  };
  require_memory(LayerWidths(job, SraHiddenWidth(job.pairs, 0)));
  const PerSide<Matrix<float>> patterns = FloatPatterns(job.pairs);
  TrainingRun run(job);
  int64_t attempts = 0;
  while (attempts < job.options.Integer("attempts")) {
    const std::vector<size_t> widths = LayerWidths(job, SraHiddenWidth(job.pairs, attempts));
    require_memory(widths);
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
