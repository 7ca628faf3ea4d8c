#include "exchange/import/roles.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <optional>
#include <set>

#include "core/reject.h"

namespace robam::importing {
namespace {

// Whether `name` holds one of `phrases` as whole runs of letters, in any case: "W_b_to_a" holds "b
// to a".
bool HasWord(const std::string& name, std::initializer_list<std::string_view> phrases) {
  std::string words = " ";
  for (const unsigned char letter : name + ' ') {
    if (std::isalpha(letter) != 0) {
      words += static_cast<char>(std::tolower(letter));
    } else if (words.back() != ' ') {
      words += ' ';
    }
  }
  return std::ranges::any_of(phrases, [&](std::string_view phrase) {
    return words.find(fmt::format(" {} ", phrase)) != std::string::npos;
  });
}

bool NamedAsForward(const std::string& name) {
  return HasWord(name, {"forward", "fwd", "ab", "a to b", "from a"});
}

bool NamedAsBackward(const std::string& name) {
  return HasWord(name,
                 {"backward", "backwards", "back", "bwd", "reverse", "ba", "b to a", "from b"});
}

// Names that differ only in their numbers, as fc1 and fc2 do, give an order.
bool IsInKnownOrder(const std::vector<NamedWeights>& arrays) {
  std::set<std::string> stems;
  for (const NamedWeights& array : arrays) {
    if (!array.sorted_by_name) continue;
    std::string stem = array.name;
    std::erase_if(stem, [](unsigned char letter) { return std::isdigit(letter) != 0; });
    stems.insert(std::move(stem));
  }
  return stems.size() <= 1;
}

Side SideOfOffsets(const Pairs& pairs, const NamedWeights& array) {
  const size_t length = array.values.size();
  const bool says_a = HasWord(array.name, {"a"}), says_b = HasWord(array.name, {"b"});
  std::optional<Side> side;
  if (says_a != says_b && !HasWord(array.name, {"from"})) {
    side = says_a ? Side::kA : Side::kB;
  } else if (NamedAsBackward(array.name) || NamedAsForward(array.name)) {
    side = NamedAsBackward(array.name) ? Side::kA : Side::kB;
  } else if (pairs.width(Side::kA) != pairs.width(Side::kB)) {
    side = length == pairs.width(Side::kA) ? Side::kA : Side::kB;
  } else if (length == pairs.width(Side::kA)) {
    Reject("'{}' could belong to either side. Add _a or _b to its name", array.name);
  }
  if (!side || length != pairs.width(*side)) {
    Reject(
        "'{}' has {} values, but side A has {} bits and side B has {}. Only those two layers can "
        "have a bias or threshold: check its name, or train without it",
        array.name, length, pairs.width(Side::kA), pairs.width(Side::kB));
  }
  return *side;
}

void AddThresholds(const Pairs& pairs, const NamedWeights& array, double sign, Roles& roles) {
  const Side side = SideOfOffsets(pairs, array);
  if (!roles.thresholds[side].empty()) {
    Reject("'{}' is a second bias or threshold for side {}. Give one of them", array.name,
           SideName(side));
  }
  for (const double value : array.values.values()) roles.thresholds[side].push_back(sign * value);
  roles.threshold_names.push_back(array.name);
}

}  // namespace

Roles AssignRoles(const Pairs& pairs, std::vector<NamedWeights> arrays) {
  Roles roles;
  for (NamedWeights& array : arrays) {
    const std::span<const double> values = array.values.values();
    if (values.empty()) Reject("'{}' is empty. Leave it out", array.name);
    if (!std::ranges::all_of(values, [](double value) { return std::isfinite(value); })) {
      Reject("'{}' has a value that is missing or not finite. Give a number for each", array.name);
    }
    if (HasWord(array.name, {"positive", "negative", "binary"})) {
      Reject(
          "'{}' is named like an array that export derives for hardware. Give the signed weights, "
          "and the thresholds for -1/+1 inputs; if it is one of those, rename it",
          array.name);
    }
    const bool is_bias = HasWord(array.name, {"bias", "biases"});
    const bool is_line = array.values.rows() == 1 || array.values.cols() == 1;
    if (is_line && (is_bias || HasWord(array.name, {"threshold", "thresholds"}))) {
      // Zeros change nothing, on whichever layer they sit.
      if (std::ranges::any_of(values, [](double value) { return value != 0; })) {
        AddThresholds(pairs, array, is_bias ? -1 : 1, roles);
      }
    } else if (array.is_vector) {
      Reject(
          "'{}' is not a matrix, and a memory has no place for it. If it is a threshold or a bias, "
          "name it threshold_a, threshold_b, bias_a or bias_b",
          array.name);
    } else {
      (NamedAsBackward(array.name) ? roles.backward : roles.matrices).push_back(std::move(array));
    }
  }
  if (roles.matrices.empty()) Reject("there are no weights from A to B. Give at least one matrix");
  roles.ordered = IsInKnownOrder(roles.matrices) && IsInKnownOrder(roles.backward);
  return roles;
}

}  // namespace robam::importing
