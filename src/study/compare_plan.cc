// Turns what the user asked for into checked runs.
#include <algorithm>
#include <iterator>
#include <set>

#include "core/random.h"
#include "core/reject.h"
#include "core/spec.h"
#include "memory/lookup/lookup.h"
#include "recall/recall_options.h"
#include "robam/deep_memory.h"
#include "robam/exponential_memory.h"
#include "robam/support/lists.h"
#include "robam/train.h"
#include "study/runs.h"

namespace robam {
namespace {

void CheckAttacks(const Pairs& pairs, const ScoringOptions& options) {
  // A spec is checked against a model. This one suits any attack that the pairs allow, and costs
  // nothing to make.
  std::shared_ptr<const Memory> memory = std::make_shared<ExponentialMemory>(pairs);
  if (Suits(pairs, MemoryKind::kDeep) && std::ranges::any_of(options.attacks, DamagesWeights)) {
    memory = std::make_shared<DeepMemory>(std::vector{Matrix<float>(pairs.width(Side::kA), 1),
                                                      Matrix<float>(1, pairs.width(Side::kB))});
  }
  const Model model(pairs, memory);
  for (const AttackPoint& point : ExpandAttacks(options.attacks)) ChosenAttack(point.spec, model);
  CheckOwnAttacks(options.attacks, options.own_attacks);
  if (options.trials < 1) Reject("trials is {}, but must be at least 1", options.trials);
}

void CheckMethod(const Pairs& pairs, const ComparedMethod& compared) {
  if (!compared.model) {
    const Method& method = FindMethod(compared.method);
    const Options checked("method " + method.name, method.options, compared.settings);
    RequireSuits(pairs, method.kind, "method " + method.name);
    return;
  }
  const Pairs& own = compared.model->pairs();
  if (own.size() <= pairs.size() && SamePatterns(own, FirstPairs(pairs, own.size()))) return;
  Reject(
      "model {} holds {} pairs that are not the first of the {} being compared. Give the "
      "patterns that it was trained on, in the same order",
      compared.name, own.size(), pairs.size());
}

template <typename T>
void RequireDistinct(const std::vector<T>& values, std::string_view what) {
  std::set<T> seen;
  for (const T& value : values) {
    if (!seen.insert(value).second) Reject("{} {} is given twice. Give it once", what, value);
  }
}

void CheckSampling(const Pairs& pairs, const ComparePlan& plan) {
  const auto& [shuffle, random] = plan.sampling;
  if (shuffle && random) {
    Reject("each seed draws its own random pairs, so there is nothing to shuffle. Leave it out");
  }
  if (random && random->bits != PerSide<size_t>{pairs.width(Side::kA), pairs.width(Side::kB)}) {
    Reject("the random pairs must have as many bits as those given");
  }
  for (const ComparedMethod& compared : plan.methods) {
    if (!compared.model || (!shuffle && !random)) continue;
    Reject("model {} holds one set of pairs, but each seed has its own. {}", compared.name,
           shuffle ? "Leave out shuffle" : "Fix them, as in random:pairs=20,seed=0");
  }
}

}  // namespace

ComparedMethod ParseMethod(std::string_view spec) {
  const Method& method = FindMethod(NameInSpec(spec));
  return {std::string(spec), method.name, SettingsInSpec(spec, method.options)};
}

Sampling SamplingOf(std::string_view source, bool shuffle) {
  const std::optional<RandomSource> random = ParseRandomSource(source);
  return {shuffle, random && !random->seed ? std::optional(random->patterns) : std::nullopt};
}

Pairs SamplePairs(const Pairs& pairs, const Sampling& sampling, size_t count, uint64_t seed) {
  if (sampling.random) return DrawPairs(*sampling.random, count, seed);
  // FirstPairs refuses a count that is out of range.
  if (!sampling.shuffle || count < 1 || count > pairs.size()) return FirstPairs(pairs, count);
  constexpr uint64_t kStream = uint64_t{1} << 61;  // Apart from those of training and attacks.
  std::vector<size_t> order = Random(seed, {kStream}).Sample(pairs.size(), pairs.size());
  order.resize(count);
  return SelectPairs(pairs, order);
}

std::vector<ComparedMethod> StandardMethods(const Pairs& pairs, std::optional<size_t> count) {
  const double weights = static_cast<double>(pairs.width(Side::kA)) * pairs.width(Side::kB);
  std::vector<const char*> names;
  if (Suits(pairs, MemoryKind::kMatrix) && weights <= kMostStandardWeights) {
    names = {"hebbian", "pseudo-inverse"};
    if (count.value_or(pairs.size()) <= kMostStandardPairs) {
      names.insert(names.end(), {"max-margin", "sra", "same", "noise-trained"});
    }
  }
  names.push_back("lookup");
  return Mapped(names, ParseMethod);
}

bool NeedsBits(const ComparedMethod& compared) {
  if (compared.model) return HasBits(compared.model->pairs());
  return Traits(FindMethod(compared.method).kind).has_weights;
}

std::string StandardMethodsWarning(const Pairs& pairs, std::optional<size_t> count) {
  if (!Suits(pairs, MemoryKind::kMatrix) ||
      std::ranges::count(StandardMethods(pairs, count), "max-margin", &ComparedMethod::name) > 0)
    return "";
  return "the slower methods are left out at this size. Name the methods that you want, or take "
         "fewer or smaller patterns";
}

const std::vector<OptionSpec>& ScoringOptionSpecs() {
  static const std::vector<OptionSpec> specs = WithAnswerOptions(
      {{"trials", OptionType::kInteger, "how many times to damage each pair, in each seed",
        std::to_string(ScoringOptions().trials), 1, 1e6},
       {"sign-first", OptionType::kFlag, "take each cue's sign before recall"}});
  return specs;
}

ScoringOptions ScoringOptionsOf(std::vector<std::string> attacks, const Settings& settings) {
  const Options given("compare", ScoringOptionSpecs(), settings);
  return {std::move(attacks), static_cast<int>(given.Integer("trials")), given.Flag("sign-first"),
          RecallOptionsIn(given)};
}

std::vector<Run> ExpandPlan(const Pairs& pairs, const ComparePlan& plan) {
  std::vector<size_t> counts = plan.pair_counts;
  if (counts.empty()) counts = {pairs.size()};
  for (const size_t count : counts) {
    if (count < 1 || count > pairs.size())
      Reject("pairs is {}, but must be from 1 to the {} given", count, pairs.size());
  }
  CheckSampling(pairs, plan);
  const size_t most = std::ranges::max(counts);
  const Pairs used = plan.sampling.shuffle ? pairs : FirstPairs(pairs, most);
  std::vector<ComparedMethod> methods;
  for (const ComparedMethod& compared :
       plan.methods.empty() ? StandardMethods(used, most) : plan.methods) {
    std::ranges::move(SweepMethod(compared), std::back_inserter(methods));
  }
  for (ComparedMethod& compared : methods) {
    if (compared.model) compared.method = compared.model->provenance().method;
    if (compared.name.empty()) compared.name = compared.method;
    CheckMethod(compared.model ? pairs : used, compared);
  }
  if (plan.seeds.empty()) Reject("there are no seeds. Give at least one");
  RequireDistinct(Mapped(methods, &ComparedMethod::name), "the method or model");
  RequireDistinct(counts, "the number of pairs");
  RequireDistinct(plan.seeds, "seed");
  CheckAttacks(pairs, plan.scoring);

  std::vector<Run> runs;
  for (const uint64_t seed : plan.seeds) {
    for (const size_t count : counts) {
      for (const ComparedMethod& compared : methods) {
        if (!compared.model) runs.push_back({compared, count, seed});
      }
    }
    for (const ComparedMethod& compared : methods) {
      if (compared.model) runs.push_back({compared, compared.model->pairs().size(), seed});
    }
  }
  return runs;
}

std::vector<ComparePlan> SplitPlan(const Pairs& pairs, const ComparePlan& plan) {
  std::vector<ComparePlan> plans;
  for (const Run& run : ExpandPlan(pairs, plan))
    plans.push_back({{run.compared}, {run.pairs}, {run.seed}, plan.scoring, false, plan.sampling});
  return plans;
}

}  // namespace robam
