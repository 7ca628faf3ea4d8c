// Reads "name:key=value,...".
#include <algorithm>

#include "attack/attack.h"
#include "core/reject.h"
#include "core/text.h"

namespace robam {
namespace {

const Attack& AttackNamedIn(std::string_view spec) {
  const std::string_view name = SplitTrimmed(spec, ':').front();
  const auto attack = std::ranges::find(Attacks(), name, &Attack::name);
  if (attack == Attacks().end()) {
    Reject("there is no attack '{}'. The attacks are {}; write one as in noise:sigma=1.5", name,
           JoinNames(Attacks()));
  }
  return *attack;
}

Settings SettingsInSpec(std::string_view spec) {
  Settings settings;
  const size_t colon = spec.find(':');
  if (colon == spec.npos) return settings;
  for (const std::string_view part : SplitTrimmed(spec.substr(colon + 1), ',')) {
    const auto halves = SplitTrimmed(part, '=');
    if (halves.size() != 2) {
      Reject("attack {}: '{}' is not key=value. Write it as in pgd:eps=0.8,steps=20", spec, part);
    }
    if (!settings.emplace(halves[0], std::string(halves[1])).second) {
      Reject("attack {}: {} is given twice. Give it once", spec, halves[0]);
    }
  }
  return settings;
}

bool TakesOption(const Attack& attack, std::string_view name) {
  return std::ranges::count(attack.options, name, &OptionSpec::name) > 0;
}

}  // namespace

OptionSpec EpsOption(std::string default_value) {
  return {"eps", OptionType::kReal, "the largest change to any value", std::move(default_value), 0,
          1e6};
}

std::vector<OptionSpec> LimitOptions() {
  return {EpsOption(""), {"flips", OptionType::kInteger, "the most bits to flip", "", 0}};
}

ChosenAttack::ChosenAttack(const std::string& text, const Model& model)
    : spec(text),
      attack(&AttackNamedIn(text)),
      options("attack " + attack->name, attack->options, SettingsInSpec(text)) {
  // Where an attack offers both of these, they are two ways to give its strength.
  for (const auto& [one, other] : {std::pair("eps", "flips"), std::pair("fraction", "count")}) {
    if (TakesOption(*attack, one) && TakesOption(*attack, other) &&
        options.Has(one) == options.Has(other)) {
      Reject("attack {0} needs either {1} or {2}, as in {3}:{1}=0.2 or {3}:{2}=4", spec, one, other,
             attack->name);
    }
  }
  const Pairs& pairs = model.pairs();
  for (const Side side : DamagedSides(pairs)) {
    if (options.Has("count") && options.Integer("count") > int64_t(pairs.width(side))) {
      Reject("attack {}: side {} has only {} bits. Flip fewer, or give a fraction", spec,
             SideName(side), pairs.width(side));
    }
  }
  if (Sides(pairs).empty()) {
    Reject(
        "attack {} needs a side with rows and columns, and the model has none. Train on "
        "pictures or with --size",
        spec);
  }
  if (attack->damage_weights && !model.memory().traits().has_weights) {
    Reject(
        "attack {} damages weights, and an exponential memory has none. Use it on a matrix or "
        "deep model",
        spec);
  }
}

std::vector<Side> ChosenAttack::Sides(const Pairs& pairs) const {
  std::vector<Side> sides;
  for (const Side side : DamagedSides(pairs)) {
    if (!attack->needs_picture || HasRowsAndColumns(pairs, side)) sides.push_back(side);
  }
  return sides;
}

AttackJob ChosenAttack::Job(const Target& target, size_t first_pair, size_t count, uint64_t seed,
                            uint64_t trial) const {
  DamageLimit limit;
  if (options.Has("eps")) limit = {DamageLimit::kEps, std::vector(count, options.Real("eps"))};
  if (options.Has("flips"))
    limit = {DamageLimit::kFlips, std::vector(count, options.Real("flips"))};
  const auto patterns = target.model.pairs().bits(target.from).Rows(first_pair, count);
  return {target, first_pair, Matrix<float>::From(patterns), options, limit, seed, trial};
}

std::vector<ChosenAttack> PartsOfWorst(const ChosenAttack& worst, const Model& model) {
  const std::string unit = worst.options.Has("eps") ? "eps" : "flips";
  const std::string& size = worst.options.Text(unit);
  std::vector<ChosenAttack> parts;
  for (const Attack& attack : Attacks()) {
    if (!attack.damage_cues || attack.damage_weights || !TakesOption(attack, unit)) continue;
    parts.emplace_back(fmt::format("{}:{}={}", attack.name, unit, size), model);
  }
  if (unit == "flips") {
    // Random flips fit the budget too. As a budget, their count may exceed a side's bits.
    ChosenAttack& random = parts.emplace_back("flip:count=0", model);
    random.spec = "flip:count=" + size;
    random.options = {random.spec, random.attack->options, {{"count", size}}};
  }
  return parts;
}

}  // namespace robam
