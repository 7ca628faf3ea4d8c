#include "robam/options.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/reject.h"
#include "core/text.h"

namespace robam {
namespace {

// Numbers have the shortest spelling that reads back exactly.
std::string SettingText(const Setting& setting) {
  return std::visit(
      []<typename T>(const T& value) -> std::string {
        if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
          return fmt::format("{}", value);
        } else if constexpr (requires { value.front(); }) {
          return fmt::format("{}", fmt::join(value, ","));
        } else {
          return "given";
        }
      },
      setting);
}

template <typename T>
std::optional<Setting> NumbersInRange(const OptionSpec& spec, std::string_view text, bool list) {
  std::vector<T> numbers;
  for (const std::string_view part : SplitTrimmed(text, ',')) {
    const std::optional<T> x = ParseNumber<T>(part);
    if (!x || !std::isfinite(*x) || *x < spec.least || *x > spec.most) return std::nullopt;
    numbers.push_back(*x);
  }
  if (!list && numbers.size() != 1) return std::nullopt;
  return numbers;
}

// `given` in the option's type, if it keeps the option's rule.
std::optional<Setting> Typed(const OptionSpec& spec, Setting given) {
  const std::string text = SettingText(given);
  const bool is_table = std::holds_alternative<Matrix<double>>(given);
  const auto* model = std::get_if<std::shared_ptr<const Model>>(&given);
  const auto only_if = [](bool fits, Setting value) {
    return fits ? std::optional(std::move(value)) : std::nullopt;
  };
  switch (spec.type) {
    case OptionType::kFlag:
      return only_if(text == "true" || text == "false", text == "true");
    case OptionType::kInteger:
    case OptionType::kIntegers:
      return NumbersInRange<int64_t>(spec, text, spec.type == OptionType::kIntegers);
    case OptionType::kReal:
    case OptionType::kReals:
      return NumbersInRange<double>(spec, text, spec.type == OptionType::kReals);
    case OptionType::kText:
      return only_if(spec.choices.empty() ? !is_table && model == nullptr
                                          : std::ranges::count(spec.choices, text) > 0,
                     text);
    case OptionType::kTable:
      return only_if(is_table, std::move(given));
    case OptionType::kModel:
      return only_if(model != nullptr && *model != nullptr, given);
  }
  return std::nullopt;
}

std::string RuleText(const OptionSpec& spec) {
  if (!spec.choices.empty()) return "one of " + Join(spec.choices);
  std::string range = std::isinf(spec.most) ? "" : fmt::format(" up to {}", spec.most);
  if (!std::isinf(spec.least)) {
    range = range.empty() ? fmt::format(" of at least {}", spec.least)
                          : fmt::format(" from {} to {}", spec.least, spec.most);
  }
  const std::string list = range + ", with commas between them";
  const std::string by_type[] = {"true or false",      "a whole number" + range,
                                 "a number" + range,   "whole numbers" + list,
                                 "numbers" + list,     "text",
                                 "a table of numbers", "a model"};
  return by_type[static_cast<int>(spec.type)];
}

}  // namespace

Options::Options(std::string_view owner, const std::vector<OptionSpec>& specs, Settings settings)
    : values_(std::move(settings)) {
  for (const OptionSpec& spec : specs) {
    if (!spec.default_value.empty()) values_.try_emplace(spec.name, spec.default_value);
  }
  for (auto& [name, value] : values_) {
    const auto spec = std::ranges::find(specs, name, &OptionSpec::name);
    if (spec == specs.end()) {
      Reject("{} has no option '{}'. It takes {}", owner, name,
             specs.empty() ? "none" : JoinNames(specs));
    }
    const std::string given = SettingText(value);
    std::optional<Setting> typed = Typed(*spec, std::move(value));
    if (!typed) Reject("{}: {} is '{}', but must be {}", owner, name, given, RuleText(*spec));
    value = std::move(*typed);
    texts_[name] = SettingText(value);
  }
}

std::vector<double> Options::Reals(std::string_view name) const {
  const auto* whole = std::get_if<std::vector<int64_t>>(&values_.at(std::string(name)));
  return whole != nullptr ? std::vector<double>(whole->begin(), whole->end())
                          : Get<std::vector<double>>(name);
}

}  // namespace robam
