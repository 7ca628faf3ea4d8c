#include "edit/pair_sets.h"

#include <algorithm>
#include <unordered_set>

#include "coding/text.h"
#include "core/reject.h"
#include "robam/cells.h"
#include "robam/encoder.h"

namespace robam::editing {
namespace {

bool IsLabelSide(const Patterns& side) { return side.coding.medium == Coding::Medium::kLabels; }

Patterns JoinSide(const Patterns& known, const Patterns& more, Side side) {
  const Cells known_cells(known.coding), more_cells(more.coding);
  const bool text = !known_cells.ordered();
  if (text == more_cells.ordered() || known.coding.grey_levels != more.coding.grey_levels ||
      !more.coding.alphabet.starts_with(known.coding.alphabet)) {
    Reject(
        "{} is not coded as side {} of the model is. Give both sides as in training; in C++, use "
        "ReadMorePairs",
        more.source, SideName(side));
  }
  if (text && known.shape <= more.shape &&
      (known.shape != more.shape || known.coding != more.coding))
    return JoinSide(RespelledLike(known, more), more, side);
  // Flat patterns fit any shape of their size, but a transposed picture does not.
  const bool shaped = known.shape.size() > 1 && more.shape.size() > 1;
  if (known.bits.cols() != more.bits.cols() || (shaped && known.shape != more.shape)) {
    Reject("{} holds patterns of {} bits, but side {} of the model has {}. Give that size",
           more.source, ShapeText(more.shape), SideName(side), ShapeText(known.shape));
  }
  return {known.bits.FollowedBy(more.bits), known.shape, known.coding,
          "the model followed by " + more.source};
}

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
  const auto is_text = [&](Side side) {
    return pairs.patterns(side).coding.medium == Coding::Medium::kText;
  };
  if (!is_text(Side::kA) && !is_text(Side::kB)) return std::nullopt;
  const auto refitted = [&](Side side) {
    if (!is_text(side)) return pairs.patterns(side);
    Source lines = Encoder(pairs, side).Decode(StoredStates(pairs.patterns(side)));
    lines.columns = pairs.patterns(side).coding.columns;
    return Encoder({.medium = Coding::Medium::kText}).Encode(lines).patterns;
  };
  return Pairs(refitted(Side::kA), refitted(Side::kB), pairs.labels());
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
