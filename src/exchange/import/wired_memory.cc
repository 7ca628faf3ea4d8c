#include "exchange/import/wired_memory.h"

#include <algorithm>
#include <map>

#include "core/reject.h"
#include "core/text.h"

namespace robam::importing {
namespace {

using Role = MemoryTensor::Role;

Matrix<double> WithRowsOnA(const PlacedMatrix& placed) {
  return placed.transposed ? placed.array->values.Transposed() : placed.array->values;
}

// The direction and layer of the product that an offset is added to.
std::optional<MemoryTensor> PlaceOf(const Offset& offset, const Wiring& wiring) {
  // A lone matrix may have been saved as the way from either side, so it is the weaker clue.
  const bool deep = wiring.forward.size() > 1;
  const bool by_matrix = deep || (!offset.side && !wiring.backward.empty());
  for (const Side from : kSides) {
    const auto& set = from == Side::kA ? wiring.forward : wiring.backward;
    for (size_t k = 0; by_matrix && !offset.matrix.empty() && k < set.size(); ++k) {
      if (set[k].array->name != offset.matrix) continue;
      return MemoryTensor{Role::kBias, offset.against_matrix ? Opposite(from) : from, k};
    }
  }
  if (!offset.side) return std::nullopt;
  return MemoryTensor{Role::kBias, Opposite(*offset.side),
                      offset.side == Side::kA ? 0 : wiring.forward.size() - 1};
}

}  // namespace

std::string WhyOffsetsDoNotFit(const Pairs& pairs, const Roles& roles, const Wiring& wiring) {
  std::map<std::string, std::string> taken;
  for (const Offset& offset : roles.offsets) {
    const std::optional<MemoryTensor> place = PlaceOf(offset, wiring);
    const size_t length = offset.bias.size(), a = pairs.width(Side::kA), b = pairs.width(Side::kB);
    if (!place && length == a && length == b) {
      return fmt::format("'{}' could belong to either side. Add _a or _b to its name", offset.name);
    }
    if (!place) {
      return fmt::format(
          "'{}' has {} values, but side A has {} bits and side B has {}. Check its name: the bias "
          "of a hidden layer is named after its matrix, as fc1.bias is after fc1.weight",
          offset.name, length, a, b);
    }
    const bool own_set = place->from == Side::kB && place->layer < wiring.backward.size();
    const auto& [array, transposed] = (own_set ? wiring.backward : wiring.forward)[place->layer];
    const size_t units =
        transposed == (place->from == Side::kA) ? array->values.rows() : array->values.cols();
    if (length != units) {
      return fmt::format(
          "'{}' has {} values, but '{}' leads to {} units from side {}. Give one for each",
          offset.name, length, offset.matrix, units, SideName(place->from));
    }
    if (const auto [first, is_new] = taken.try_emplace(place->name(), offset.name); !is_new) {
      return fmt::format("'{}' is a second bias or threshold beside '{}'. Give one of them",
                         offset.name, first->second);
    }
  }
  return "";
}

std::vector<std::string> PlacedNames(const std::vector<PlacedMatrix>& set) {
  std::vector<std::string> names;
  names.reserve(set.size());
  for (const auto& [array, transposed] : set) {
    names.push_back(array->name + (transposed ? " (transposed)" : ""));
  }
  return names;
}

std::string WhyUnrepresentable(const Pairs& pairs, const Roles& roles, const Wiring& wiring) {
  // Both chains start at the width of A, so equal sizes mean equal shapes.
  const auto same_shape = [](const PlacedMatrix& left, const PlacedMatrix& right) {
    return left.array->values.size() == right.array->values.size();
  };
  if (wiring.backward.empty() || std::ranges::equal(wiring.forward, wiring.backward, same_shape)) {
    return WhyOffsetsDoNotFit(pairs, roles, wiring);
  }
  return fmt::format(
      "the backward weights ({}) pass through other hidden layers than the forward ones, but a "
      "deep memory has the same layers both ways. Train both directions with the same widths",
      Join(PlacedNames(wiring.backward)));
}

std::shared_ptr<const Memory> WiredMemory(const Pairs& pairs, const Roles& roles,
                                          const Wiring& wiring, const std::string& activation) {
  const KindTraits& kind =
      Traits(wiring.forward.size() > 1 ? MemoryKind::kDeep : MemoryKind::kMatrix);
  MemoryContents contents{.attributes = {{"activation", activation}}, .pairs = pairs};
  const bool tied =
      std::ranges::equal(wiring.backward, wiring.forward, {}, WithRowsOnA, WithRowsOnA);
  for (size_t k = 0; k < wiring.forward.size(); ++k) {
    contents.arrays[MemoryTensor{Role::kWeights, Side::kA, k}.name()] =
        WithRowsOnA(wiring.forward[k]);
    if (tied || wiring.backward.empty()) continue;
    contents.arrays[MemoryTensor{Role::kWeights, Side::kB, k}.name()] =
        WithRowsOnA(wiring.backward[k]);
  }
  for (const Offset& offset : roles.offsets) {
    MemoryTensor place = PlaceOf(offset, wiring).value_or(MemoryTensor());
    if (kind.linear) place.role = Role::kThreshold;
    for (double& value : (contents.arrays[place.name()] = offset.bias).values()) {
      if (kind.linear) value = -value;
    }
  }
  return kind.build(std::move(contents));
}

}  // namespace robam::importing
