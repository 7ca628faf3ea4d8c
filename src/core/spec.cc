#include "core/spec.h"

#include <algorithm>

#include "core/reject.h"
#include "core/text.h"

namespace robam {

std::string_view NameInSpec(std::string_view spec) { return SplitTrimmed(spec, ':').front(); }

SpecOptions OptionsInSpec(std::string_view spec, const std::vector<OptionSpec>& known) {
  SpecOptions options;
  const size_t colon = spec.find(':');
  if (colon == spec.npos) return options;
  for (const std::string_view part : SplitTrimmed(spec.substr(colon + 1), ',')) {
    std::vector<std::string_view> halves = SplitTrimmed(part, '=');
    const auto named = std::ranges::find(known, part, &OptionSpec::name);
    if (named != known.end() && named->type == OptionType::kFlag) halves.emplace_back("true");
    if (halves.size() == 1 && !options.empty()) {
      options.back().second.append(",").append(part);
    } else if (halves.size() != 2) {
      Reject("{}: '{}' is not key=value. Write it as in sra:hidden=256 or noise:sigma=0.5,1,2",
             spec, part);
    } else if (std::ranges::count(options, halves[0], &SpecOptions::value_type::first) > 0) {
      Reject("{}: {} is given twice. Give it once", spec, halves[0]);
    } else {
      options.emplace_back(halves[0], halves[1]);
    }
  }
  return options;
}

Settings SettingsInSpec(std::string_view spec, const std::vector<OptionSpec>& known) {
  const SpecOptions options = OptionsInSpec(spec, known);
  return {options.begin(), options.end()};
}

}  // namespace robam
