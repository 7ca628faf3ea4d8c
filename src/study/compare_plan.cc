// Turns what the user asked for into checked runs.
#include <algorithm>
#include <set>

#include "attack/attack.h"
#include "core/reject.h"
#include "core/text.h"
#include "robam/compare.h"
#include "robam/deep_memory.h"
#include "robam/exponential_memory.h"
#include "robam/train.h"

namespace robam {
namespace {

struct ListedOption {
  std::string key;
  std::vector<std::string> values;
};

// "hidden=256,128,epochs=40": a part without '=' continues the list before it, unless it is one
// of `flags`.
std::vector<ListedOption> ListedOptions(std::string_view spec, const std::set<std::string>& flags) {
  std::vector<ListedOption> options;
  const size_t colon = spec.find(':');
  if (colon == spec.npos) return options;
  for (const std::string_view part : SplitTrimmed(spec.substr(colon + 1), ',')) {
    const auto halves = SplitTrimmed(part, '=');
    const std::string first(halves[0]);
    if (halves.size() == 2) {
      options.push_back({first, {std::string(halves[1])}});
    } else if (halves.size() == 1 && flags.contains(first)) {
      options.push_back({first, {"true"}});
    } else if (halves.size() == 1 && !options.empty()) {
      options.back().values.push_back(first);
    } else {
      Reject("{}: '{}' is not key=value. Write it as in sra:hidden=256 or noise:sigma=0.5,1,2",
             spec, part);
    }
  }
  return options;
}

void AddSweep(std::string_view spec, const std::vector<ListedOption>& options, size_t swept,
              std::vector<AttackPoint>& points) {
  const std::string name(SplitTrimmed(spec, ':').front());
  const std::string& key = options[swept].key;
  const Options numbers(fmt::format("attack {}", spec), {{key, OptionType::kReals}},
                        {{key, Join(options[swept].values, ",")}});
  const std::vector<double> strengths = numbers.Reals(key);
  for (size_t step = 0; step < strengths.size(); ++step) {
    std::vector<std::string> settings, sweep = {key};
    for (size_t i = 0; i < options.size(); ++i) {
      settings.push_back(options[i].key + "=" + options[i].values[i == swept ? step : 0]);
      if (i != swept) sweep.push_back(settings.back());
    }
    points.push_back(
        {name + ":" + Join(settings, ","), name + ":" + Join(sweep, ","), strengths[step]});
  }
}

void CheckAttacks(const Pairs& pairs, const ScoringOptions& options) {
  // A spec is checked against a model. This one suits any attack that the pairs allow, and costs
  // nothing to make.
  std::shared_ptr<const Memory> memory = std::make_shared<ExponentialMemory>(pairs);
  if (!pairs.many_to_one()) {
    memory = std::make_shared<DeepMemory>(std::vector{Matrix<float>(pairs.width(Side::kA), 1),
                                                      Matrix<float>(1, pairs.width(Side::kB))});
  }
  const Model model(pairs, memory);
  for (const AttackPoint& point : ExpandAttacks(options.attacks)) ChosenAttack(point.spec, model);
  if (options.trials < 1) Reject("trials is {}, but must be at least 1", options.trials);
}

void CheckEntrant(const Pairs& pairs, const Entrant& entrant) {
  if (!entrant.model) {
    const Method& method = FindMethod(entrant.method);
    const Options checked("method " + method.name, method.options, entrant.settings);
    if (pairs.many_to_one() && !Traits(method.kind).shares_labels) {
      Reject(
          "several patterns share a label, which method {} cannot store in both directions. Use "
          "method exponential, or give each pattern its own label",
          method.name);
    }
    return;
  }
  const Pairs& own = entrant.model->pairs();
  for (const Side side : kSides) {
    if (own.size() > pairs.size() || own.width(side) != pairs.width(side) ||
        !std::ranges::equal(own.bits(side).values(),
                            pairs.bits(side).values().first(own.bits(side).size()))) {
      Reject(
          "model {} holds {} pairs that are not the first of the {} being compared. Give the "
          "patterns that it was trained on, in the same order",
          entrant.name, own.size(), pairs.size());
    }
  }
}

void RequirePairCount(const Pairs& pairs, size_t count) {
  if (count < 1 || count > pairs.size()) {
    Reject("pairs is {}, but must be from 1 to the {} given", count, pairs.size());
  }
}

template <typename T>
void RequireDistinct(const std::vector<T>& values, std::string_view what) {
  std::set<T> seen;
  for (const T& value : values) {
    if (!seen.insert(value).second) Reject("{} {} is given twice. Give it once", what, value);
  }
}

}  // namespace

Entrant ParseMethod(std::string_view spec) {
  const Method& method = FindMethod(SplitTrimmed(spec, ':').front());
  std::set<std::string> flags;
  for (const OptionSpec& option : method.options) {
    if (option.type == OptionType::kFlag) flags.insert(option.name);
  }
  Entrant entrant{std::string(spec), method.name};
  for (const auto& [key, values] : ListedOptions(spec, flags)) {
    if (!entrant.settings.emplace(key, Join(values, ",")).second) {
      Reject("method {}: {} is given twice. Give it once", spec, key);
    }
  }
  return entrant;
}

std::vector<Entrant> StandardEntrants(const Pairs& pairs) {
  const double weights = static_cast<double>(pairs.width(Side::kA)) * pairs.width(Side::kB);
  std::vector<const char*> names;
  if (!pairs.many_to_one() && weights <= kMostStandardWeights) {
    names = {"hebbian", "pseudo-inverse"};
    if (pairs.size() <= kMostStandardPairs) {
      names.insert(names.end(), {"max-margin", "sra", "same", "noise-trained"});
    }
  }
  names.push_back("exponential");
  std::vector<Entrant> entrants(names.size());
  std::ranges::transform(names, entrants.begin(), ParseMethod);
  return entrants;
}

std::vector<AttackPoint> ExpandAttacks(const std::vector<std::string>& specs) {
  std::vector<AttackPoint> points;
  for (const std::string& spec : specs) {
    const std::vector<ListedOption> options = ListedOptions(spec, {});
    const auto is_list = [](const ListedOption& option) { return option.values.size() > 1; };
    const auto lists = std::ranges::count_if(options, is_list);
    if (lists > 1) Reject("attack {} sweeps {} options. Sweep one at a time", spec, lists);
    if (lists == 0) {
      points.push_back({spec});
    } else {
      AddSweep(spec, options, std::ranges::find_if(options, is_list) - options.begin(), points);
    }
  }
  std::set<std::pair<std::string, std::string>> seen;
  for (const AttackPoint& point : points) {
    if (!seen.emplace(point.spec, point.sweep).second) {
      Reject("attack {} is given twice. Give it once", point.spec);
    }
  }
  return points;
}

std::vector<Run> ExpandPlan(const Pairs& pairs, const ComparePlan& plan) {
  std::vector<size_t> counts = plan.pair_counts;
  if (counts.empty()) counts = {pairs.size()};
  for (const size_t count : counts) RequirePairCount(pairs, count);
  std::vector<Entrant> entrants =
      plan.entrants.empty() ? StandardEntrants(FirstPairs(pairs, std::ranges::max(counts)))
                            : plan.entrants;
  std::vector<std::string> names;
  for (Entrant& entrant : entrants) {
    if (entrant.model) entrant.method = entrant.model->provenance().method;
    if (entrant.name.empty()) entrant.name = entrant.method;
    CheckEntrant(pairs, entrant);
    names.push_back(entrant.name);
  }
  if (plan.seeds.empty()) Reject("there are no seeds. Give at least one");
  RequireDistinct(names, "the method or model");
  RequireDistinct(counts, "the number of pairs");
  RequireDistinct(plan.seeds, "seed");
  CheckAttacks(pairs, plan.scoring);

  std::vector<Run> runs;
  for (const uint64_t seed : plan.seeds) {
    for (const size_t count : counts) {
      for (const Entrant& entrant : entrants) {
        if (!entrant.model) runs.push_back({entrant, count, seed});
      }
    }
    for (const Entrant& entrant : entrants) {
      if (entrant.model) runs.push_back({entrant, entrant.model->pairs().size(), seed});
    }
  }
  return runs;
}

}  // namespace robam
