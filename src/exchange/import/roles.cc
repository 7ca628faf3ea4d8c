#include "exchange/import/roles.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <optional>
#include <set>

#include "core/reject.h"
#include "core/text.h"

namespace robam::importing {
namespace {

// The runs of letters and of digits in a name, in lower case.
std::vector<std::string> RunsIn(const std::string& name) {
  std::vector<std::string> runs;
  int last_class = 0;
  for (const unsigned char letter : name) {
    const int letter_class = std::isdigit(letter) != 0 ? 1 : std::isalpha(letter) != 0 ? 2 : 0;
    if (letter_class != 0 && letter_class != last_class) runs.emplace_back();
    if (letter_class != 0) runs.back() += static_cast<char>(std::tolower(letter));
    last_class = letter_class;
  }
  return runs;
}

// Whether `name` holds one of `phrases` as whole runs of letters, in any case: "W_b_to_a" holds "b
// to a".
bool HasWord(const std::string& name, std::initializer_list<std::string_view> phrases) {
  std::string words = " ";
  for (const std::string& run : RunsIn(name)) words += OnlyOf(run, "0123456789") ? "" : run + ' ';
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

// A name's runs, less the words that say what the array is.
std::vector<std::string> Stem(const std::string& name) {
  std::vector<std::string> runs = RunsIn(name);
  std::erase_if(runs, [](const std::string& run) {
    return HasWord(
        run, {"w", "weight", "weights", "kernel", "bias", "biases", "threshold", "thresholds"});
  });
  return runs;
}

// The name of the only matrix with that stem, or nothing.
std::string MatrixWithStem(const Roles& roles, const std::vector<std::string>& stem) {
  std::vector<std::string> names;
  for (const auto* set : {&roles.matrices, &roles.backward}) {
    for (const NamedWeights& array : *set) {
      if (Stem(array.name) == stem) names.push_back(array.name);
    }
  }
  return names.size() == 1 ? names.front() : "";
}

std::optional<Side> SideOfOffset(const Pairs& pairs, const std::string& name, size_t length) {
  const bool says_a = HasWord(name, {"a"}), says_b = HasWord(name, {"b"});
  if (says_a != says_b && !HasWord(name, {"from"})) return says_a ? Side::kA : Side::kB;
  if (NamedAsBackward(name)) return Side::kA;
  if (NamedAsForward(name)) return Side::kB;
  if (pairs.width(Side::kA) != pairs.width(Side::kB)) {
    return length == pairs.width(Side::kA) ? Side::kA : Side::kB;
  }
  // The model file's bias.0 is added going from A.
  if (name == "bias.0" || name == "bias_0") return Side::kB;
  return std::nullopt;
}

void Locate(const Pairs& pairs, const Roles& roles, Offset& offset) {
  offset.side = SideOfOffset(pairs, offset.name, offset.bias.size());
  if (offset.side && pairs.width(*offset.side) != offset.bias.size()) offset.side.reset();
  std::vector<std::string> stem = Stem(offset.name);
  offset.names_side = stem.size() == 1 && (stem[0] == "a" || stem[0] == "b");
  if (!offset.names_side) offset.matrix = MatrixWithStem(roles, stem);
  if (offset.matrix.empty() && std::erase_if(stem, NamedAsBackward) > 0) {
    offset.matrix = MatrixWithStem(roles, stem);
    offset.against_matrix = true;
  }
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
        Offset& offset = roles.offsets.emplace_back(Offset{array.name, {1, values.size()}});
        for (size_t i = 0; i < values.size(); ++i)
          offset.bias(0, i) = is_bias ? values[i] : -values[i];
      }
    } else if (array.is_vector) {
      Reject(
          "'{}' is not a matrix, and a memory has no place for it. If it is a threshold or a bias, "
          "name it threshold_a, threshold_b, bias_a or bias_b, or after its matrix, as in fc1.bias",
          array.name);
    } else {
      (NamedAsBackward(array.name) ? roles.backward : roles.matrices).push_back(std::move(array));
    }
  }
  if (roles.matrices.empty()) Reject("there are no weights from A to B. Give at least one matrix");
  for (Offset& offset : roles.offsets) Locate(pairs, roles, offset);
  roles.ordered = IsInKnownOrder(roles.matrices) && IsInKnownOrder(roles.backward);
  return roles;
}

}  // namespace robam::importing
