// Bidirectional backpropagation with full-batch Adam, in the five strategies of Lin, Yeap, Kiringa
// and Zhang (2025). They differ only in which terms of the loss they switch on.
#include <algorithm>
#include <cmath>
#include <functional>

#include "core/reject.h"
#include "kernels/passes/adam.h"
#include "train/deep/backprop/two_matrix_loss.h"
#include "train/deep/deep_loss.h"
#include "train/deep/deep_start.h"
#include "train/deep/training_run.h"

namespace robam {
namespace {

// The first gradients are far larger than the later ones. With the usual 0.999, Adam remembers
// them and crawls.
constexpr double kBackpropSquareDecay = 0.9;
// Epochs without progress that end the first fit, and that end training once it is past its plan.
constexpr int64_t kFittingPatience = 25;
constexpr int64_t kBackpropPatience = 150;
// A loss this many times the first is not a passing spike.
constexpr double kDivergentGrowth = 1e4;

// The rate and the lambdas at each step of the plan.
class BackpropSchedule {
 public:
  BackpropSchedule(const Options& options, const Lambdas& lambdas)
      : rate_(options.Real("rate")),
        decay_(options.Real("rate-decay")),
        lambdas_(lambdas),
        planned_(lambdas.align.b == 0 ? 150 : 250) {
    if (options.Has("epochs")) planned_ = options.Integer("epochs");
  }

  int64_t alignment_begins() const { return planned_ / 8; }
  int64_t planned() const { return planned_; }

  // Adam's first steps move every weight by the whole rate, which would wreck a good start.
  double Rate(int64_t step) const {
    const double warm_up = std::min(1.0, (step + 1) / 10.0);
    return rate_ * warm_up * std::pow(decay_, std::min(1.0, static_cast<double>(step) / planned_));
  }

  // Storing comes first: past the planned epochs the lambdas halve every 10.
  double Relaxation(int64_t step) const {
    return std::exp2(-std::clamp((step - planned_) / 10.0, 0.0, 20.0));
  }

  // A network that gives every cue the same answer aligns with ease and never recovers, so the GPA
  // term comes in only once the pairs have begun to separate.
  Lambdas At(int64_t step) const {
    const double align = Relaxation(step) * std::clamp(8.0 * step / planned_ - 1, 0.01, 1.0);
    return {Relaxation(step) * lambdas_.orth, {align * lambdas_.align.a, align * lambdas_.align.b}};
  }

 private:
  double rate_, decay_;
  Lambdas lambdas_;
  int64_t planned_;
};

[[noreturn]] void RejectDivergence(const Options& options, int64_t epoch) {
  if (epoch == 0) {
    Reject("the loss overflows before the first step. Lower start-scale or the lambdas");
  }
  Reject("training diverged at epoch {}: rate {} is too high for this network. Try a tenth of it",
         epoch, options.Text("rate"));
}

void RecordEpoch(const LossTerms& terms, const Lambdas& lambdas, Summary& summary) {
  summary.history["loss"].push_back(terms.Total(lambdas));
  summary.history["mse"].push_back(terms.mse.a + terms.mse.b);
  summary.history["wrong_bits"].push_back(terms.wrong_bits);
  if (lambdas.align.b == 0) return;
  summary.history["gpa_a"].push_back(terms.gpa.a);
  summary.history["gpa_b"].push_back(terms.gpa.b);
}

// The errors are means over the bits while the Gram term is a sum, so with one lambda for all sizes
// small patterns would hardly feel it.
double LambdaOrth(const TrainingJob& job) {
  if (job.options.Has("lambda-orth")) return job.options.Real("lambda-orth");
  const double bits = std::min(job.pairs.width(Side::kA), job.pairs.width(Side::kB));
  return 1e-5 * std::clamp(std::pow(1600 / bits, 2), 1.0, 100.0);
}

using BackpropLoss = std::function<LossTerms(const Lambdas&, Layers<float>*)>;

BackpropLoss QuickestLoss(const Layers<float>& layers, const PerSide<Matrix<float>>& patterns,
                          const Lambdas& lambdas) {
  const auto owning = [](auto loss) -> BackpropLoss {
    return std::bind_front(&decltype(loss)::Evaluate, std::move(loss));
  };
  // The short cut needs the Gram matrices, so it pays only where the loss needs them too.
  return lambdas.orth != 0 && TwoMatrixLoss<float>::Fits(layers)
             ? owning(TwoMatrixLoss(layers, patterns))
             : owning(BidirectionalLoss(layers, patterns));
}

// `kSignAtA` is 1 to align the gradient at A with the pattern, -1 to oppose it, and 0 for no GPA
// term.
template <bool kOrthogonal, int kSignAtA>
Trained TrainByBackprop(const TrainingJob& job) {
  const Options& options = job.options;
  const double align = kSignAtA == 0 ? 0 : options.Real("lambda-align");
  const Lambdas lambdas{kOrthogonal ? LambdaOrth(job) : 0, {kSignAtA * align, align}};
  const BackpropSchedule schedule(options, lambdas);
  const int64_t planned = schedule.planned();

  TrainingRun run(job);
  Summary& summary = run.summary();
  const PerSide<Matrix<float>> patterns = FloatPatterns(job.pairs);
  Layers<float> layers;
  const size_t hidden = DescentHiddenWidth(job.pairs);
  if (!run.Run([&] { layers = StartingLayers(job, patterns, hidden); })) throw Interrupted();
  Layers<float> gradient = ZerosLike(layers);
  BackpropLoss loss = QuickestLoss(layers, patterns, lambdas);
  std::vector<kernels::Adam> optimisers;
  for (const Matrix<float>& layer : layers) {
    optimisers.emplace_back(layer.size(), kBackpropSquareDecay);
  }

  const bool fixed = options.Has("epochs");
  int64_t epoch = 0, step = 0, kept_epoch = 0, kept_step = 0;
  double ceiling = std::numeric_limits<float>::max();
  WrongBitTrend fitting, mending;
  for (;; ++epoch) {
    LossTerms terms;
    if (!run.Run([&] { terms = loss(schedule.At(step), &gradient); })) {
      if (epoch == 0) throw Interrupted();
      --epoch;
      break;
    }
    const double total = terms.Total(lambdas);
    if (!(total < ceiling)) RejectDivergence(options, epoch);
    if (epoch == 0) ceiling = std::min(ceiling, kDivergentGrowth * std::max(1.0, total));
    RecordEpoch(terms, lambdas, summary);

    const bool done = step >= planned && (fixed || terms.wrong_bits == 0);
    if (done) run.Keep(layers);
    if (done || run.Offer(layers, terms.wrong_bits, total)) {
      kept_epoch = epoch;
      kept_step = step;
    }
    (step < planned ? fitting : mending).Add(terms.wrong_bits);
    if (done || mending.idle_checks() == kBackpropPatience) {
      summary.stop_reason =
          !done ? "progress stalled" : (fixed ? "the epochs were done" : "every pair is stored");
      break;
    }
    const int64_t left =
        step < planned ? planned - step : kBackpropPatience - mending.idle_checks();
    if (!run.Continue("training", epoch, epoch + left)) break;

    for (size_t k = 0; k < layers.size(); ++k) {
      optimisers[k].Step(layers[k].values(), gradient[k].values(), schedule.Rate(step));
    }
    // From a poor start, or with many pairs, the plan waits for the first fit.
    const bool waiting = !fixed && step == schedule.alignment_begins() &&
                         terms.wrong_bits > job.pairs.size() / 10 &&
                         fitting.idle_checks() < kFittingPatience;
    if (!waiting) ++step;
  }

  summary.facts = {{"epochs", epoch}, {"loss", summary.history["loss"][kept_epoch]}};
  if (kOrthogonal) summary.facts.emplace_back("lambda_orth", lambdas.orth);
  if (kept_epoch != epoch) summary.facts.emplace_back("kept_epoch", kept_epoch);
  if (kept_step > planned && (lambdas.orth != 0 || lambdas.align.b != 0)) {
    summary.notes.push_back(fmt::format(
        "To mend the last wrong bits, the lambdas were lowered to {:.2g} of their values. Give "
        "epochs to keep them fixed.",
        schedule.Relaxation(kept_step)));
  }
  // Make room for the passes that describe the result.
  loss = nullptr;
  optimisers.clear();
  gradient.clear();
  layers.clear();
  return run.Finish(patterns);
}

template <bool kOrthogonal, int kSignAtA>
Method BackpropMethod(std::string name, std::string help) {
  std::vector<OptionSpec> options;
  if (kOrthogonal) {
    options.push_back(
        {"lambda-orth", OptionType::kReal,
         "weight of the orthogonality term (OWM); by default 1e-5 from 1600 bits a side, rising "
         "to 1e-3 for small patterns",
         "", 0});
  }
  if (kSignAtA != 0) {
    options.push_back({"lambda-align", OptionType::kReal,
                       "weight of the gradient-pattern alignment term (GPA)", "0.7", 0});
  }
  options.insert(
      options.end(),
      {{"epochs", OptionType::kInteger,
        "train for exactly this many epochs; by default until the pairs are stored or progress "
        "stalls",
        "", 1, 1e7},
       {"rate", OptionType::kReal, "Adam's learning rate", "0.003", 0},
       {"rate-decay", OptionType::kReal,
        "the share of the rate that is left at the end; 1 keeps it constant", "0.2", 1e-6, 1},
       TimeLimitOption()});
  return {std::move(name), MemoryKind::kDeep, std::move(help), WithStartOptions(std::move(options)),
          TrainByBackprop<kOrthogonal, kSignAtA>};
}

}  // namespace

std::vector<Method> BackpropMethods() {
  return {
      BackpropMethod<false, 0>("bp", "bidirectional backpropagation, with no regulariser"),
      BackpropMethod<true, 0>("orth", "bp that keeps the matrices near orthogonal"),
      BackpropMethod<false, 1>("align", "bp that aligns the error's gradient with each pattern"),
      BackpropMethod<true, 1>("same", "orth and align together, the second paper's best strategy"),
      BackpropMethod<true, -1>("diff", "like same, but the gradient at A opposes the pattern")};
}

}  // namespace robam
