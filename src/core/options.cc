#include "robam/options.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <stdexcept>

#include "core/reject.h"
#include "core/text.h"

namespace robam {
namespace {

// Empty unless every comma-separated part is a finite number.
template <typename T>
std::vector<T> ParseNumberList(std::string_view text) {
  std::vector<T> numbers;
  for (std::string_view part : SplitTrimmed(text, ',')) {
    if (part.starts_with('+')) part.remove_prefix(1);
    T number{};
    const auto [end, error] = std::from_chars(part.data(), part.data() + part.size(), number);
    if (error != std::errc() || end != part.data() + part.size() || !std::isfinite(number)) {
      return {};
    }
    numbers.push_back(number);
  }
  return numbers;
}

std::string RangeText(const OptionSpec& spec) {
  if (std::isinf(spec.least))
    return std::isinf(spec.most) ? "" : fmt::format(" up to {}", spec.most);
  return std::isinf(spec.most) ? fmt::format(" of at least {}", spec.least)
                               : fmt::format(" from {} to {}", spec.least, spec.most);
}

template <typename T>
bool NumbersFit(const OptionSpec& spec, std::string_view text, bool list) {
  const std::vector<T> numbers = ParseNumberList<T>(text);
  return (list ? !numbers.empty() : numbers.size() == 1) &&
         std::ranges::all_of(numbers, [&](T x) { return spec.least <= x && x <= spec.most; });
}

// What the value should have been, or nothing if it is fine.
std::string BrokenRule(const OptionSpec& spec, const Setting& value) {
  const std::string* given = std::get_if<std::string>(&value);
  const std::string text = given ? *given : "";
  const auto unless = [](bool fine, const std::string& rule) { return fine ? "" : rule; };
  switch (spec.type) {
    case OptionType::kFlag:
      return unless(text == "true" || text == "false", "true or false");
    case OptionType::kInteger:
      return unless(NumbersFit<int64_t>(spec, text, false), "a whole number" + RangeText(spec));
    case OptionType::kReal:
      return unless(NumbersFit<double>(spec, text, false), "a number" + RangeText(spec));
    case OptionType::kIntegers:
      return unless(NumbersFit<int64_t>(spec, text, true),
                    "whole numbers" + RangeText(spec) + ", with commas between them");
    case OptionType::kReals:
      return unless(NumbersFit<double>(spec, text, true),
                    "numbers" + RangeText(spec) + ", with commas between them");
    case OptionType::kText:
      if (spec.choices.empty()) return unless(given != nullptr, "text");
      return unless(std::ranges::count(spec.choices, text) > 0, "one of " + Join(spec.choices));
    case OptionType::kTable:
      return unless(std::holds_alternative<Matrix<double>>(value), "a table of numbers");
    case OptionType::kModel: {
      const auto* model = std::get_if<std::shared_ptr<const Model>>(&value);
      return unless(model != nullptr && *model != nullptr, "a model");
    }
  }
  return "";
}

// One spelling for each value, so that 2, 2.0 and 2e0 make the same model file.
template <typename T>
void Respell(Setting& value) {
  std::vector<std::string> parts;
  for (const T number : ParseNumberList<T>(std::get<std::string>(value))) {
    parts.push_back(fmt::format("{}", number));
  }
  value = Join(parts, ",");
}

}  // namespace

Options::Options(std::string_view owner, const std::vector<OptionSpec>& specs, Settings settings)
    : values_(std::move(settings)) {
  for (const auto& [name, value] : values_) {
    const auto spec = std::ranges::find(specs, name, &OptionSpec::name);
    if (spec == specs.end()) {
      Reject("{} has no option '{}'. It takes {}", owner, name,
             specs.empty() ? "none" : JoinNames(specs));
    }
    if (const std::string rule = BrokenRule(*spec, value); !rule.empty()) {
      const std::string* text = std::get_if<std::string>(&value);
      Reject("{}: {} is {}, but must be {}", owner, name, text ? "'" + *text + "'" : "not text",
             rule);
    }
  }
  for (const OptionSpec& spec : specs) {
    if (!spec.fallback.empty()) values_.try_emplace(spec.name, spec.fallback);
    const auto value = values_.find(spec.name);
    if (value == values_.end()) continue;
    if (spec.type == OptionType::kInteger || spec.type == OptionType::kIntegers) {
      Respell<int64_t>(value->second);
    } else if (spec.type == OptionType::kReal || spec.type == OptionType::kReals) {
      Respell<double>(value->second);
    }
  }
}

const Setting& Options::At(std::string_view name) const {
  const auto found = values_.find(name);
  if (found == values_.end()) throw std::logic_error(fmt::format("option {} has no value", name));
  return found->second;
}

bool Options::Flag(std::string_view name) const { return Has(name) && Text(name) == "true"; }
int64_t Options::Integer(std::string_view name) const { return Integers(name).at(0); }
double Options::Real(std::string_view name) const { return Reals(name).at(0); }

std::vector<int64_t> Options::Integers(std::string_view name) const {
  return ParseNumberList<int64_t>(Text(name));
}

std::vector<double> Options::Reals(std::string_view name) const {
  return ParseNumberList<double>(Text(name));
}

const std::string& Options::Text(std::string_view name) const {
  return std::get<std::string>(At(name));
}

const Matrix<double>& Options::Table(std::string_view name) const {
  return std::get<Matrix<double>>(At(name));
}

const Model& Options::GivenModel(std::string_view name) const {
  return *std::get<std::shared_ptr<const Model>>(At(name));
}

std::map<std::string, std::string> Options::Texts() const {
  std::map<std::string, std::string> texts;
  for (const auto& [name, value] : values_) {
    const std::string* text = std::get_if<std::string>(&value);
    texts[name] = text ? *text : "given";
  }
  return texts;
}

}  // namespace robam
