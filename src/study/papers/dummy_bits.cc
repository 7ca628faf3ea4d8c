#include "study/papers/dummy_bits.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "core/hadamard.h"
#include "robam/settle.h"
#include "robam/train.h"

namespace robam::studies {
namespace {

constexpr size_t kDummyCounts[] = {0, 4, 16, 32};
constexpr const char* kDummyMethods[] = {"hebbian", "max-tolerance"};

std::string WithDummies(size_t count) { return fmt::format(" with {} dummy bits", count); }

// Pair i gets row i of Sylvester's Hadamard matrix, so any two differ in half of their dummy bits.
Pairs Augmented(const Pairs& pairs, size_t dummies) {
  const auto longer = [&](Side side) {
    const size_t width = pairs.width(side);
    Matrix<int8_t> bits(pairs.size(), width + dummies);
    for (size_t pair = 0; pair < pairs.size(); ++pair) {
      std::ranges::copy(pairs.bits(side).Row(pair), &bits(pair, 0));
      for (size_t k = 0; k < dummies; ++k) {
        bits(pair, width + k) = static_cast<int8_t>(HadamardSign(pair, k));
      }
    }
    return Patterns{std::move(bits)};
  };
  return {longer(Side::kA), longer(Side::kB)};
}

// Of all cues that have `flips` wrong bits and no dummy bits, on either side: how many do not end
// with the partner's own bits.
size_t LostWithoutDummies(const Pairs& pairs, const Memory& memory, size_t flips) {
  size_t lost = 0;
  for (const Side from : kSides) {
    std::vector<float> signs(pairs.width(from), 1);
    std::fill_n(signs.begin(), flips, -1);
    std::vector<std::vector<float>> damages;
    do {
      damages.push_back(signs);
    } while (std::next_permutation(signs.begin(), signs.end()));

    Matrix<float> damaged(damages.size(), memory.width(from));
    for (size_t pair = 0; pair < pairs.size(); ++pair) {
      for (size_t row = 0; row < damages.size(); ++row) {
        std::ranges::transform(damages[row], pairs.bits(from).Row(pair), &damaged(row, 0),
                               std::multiplies());
      }
      Cues cues;
      cues[from] = damaged;
      const Matrix<int8_t> ends = Settle(memory, cues).states[Opposite(from)];
      const auto partner = pairs.bits(Opposite(from)).Row(pair);
      for (size_t row = 0; row < ends.rows(); ++row) {
        lost += !std::ranges::equal(ends.Row(row).first(partner.size()), partner);
      }
    }
  }
  return lost;
}

}  // namespace

void ProbeDummyBits(const Model& model, RunRecord& record, const Progress& progress) {
  const std::string& method = model.provenance().method;
  if (std::ranges::count(kDummyMethods, method) == 0) return;
  for (const size_t count : kDummyCounts) {
    const Model longer = Train(Augmented(model.pairs(), count), {method}, progress);
    if (longer.provenance().summary.interrupted()) throw Interrupted();
    const std::string variant = WithDummies(count);
    record.measures["well_radius" + variant] = longer.certificate().LeastFlips() + 1;
    record.measures["radius_ceiling" + variant] = LeastCeiling(longer.pairs()) + 1;
    for (const size_t flips : {2, 3, 4}) {
      record.measures[fmt::format("bare_lost_at_{}{}", flips, variant)] =
          LostWithoutDummies(model.pairs(), longer.memory(), flips);
    }
  }
}

PrintedTable DummyBitsTable(size_t pairs) {
  PrintedTable table{
      .title = "Section III: dummy augmentation, for which the paper gives no figures",
      .note =
          "Orthogonal bits are appended to both sides. F counts flips in a cue that has them. A "
          "real cue is bare: it lacks them, so they start unknown. The last columns count the "
          "bare cues that miss the partner, of all 1800, 13800 and 75900 with so many flips.",
      .columns = {{"F", "well_radius"},
                  {"ceiling of F", "radius_ceiling"},
                  {"lost at 2 flips", "bare_lost_at_2"},
                  {"at 3", "bare_lost_at_3"},
                  {"at 4", "bare_lost_at_4"}}};
  for (const char* method : kDummyMethods) {
    for (const size_t count : kDummyCounts) {
      table.lines.push_back({.name = method, .pairs = pairs, .variant = WithDummies(count)});
    }
  }
  return table;
}

Claim DummyBitsClaim(size_t pairs) {
  const auto radius = [&](size_t dummies) {
    return Figure{"max-tolerance", pairs, "well_radius" + WithDummies(dummies)};
  };
  return {"section III",
          "Dummy augmentation raises the largest radius F*, for cues that hold the dummy bits.",
          {{"", {{radius(32), Relation::kAbove, 0, radius(0)}}}}};
}

}  // namespace robam::studies
