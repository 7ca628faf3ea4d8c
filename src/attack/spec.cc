// From specs to attacks.
#include <algorithm>
#include <set>

#include "attack/attack.h"
#include "core/reject.h"
#include "core/spec.h"
#include "core/text.h"

namespace robam {
namespace {

void AddSweep(std::string_view spec, const SpecOptions& options, size_t swept,
              std::vector<AttackPoint>& points) {
  const auto& [key, list] = options[swept];
  const std::vector<double> strengths =
      Options(fmt::format("attack {}", spec), {{key, OptionType::kReals}}, {{key, list}})
          .Reals(key);
  std::vector<std::string> settings;
  std::string sweep = fmt::format("{}:{}", NameInSpec(spec), key);
  for (const auto& [name, value] : options) {
    settings.push_back(fmt::format("{}={}", name, value));
    if (name != key) sweep += ',' + settings.back();
  }
  for (size_t step = 0; const std::string_view value : SplitTrimmed(list, ',')) {
    settings[swept] = fmt::format("{}={}", key, value);
    points.push_back(
        {fmt::format("{}:{}", NameInSpec(spec), Join(settings, ",")), sweep, strengths[step++]});
  }
}

}  // namespace

const Attack& AttackNamedIn(std::string_view spec) {
  const std::string_view name = NameInSpec(spec);
  const auto attack = std::ranges::find(Attacks(), name, &Attack::name);
  if (attack == Attacks().end()) {
    Reject("there is no attack '{}'. The attacks are {}; write one as in noise:sigma=1.5", name,
           JoinNames(Attacks()));
  }
  return *attack;
}

std::vector<AttackPoint> ExpandAttacks(const std::vector<std::string>& specs) {
  std::vector<AttackPoint> points;
  for (const std::string& spec : specs) {
    const SpecOptions options = OptionsInSpec(spec, AttackNamedIn(spec).options);
    const auto is_list = [](const auto& option) {
      return option.second.find(',') != std::string::npos;
    };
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
      options("attack " + attack->name, attack->options, SettingsInSpec(text, attack->options)) {
  // Where an attack offers both of these, they are two ways to give its strength.
  for (const auto& [one, other] : {std::pair("eps", "flips"), std::pair("fraction", "count")}) {
    if (Takes(one) && Takes(other) && options.Has(one) == options.Has(other)) {
      Reject("attack {0} needs either {1} or {2}, as in {3}:{1}=0.2 or {3}:{2}=4", spec, one, other,
             attack->name);
    }
  }
  const Pairs& pairs = model.pairs();
  if (Takes("eps") && !HasBits(pairs)) {
    Reject("attack {} aims at bits, which vectors lack. Use towards, the worst for lookup", spec);
  }
  for (const Side side : Sides(pairs)) {
    const Cells cells(pairs, side);
    const int most = cells.UnitsWithin(static_cast<int>(pairs.width(side)), pairs.width(side));
    if (options.Has("count") && options.Integer("count") > most) {
      Reject("attack {}: side {} allows only {} {}s. Flip fewer, or give a fraction", spec,
             SideName(side), most, cells.unit());
    }
  }
  if (Sides(pairs).empty()) {
    Reject("attack {} needs a side with {}, and the model has none. Train {}", spec,
           attack->needs.what, attack->needs.training);
  }
  if (attack->damage_weights && !model.memory().traits().has_weights) {
    Reject(
        "attack {} damages weights, and lookup has none. Use it on a matrix or "
        "deep model",
        spec);
  }
}

std::vector<Side> ChosenAttack::Sides(const Pairs& pairs) const {
  std::vector<Side> sides;
  for (const Side side : DamagedSides(pairs)) {
    if (!attack->needs.met || attack->needs.met(pairs, side)) sides.push_back(side);
  }
  return sides;
}

bool ChosenAttack::Takes(std::string_view option) const {
  return std::ranges::count(attack->options, option, &OptionSpec::name) > 0;
}

bool ChosenAttack::TrialsDiffer() const {
  return attack->random && (!Takes("where") || options.Text("where") == "random");
}

AttackJob ChosenAttack::Job(const Target& target, std::span<const size_t> chosen, uint64_t seed,
                            uint64_t trial) const {
  const size_t count = chosen.size();
  DamageLimit limit;
  if (options.Has("eps")) limit = {DamageLimit::kEps, std::vector(count, options.Real("eps"))};
  if (options.Has("flips"))
    limit = {DamageLimit::kFlips,
             std::vector(count, options.Real("flips") *
                                    Cells(target.model.pairs(), target.from).flips_per_unit())};
  Matrix<float> clean;
  SpaceOf(target.model.pairs(), target.from).AsCues(chosen).Floats(clean);
  return {target, chosen, std::move(clean), options, limit, seed, trial};
}

}  // namespace robam
