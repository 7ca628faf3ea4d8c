#include "robam/evaluate.h"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <numeric>

#include "attack/attack.h"
#include "core/reject.h"
#include "kernels/threads/parallel.h"
#include "recall/recall_options.h"
#include "robam/chips.h"
#include "robam/exponential_memory.h"
#include "robam/limits.h"

namespace robam {
namespace {

constexpr size_t kNeverSampled = 1000, kLeastSample = 20;
constexpr double kBitsReadPerAttack = 1.2e11;

// One damaged cue for each pair.
struct Trial {
  std::vector<CueScore> scores;
  // Both are empty unless they are wanted. `plain` has the scores of recall without refusal.
  std::vector<CueScore> plain;
  Matrix<float> cues;

  void KeepWorse(const Trial& other) {
    if (scores.empty()) *this = other;
    for (size_t pair = 0; pair < scores.size(); ++pair) {
      CueScore& kept = scores[pair];
      // The wrong answer that passes need not be the one with most wrong bits.
      const bool misled = kept.misled || other.scores[pair].misled;
      if (other.scores[pair].WorseThan(kept)) {
        kept = other.scores[pair];
        if (!cues.empty()) std::ranges::copy(other.cues.Row(pair), cues.Row(pair).begin());
      }
      kept.misled = misled;
    }
  }
};

class Tally {
 public:
  void Add(const std::vector<CueScore>& scores) {
    const auto add = [&](std::vector<double>& means, auto figure) {
      double sum = 0;
      for (const CueScore& score : scores) sum += std::invoke(figure, score);
      means.push_back(sum / scores.size());
    };
    add(input_, &CueScore::input_mse);
    add(output_, &CueScore::output_mse);
    add(recalled_, &CueScore::recalled);
    add(accepted_, &CueScore::accepted);
    add(misled_, &CueScore::misled);
    for (const CueScore& score : scores) ++outcomes_[static_cast<size_t>(score.outcome)];
  }

  Score Total() const {
    return {StatisticOf(input_), StatisticOf(output_),   StatisticOf(recalled_),
            outcomes_,           StatisticOf(accepted_), StatisticOf(misled_)};
  }

 private:
  std::vector<double> input_, output_, recalled_, accepted_, misled_;
  std::array<size_t, kOutcomeCount> outcomes_{};
};

// Plain lookup on a model's pairs, under the same options as far as they apply.
struct Yardstick {
  Yardstick(const Model& of, const EvaluateOptions& options)
      : model(IsPlainLookup(of.memory())
                  ? of
                  : Model(of.pairs(), std::make_shared<ExponentialMemory>(of.pairs()))),
        recall(WithoutRefusal(options.recall)),
        is_the_model(options.recall.plain && !options.own_memory &&
                     &model.memory() == &of.memory()) {}

  Model model;
  RecallOptions recall;
  bool is_the_model;
};

Faults FaultsOf(const Model& model, const EvaluateOptions& options) {
  return options.faults ? Faults(model, *options.faults) : Faults();
}

const OwnMemory* OwnMemoryIn(const EvaluateOptions& options) {
  return options.own_memory ? &*options.own_memory : nullptr;
}

class Evaluator {
 public:
  Evaluator(const Model& model, const EvaluateOptions& options, const Progress& progress)
      : faults_(FaultsOf(model, options)),
        model_(faults_.AppliedTo(model)),
        options_(options),
        progress_(progress) {}

  std::vector<EvaluationRow> Run(std::vector<AttackPoint> points) {
    std::vector<ChosenAttack> attacks;
    attacks.reserve(points.size());
    for (const AttackPoint& point : points) attacks.emplace_back(point.spec, model_);
    for (const OwnAttack& own : options_.own_attacks) {
      attacks.emplace_back(own);
      points.push_back({own.name, own.sweep, own.strength});
    }
    // Here, where progress can be reported, and not on whichever thread first needs them.
    RecallOptions prepared = options_.recall;
    prepared.use_certificate &= std::ranges::any_of(
        attacks, [](const auto& chosen) { return !chosen.attack->damage_weights; });
    PrepareRecall(model_, prepared, progress_);
    for (const ChosenAttack& attack : attacks) {
      if (own_ && attack.attack->damage_weights)
        Reject("attack {} damages weights, which a function does not show", attack.spec);
      const int models = YardstickFor(attack) == Measured::kApart ? 2 : 1;
      const size_t cues = attack.Sides(model_.pairs()).size() * CountFor(attack);
      for (const ChosenAttack& part : PartsOf(attack)) {
        total_ += Effort(part) * models * cues * (part.TrialsDiffer() ? options_.trials : 1);
      }
    }

    std::vector<EvaluationRow> rows;
    for (size_t at = 0; at < attacks.size(); ++at) {
      const ChosenAttack& attack = attacks[at];
      const bool sampled = Choose(CountFor(attack));
      for (const Side from : attack.Sides(model_.pairs())) {
        if (own_ && !own_->both_ways && from == Side::kB) continue;
        const Measured lookup = YardstickFor(attack);
        EvaluationRow row = RunRow({model_, from, options_.recall, options_.sign_first, own_},
                                   attack, options_.on_cues != nullptr, lookup == Measured::kAlong);
        if (lookup == Measured::kSame) row.lookup = row.score;
        if (lookup == Measured::kApart) {
          const Target yardstick{lookup_.model, from, lookup_.recall, options_.sign_first};
          row.lookup = RunRow(yardstick, attack, false, false).score;
        }
        row.sweep = points[at].sweep;
        row.strength = points[at].strength;
        row.pairs = attacked_.size();
        row.sampled = sampled;
        rows.push_back(std::move(row));
      }
    }
    return rows;
  }

 private:
  // The yardstick may be the model itself, or the same memory on the same cues.
  enum class Measured { kNot, kSame, kAlong, kApart };
  Measured YardstickFor(const ChosenAttack& attack) const {
    if (!options_.with_lookup || attack.attack->damage_weights) return Measured::kNot;
    if (lookup_.is_the_model) return Measured::kSame;
    // An attack that can take flips may keep whichever of its cues recall does worst on.
    const bool same_cues = !attack.own && !attack.Takes("flips");
    return same_cues && !own_ && &lookup_.model.memory() == &model_.memory() ? Measured::kAlong
                                                                             : Measured::kApart;
  }

  std::vector<ChosenAttack> PartsOf(const ChosenAttack& attack) const {
    return attack.attack->damage_cues ? std::vector{attack} : PartsOfWorst(attack, model_);
  }

  // Roughly in passes through the memory. It sizes the samples and the progress line.
  static double Effort(const ChosenAttack& part) {
    if (part.options.Has("steps")) return 3 + part.options.Real("steps");
    if (part.attack->name == "margin") return 30;
    if (part.attack->name == "greedy") return 15;
    return part.options.Has("eps") || part.options.Has("flips") ? 3 : 1;
  }

  // A pass through lookup reads every bit of every pair, so attacking them all is quadratic.
  size_t CountFor(const ChosenAttack& attack) const {
    const Pairs& pairs = model_.pairs();
    if (!options_.sample || options_.pairs || options_.on_cues || pairs.size() <= kNeverSampled) {
      return options_.pairs.value_or(pairs.size());
    }
    double passes = 0;
    for (const ChosenAttack& part : PartsOf(attack)) passes += Effort(part);
    const size_t bits = pairs.size() * (pairs.width(Side::kA) + pairs.width(Side::kB));
    const double count = kBitsReadPerAttack / (passes * bits * DamagedSides(pairs).size());
    if (count >= pairs.size()) return pairs.size();
    size_t unit = 1;  // Down to a round number.
    while (10 * unit <= count) unit *= 10;
    return std::max(kLeastSample, static_cast<size_t>(count) / unit * unit);
  }

  // Returns whether the pairs are a sample. A larger one of the same seed includes a smaller.
  bool Choose(size_t count) {
    const size_t all = model_.pairs().size();
    if (count < all && !options_.pairs) {
      attacked_ = Random(options_.seed).Sample(all, count);
      return true;
    }
    attacked_.resize(count);
    std::iota(attacked_.begin(), attacked_.end(), 0);
    return false;
  }

  EvaluationRow RunRow(const Target& target, const ChosenAttack& attack, bool keep_cues,
                       bool with_plain) {
    const bool worst = !attack.attack->damage_cues;
    const std::vector<ChosenAttack> parts = PartsOf(attack);
    std::vector<size_t> all(attacked_.size());
    std::iota(all.begin(), all.end(), 0);
    const bool lookup = !target.own && &target.model.memory() == &lookup_.model.memory();
    const std::vector<size_t> open =
        worst ? PlacesOpenToGradients(target, lookup, attack, attacked_, progress_) : all;
    std::vector<Trial> latest(parts.size());
    std::vector<Tally> part_tallies(parts.size());
    Tally tally, plain_tally;
    for (int trial = 0; trial < options_.trials; ++trial) {
      Trial kept;
      for (size_t i = 0; i < parts.size(); ++i) {
        const std::vector<size_t>& places = FollowsGradient(parts[i]) ? open : all;
        if (trial == 0 || parts[i].TrialsDiffer()) {
          if (!places.empty()) {
            latest[i] = {latest.front().scores, std::vector<CueScore>(with_plain ? all.size() : 0)};
            RunTrial(target, parts[i], trial, places, keep_cues && trial == 0, latest[i]);
          }
          done_ += Effort(parts[i]) * all.size();
        }
        if (places.empty()) continue;
        part_tallies[i].Add(latest[i].scores);
        kept.KeepWorse(latest[i]);
        latest[i].cues = {};
      }
      tally.Add(kept.scores);
      if (with_plain) plain_tally.Add(kept.plain);
      if (!kept.cues.empty()) options_.on_cues(attack.spec, target.from, kept.cues);
    }
    EvaluationRow row{attack.spec, target.from, tally.Total()};
    if (with_plain) row.lookup = plain_tally.Total();
    row.spared_pairs = all.size() - open.size();
    for (size_t i = 0; worst && i < parts.size(); ++i) {
      if (!latest[i].scores.empty()) row.parts.emplace_back(parts[i].spec, part_tallies[i].Total());
    }
    return row;
  }

  // Fills in `result` at those `places` of the attacked pairs.
  void RunTrial(const Target& sound, const ChosenAttack& chosen, uint64_t trial,
                std::span<const size_t> places, bool keep_cues, Trial& result) {
    Model model = sound.model;
    Target target{model, sound.from, sound.recall, sound.sign_first, sound.own};
    keep_cues |= target.own != nullptr;
    if (chosen.attack->damage_weights) {
      Random random(options_.seed, {trial});
      model = faults_.AppliedTo(
          model.WithMemory(chosen.attack->damage_weights(model.memory(), chosen.options, random)));
      target.recall.use_certificate = false;
    }
    const size_t count = attacked_.size(), width = model.pairs().width(target.from);
    if (keep_cues) RequireMemory(12.0 * count * width, "keeping the damaged cues");
    result.scores.resize(count);
    std::vector<size_t> pairs;
    for (const size_t place : places) pairs.push_back(attacked_[place]);
    std::once_flag has_width;
    const Matrix<float> own_cues =
        chosen.own ? OwnCues(*chosen.own, model, target.from, options_.seed, trial)
                   : Matrix<float>();
    kernels::ParallelFor(
        pairs.size(), EvenBatch(model.pairs(), pairs.size()),
        [&](size_t begin, size_t end) {
          const AttackJob job = chosen.Job(target, std::span(pairs).subspan(begin, end - begin),
                                           options_.seed, trial);
          const Matrix<float> cues = chosen.own ? Matrix<float>::FromRows(own_cues, job.chosen)
                                                : job.DamagedBy(*chosen.attack);
          const std::vector<CueScore> scores = job.RecallFrom(
              cues, result.plain.empty() ? std::span<CueScore>()
                                         : std::span(result.plain).subspan(begin, end - begin));
          if (keep_cues) std::call_once(has_width, [&] { result.cues = {count, cues.cols()}; });
          for (size_t row = 0; row < scores.size(); ++row) {
            result.scores[places[begin + row]] = scores[row];
            if (keep_cues) std::ranges::copy(cues.Row(row), &result.cues(places[begin + row], 0));
          }
        },
        [&](size_t done) { progress_.Step("evaluating", done_ + Effort(chosen) * done, total_); });
    if (!target.own) return;
    const std::vector<CueScore> aimed = std::exchange(
        result.scores,
        ScoreOwnMemory(target, SpaceOf(model.pairs(), target.from).CuesOf(result.cues),
                       SpaceOf(model.pairs(), Opposite(target.from)).AsCues(attacked_)));
    for (size_t row = 0; row < count; ++row) result.scores[row].input_mse = aimed[row].input_mse;
    if (!options_.on_cues || trial > 0) result.cues = {};
  }

  Faults faults_;
  Model model_;
  const EvaluateOptions& options_;
  const Progress& progress_;
  const Yardstick lookup_{model_, options_};
  const OwnMemory* own_ = OwnMemoryIn(options_);
  std::vector<size_t> attacked_;  // The pairs of the attack in hand.
  double done_ = 0, total_ = 0;
};

}  // namespace

std::vector<AttackInfo> ListAttacks() {
  std::vector<AttackInfo> list;
  for (const Attack& attack : Attacks()) list.push_back({attack.name, attack.help, attack.options});
  return list;
}

std::vector<std::string> StandardAttacks(const Pairs& pairs) {
  if (!HasBits(pairs)) {
    const auto scale = [&](Side side) { return SpaceOf(pairs, side).ValueScale(); };
    const double sigma = std::min(scale(Side::kA), scale(DamagedSides(pairs).back()));
    return {"clean", "mask:fraction=0.5",
            fmt::format("noise:sigma={:.2g}", std::min(1.2 * sigma, 1e6)), "flip:fraction=0.2",
            "towards:share=0.49"};
  }
  size_t bits = SIZE_MAX;
  for (const Side side : DamagedSides(pairs)) {
    const size_t width = pairs.width(side);
    bits = std::min<size_t>(bits, Cells(pairs, side).UnitsWithin(static_cast<int>(width), width));
  }
  std::vector<std::string> specs = {"clean",
                                    "mask:fraction=0.5",
                                    "noise:sigma=1.2",
                                    "flip:fraction=0.2",
                                    "fgsm:eps=1.1",
                                    "worst:eps=0.8",
                                    fmt::format("worst:flips={}", std::max<size_t>(1, bits / 20))};
  const auto takes_typos = [&](Side side) { return AttackNamedIn("typo").needs.met(pairs, side); };
  for (const char* kind : {"change", "insert", "delete", "swap"}) {
    if (std::ranges::any_of(DamagedSides(pairs), takes_typos))
      specs.push_back(fmt::format("typo:kind={}", kind));
  }
  return specs;
}

std::vector<EvaluationRow> Evaluate(const Model& model, const EvaluateOptions& options,
                                    const Progress& progress) {
  if (options.trials < 1) Reject("trials is {}, but must be at least 1", options.trials);
  if (options.pairs && (*options.pairs < 1 || *options.pairs > model.pairs().size())) {
    Reject("pairs is {}, but must be from 1 to the model's {}", *options.pairs,
           model.pairs().size());
  }
  CheckOwnAttacks(options.attacks, options.own_attacks);
  const bool standard = options.attacks.empty() && options.own_attacks.empty();
  return Evaluator(model, options, progress)
      .Run(ExpandAttacks(standard ? StandardAttacks(model.pairs()) : options.attacks));
}

Matrix<float> AttackedCues(const Model& model, const std::string& attack, Side from, uint64_t seed,
                           const Progress& progress) {
  const ChosenAttack chosen(attack, model);
  if (chosen.attack->damage_weights != nullptr) {
    Reject("attack {} damages the weights and not the cues. Give it to evaluate", attack);
  }
  if (std::ranges::count(chosen.Sides(model.pairs()), from) == 0) {
    const bool labels = std::ranges::count(DamagedSides(model.pairs()), from) == 0;
    Reject("attack {} leaves side {} alone, which {}. Attack side {}", attack, SideKey(from),
           labels ? "holds labels" : fmt::format("has no {}", chosen.attack->needs.what),
           SideKey(Opposite(from)));
  }
  Matrix<float> damaged;
  EvaluateOptions options{.attacks = {attack}, .trials = 1, .seed = seed, .with_lookup = false};
  options.on_cues = [&](const std::string& /*attack*/, Side side, const Matrix<float>& cues) {
    if (side == from) damaged = cues;
  };
  Evaluate(model, options, progress);
  return damaged;
}

EvaluationRow EvaluateCues(const Model& model, Side from, const CueSet& cues, const CueSet& truths,
                           const EvaluateOptions& options, const Progress& progress) {
  if (cues.empty() || cues.size() != truths.size()) {
    Reject("there are {} cues and {} right answers. Give one answer for each cue, and at least one",
           cues.size(), truths.size());
  }
  const Side far = Opposite(from);
  if (truths.width() != model.pairs().width(far)) {
    Reject("the right answers have {} bits, but side {} has {}. Give one answer a row",
           truths.width(), SideName(far), model.pairs().width(far));
  }
  const CueSet wholes = SpaceOf(model.pairs(), far).Rounded(truths);
  std::vector<bool> never_stored;
  for (size_t row = 0; row < wholes.size(); ++row) {
    const double unknown = 1 - wholes.KnownShare(row);
    never_stored.push_back(unknown > 0);
    if (unknown > 0 && unknown < 1) {
      Reject(
          "right answer {} has {:.0f} unknown bits. Give every bit, or none for a cue that was "
          "never stored",
          row, unknown * wholes.width());
    }
  }
  const auto score = [&](const Model& scored, const RecallOptions& recall, const OwnMemory* own) {
    const Target target{scored, from, recall, options.sign_first, own};
    std::vector<CueScore> scores =
        own ? ScoreOwnMemory(target, cues, wholes) : ScoreTestSet(target, cues, wholes, progress);
    // Even an answer that stays unknown is not a recall.
    for (size_t row = 0; row < scores.size(); ++row) {
      if (never_stored[row]) scores[row].output_mse = 1;
    }
    Tally tally;
    tally.Add(scores);
    Score total = tally.Total();
    total.input_mse.mean = std::nan("");
    return total;
  };
  EvaluationRow row{
      "given", from,
      score(FaultsOf(model, options).AppliedTo(model), options.recall, OwnMemoryIn(options))};
  row.pairs = cues.size();
  if (options.with_lookup) {
    const Yardstick lookup(model, options);
    row.lookup = lookup.is_the_model ? row.score : score(lookup.model, lookup.recall, nullptr);
  }
  return row;
}

}  // namespace robam
