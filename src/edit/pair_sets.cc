#include "edit/pair_sets.h"

#include <algorithm>
#include <unordered_set>

#include "coding/joining.h"
#include "core/reject.h"

namespace robam::editing {
namespace {

bool IsLabelSide(const Patterns& side) { return side.coding.medium == Coding::Medium::kLabels; }

// A new pair without a label is called by its position, or by the next number that is free.
std::vector<std::string> JoinLabels(const Pairs& known, const Pairs& more) {
  std::vector<std::string> labels;
  if (known.labels().empty() && more.labels().empty()) return labels;
  labels.reserve(known.size() + more.size());
  for (size_t pair = 0; pair < known.size(); ++pair) labels.push_back(known.Label(pair));
  labels.insert(labels.end(), more.labels().begin(), more.labels().end());
  if (!more.labels().empty()) return labels;
  const std::unordered_set<std::string_view> taken(known.labels().begin(), known.labels().end());
  for (size_t number = known.size(); labels.size() < known.size() + more.size(); ++number) {
    if (!taken.contains(std::to_string(number))) labels.push_back(std::to_string(number));
  }
  return labels;
}

}  // namespace

Pairs WithCodesDealtAgain(const Pairs& pairs) {
  const Patterns& b = pairs.patterns(Side::kB);
  if (!IsLabelSide(b) || pairs.labels().empty()) return pairs;
  PatternBits codes = PatternBits::CodesOf(pairs.labels());
  if (!b.bits.code_numbers().empty() && codes == b.bits) return pairs;
  return {pairs.patterns(Side::kA),
          {.bits = std::move(codes), .coding = b.coding, .source = b.source},
          pairs.labels()};
}

std::optional<Pairs> WithTextRefitted(const Pairs& pairs) {
  const std::optional<Patterns> a = Refitted(pairs, Side::kA), b = Refitted(pairs, Side::kB);
  if (!a && !b) return std::nullopt;
  return Pairs(a.value_or(pairs.patterns(Side::kA)), b.value_or(pairs.patterns(Side::kB)),
               pairs.labels());
}

Pairs JoinPairs(const Pairs& known, const Pairs& more) {
  std::vector<std::string> labels = JoinLabels(known, more);
  Patterns a = JoinSide(known.patterns(Side::kA), more.patterns(Side::kA), Side::kA);
  const Patterns &known_b = known.patterns(Side::kB), &more_b = more.patterns(Side::kB);
  if (IsLabelSide(known_b) != IsLabelSide(more_b)) {
    const auto contents = [](const Patterns& b) { return IsLabelSide(b) ? "labels" : "patterns"; };
    Reject("{0} holds {1}, but side B of the model holds {2}. Give {2}", more_b.source,
           contents(more_b), contents(known_b));
  }
  if (!IsLabelSide(known_b)) {
    return {std::move(a), JoinSide(known_b, more_b, Side::kB), std::move(labels)};
  }
  // Each set numbered its labels from 0, so the codes are dealt again.
  Patterns b{
      .bits = PatternBits::CodesOf(labels), .coding = known_b.coding, .source = more_b.source};
  if (more_b.coding.dtype != b.coding.dtype) {
    const auto is_whole_number = [](std::string_view label) {
      if (label.starts_with('-')) label.remove_prefix(1);
      return !label.empty() && label.size() <= 15 && (label[0] != '0' || label.size() == 1) &&
             label.find_first_not_of("0123456789") == label.npos;
    };
    const bool numbers =
        b.coding.dtype != "str" && std::ranges::all_of(more.labels(), is_whole_number);
    b.coding.dtype = numbers ? "int64" : "str";
  }
  return {std::move(a), std::move(b), std::move(labels)};
}

}  // namespace robam::editing
