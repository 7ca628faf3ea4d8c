#include "robam/support/sweep.h"

#include "core/reject.h"
#include "core/text.h"
#include "robam/train.h"

namespace robam {
namespace {

std::string SpecEndingIn(const std::string& spec, const std::string& part) {
  return spec + (spec.find(':') == spec.npos ? ':' : ',') + part;
}

// Each point's name has its setting between `before` and `after`.
std::vector<ComparedMethod> MethodAtEach(const ComparedMethod& compared, const std::string& option,
                                         const std::vector<std::string>& values,
                                         const std::string& before, const std::string& after) {
  if (!compared.family.empty())
    Reject("method {} is swept already. Sweep one option at a time", compared.family);
  std::vector<ComparedMethod> points;
  for (const std::string& value : values) {
    ComparedMethod& point = points.emplace_back(compared);
    point.settings[option] = value;
    point.setting = fmt::format("{}={}", option, value);
    point.family = fmt::format("{}{}{}", before, option, after);
    point.name = fmt::format("{}{}{}", before, point.setting, after);
  }
  return points;
}

const std::string& NameOrMethod(const ComparedMethod& compared) {
  return compared.name.empty() ? compared.method : compared.name;
}

}  // namespace

std::vector<ComparedMethod> SweepMethod(const ComparedMethod& compared) {
  if (compared.model) return {compared};
  std::vector<ComparedMethod> points;
  for (const OptionSpec& option : FindMethod(compared.method).options) {
    const auto given = compared.settings.find(option.name);
    if (given == compared.settings.end()) continue;
    const auto* list = std::get_if<std::string>(&given->second);
    const bool is_list = option.type == OptionType::kIntegers || option.type == OptionType::kReals;
    const char separator = is_list ? '/' : ',';
    if (list == nullptr || list->find(separator) == list->npos) continue;
    if (!points.empty()) Reject("method {} sweeps two options. Sweep one at a time", compared.name);
    std::string name = NameOrMethod(compared);
    const std::string typed = option.name + '=' + *list;
    if (name.find(typed) == name.npos) name = SpecEndingIn(name, typed);
    const size_t at = name.find(typed);
    const std::vector<std::string_view> values = SplitTrimmed(*list, separator);
    points = MethodAtEach(compared, option.name, {values.begin(), values.end()}, name.substr(0, at),
                          name.substr(at + typed.size()));
  }
  return points.empty() ? std::vector{compared} : points;
}

std::vector<ComparedMethod> SweepMethodOver(const ComparedMethod& compared,
                                            const std::string& option,
                                            const std::vector<std::string>& values) {
  if (compared.model) {
    Reject("{} is not trained again, so it cannot be swept. Give its method instead",
           NameOrMethod(compared));
  }
  return MethodAtEach(compared, option, values, SpecEndingIn(NameOrMethod(compared), ""), "");
}

std::string SweepAttack(const std::string& spec, const std::string& option,
                        const std::vector<std::string>& values) {
  return SpecEndingIn(spec, option + '=' + Join(values, ","));
}

std::vector<OwnAttack> SweepOwnAttack(const OwnAttack& attack, const std::string& option,
                                      const std::vector<std::string>& values) {
  std::vector<OwnAttack> points;
  for (const std::string& value : values) {
    const std::optional<double> strength = value == "true"    ? 1
                                           : value == "false" ? 0
                                                              : ParseNumber<double>(value);
    if (!strength) Reject("{} is '{}'. Sweep an attack over numbers", option, value);
    points.push_back({SweepAttack(attack.name, option, {value}), attack.damage,
                      SpecEndingIn(attack.name, option), *strength});
  }
  return points;
}

}  // namespace robam
