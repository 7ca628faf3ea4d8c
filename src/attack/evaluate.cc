#include "robam/evaluate.h"

#include <algorithm>
#include <cmath>

#include "attack/attack.h"
#include "core/reject.h"
#include "kernels/parallel.h"
#include "patterns/pattern_index.h"
#include "robam/exponential_memory.h"
#include "robam/limits.h"

namespace robam {
namespace {

// One damaged cue for each pair.
struct Trial {
  std::vector<CueScore> scores;
  Matrix<float> cues;  // Empty unless they are wanted.

  void KeepWorse(const Trial& other) {
    if (scores.empty()) *this = other;
    for (size_t pair = 0; pair < scores.size(); ++pair) {
      if (!other.scores[pair].WorseThan(scores[pair])) continue;
      scores[pair] = other.scores[pair];
      if (!cues.empty()) std::ranges::copy(other.cues.Row(pair), cues.Row(pair).begin());
    }
  }
};

Statistic StatisticOf(const std::vector<double>& values) {
  // Measured from the first value, so that equal values give it back exactly, with no spread.
  double offset = 0, squares = 0;
  for (const double value : values) offset += (value - values.front()) / values.size();
  const double mean = values.front() + offset;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return {mean, values.size() > 1 ? std::sqrt(squares / (values.size() - 1)) : 0};
}

class Tally {
 public:
  void Add(const std::vector<CueScore>& scores) {
    double input = 0, output = 0, recalled = 0;
    for (const CueScore& score : scores) {
      input += score.input_mse;
      output += score.output_mse;
      recalled += score.recalled();
      ++outcomes_[static_cast<size_t>(score.outcome)];
    }
    input_.push_back(input / scores.size());
    output_.push_back(output / scores.size());
    recalled_.push_back(recalled / scores.size());
  }

  Score Total() const {
    return {StatisticOf(input_), StatisticOf(output_), StatisticOf(recalled_), outcomes_};
  }

 private:
  std::vector<double> input_, output_, recalled_;
  std::array<size_t, kOutcomeCount> outcomes_{};
};

// A model that claims nothing, so that recall takes nothing on trust.
Model Uncertified(const Pairs& pairs, std::shared_ptr<const Memory> memory) {
  const Certificate::Direction nothing{std::vector<int>(pairs.size(), -1)};
  return {pairs, std::move(memory), {}, Certificate{{nothing, nothing}}};
}

class Evaluator {
 public:
  Evaluator(const Model& model, const EvaluateOptions& options, const Progress& progress)
      : model_(model),
        options_(options),
        progress_(progress),
        count_(options.pairs.value_or(model.pairs().size())) {}

  std::vector<EvaluationRow> Run(const std::vector<ChosenAttack>& attacks) {
    const auto sides = DamagedSides(model_.pairs());
    std::optional<Model> lookup;
    if (options_.with_lookup && !model_.memory().is_lookup()) {
      lookup.emplace(model_.pairs(), std::make_shared<ExponentialMemory>(model_.pairs()),
                     Provenance{}, progress_);
    }
    for (const ChosenAttack& attack : attacks) {
      const int models = lookup && !attack.attack->damage_weights ? 2 : 1;
      for (const ChosenAttack& part : PartsOf(attack)) {
        total_ +=
            models * sides.size() * (part.attack->random ? options_.trials : 1) * Effort(part);
      }
    }

    std::vector<EvaluationRow> rows;
    for (const ChosenAttack& attack : attacks) {
      for (const Side from : sides) {
        EvaluationRow row = RunRow(model_, attack, from, options_.on_cues != nullptr);
        if (options_.with_lookup && !attack.attack->damage_weights) {
          row.lookup = lookup ? RunRow(*lookup, attack, from, false).score : row.score;
        }
        rows.push_back(std::move(row));
      }
    }
    return rows;
  }

 private:
  std::vector<ChosenAttack> PartsOf(const ChosenAttack& attack) const {
    return attack.attack->damage_cues ? std::vector{attack} : PartsOfWorst(attack, model_);
  }

  // Roughly in passes through the memory. Only the progress line depends on it.
  static double Effort(const ChosenAttack& part) {
    if (part.options.Has("steps")) return 3 + part.options.Real("steps");
    return part.attack->name == "margin" ? 30 : part.attack->name == "greedy" ? 15 : 3;
  }

  EvaluationRow RunRow(const Model& model, const ChosenAttack& attack, Side from, bool keep_cues) {
    const std::vector<ChosenAttack> parts = PartsOf(attack);
    std::vector<Trial> latest(parts.size());
    std::vector<Tally> part_tallies(parts.size());
    Tally tally;
    for (int trial = 0; trial < options_.trials; ++trial) {
      Trial worst;
      for (size_t i = 0; i < parts.size(); ++i) {
        if (trial == 0 || parts[i].attack->random) {
          latest[i] = RunTrial(model, parts[i], from, trial, keep_cues && trial == 0);
        }
        part_tallies[i].Add(latest[i].scores);
        worst.KeepWorse(latest[i]);
        latest[i].cues = {};
      }
      tally.Add(worst.scores);
      if (!worst.cues.empty()) options_.on_cues(attack.spec, from, worst.cues);
    }
    EvaluationRow row{attack.spec, from, tally.Total()};
    for (size_t i = 0; !attack.attack->damage_cues && i < parts.size(); ++i) {
      row.parts.emplace_back(parts[i].spec, part_tallies[i].Total());
    }
    return row;
  }

  Trial RunTrial(const Model& model, const ChosenAttack& chosen, Side from, uint64_t trial,
                 bool keep_cues) {
    std::optional<Model> faulty;
    if (chosen.attack->damage_weights) {
      Random random(options_.seed, {trial});
      faulty = Uncertified(model.pairs(),
                           chosen.attack->damage_weights(model.memory(), chosen.options, random));
    }
    const Target target{faulty ? *faulty : model, from, options_.recall, options_.sign_first};
    const size_t width = model.pairs().width(from);
    if (keep_cues) RequireMemory(12.0 * count_ * width, "keeping the damaged cues");
    Trial result{std::vector<CueScore>(count_), {keep_cues ? count_ : 0, width}};
    kernels::ParallelFor(
        count_, EvenBatch(model.pairs(), count_),
        [&](size_t begin, size_t end) {
          const AttackJob job = chosen.Job(target, begin, end - begin, options_.seed, trial);
          const Matrix<float> cues = chosen.attack->damage_cues(job);
          std::ranges::copy(job.RecallFrom(cues), result.scores.begin() + begin);
          if (keep_cues) std::ranges::copy(cues.values(), &result.cues(begin, 0));
        },
        [&](size_t done) {
          progress_.Step("evaluating", done_ + Effort(chosen) * done / count_, total_);
        });
    done_ += Effort(chosen);
    return result;
  }

  const Model& model_;
  const EvaluateOptions& options_;
  const Progress& progress_;
  size_t count_;
  double done_ = 0, total_ = 0;
};

}  // namespace

std::vector<AttackInfo> ListAttacks() {
  std::vector<AttackInfo> list;
  for (const Attack& attack : Attacks()) list.push_back({attack.name, attack.help, attack.options});
  return list;
}

std::vector<std::string> StandardAttacks(const Pairs& pairs) {
  size_t bits = SIZE_MAX;
  for (const Side side : DamagedSides(pairs)) bits = std::min(bits, pairs.width(side));
  return {"clean",
          "mask:fraction=0.5",
          "noise:sigma=1.2",
          "flip:fraction=0.2",
          "fgsm:eps=1.1",
          "worst:eps=0.8",
          fmt::format("worst:flips={}", std::max<size_t>(1, bits / 20))};
}

std::vector<EvaluationRow> Evaluate(const Model& model, const EvaluateOptions& options,
                                    const Progress& progress) {
  if (options.trials < 1) Reject("trials is {}, but must be at least 1", options.trials);
  if (options.pairs && (*options.pairs < 1 || *options.pairs > model.pairs().size())) {
    Reject("pairs is {}, but must be from 1 to the model's {}", *options.pairs,
           model.pairs().size());
  }
  std::vector<ChosenAttack> attacks;
  for (const std::string& spec :
       options.attacks.empty() ? StandardAttacks(model.pairs()) : options.attacks) {
    attacks.emplace_back(spec, model);
  }
  return Evaluator(model, options, progress).Run(attacks);
}

}  // namespace robam
