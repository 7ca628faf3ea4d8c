#include "robam/memory.h"

#include <algorithm>

#include "core/reject.h"
#include "kernels/passes/row_passes.h"
#include "kernels/threads/parallel.h"
#include "robam/cells.h"
#include "search/search.h"
#include "space/rivals.h"
#include "space/space.h"

namespace robam {

Matrix<int8_t> Memory::FieldSigns(Side from, MatrixView<const float> cues) const {
  const Matrix<double> fields = Field(from, cues);
  Matrix<int8_t> signs(fields.rows(), fields.cols());
  kernels::Signs(fields.values(), signs.values());
  return signs;
}

Memory::CueGradient Memory::ErrorGradient(Side from, Matrix<float> targets) const {
  return [this, from, targets = std::move(targets)](MatrixView<const float> cues) {
    return Gradient(from, cues, [&](MatrixView<float> fields) {
      for (size_t row = 0; row < fields.rows(); ++row) {
        std::ranges::transform(fields.Row(row), targets.Row(row), &fields(row, 0), std::minus());
      }
    });
  };
}

// All that follows from being stored.
Guarantee Memory::Prove(const Pairs& pairs, const std::vector<bool>& /*stored*/, Side /*from*/,
                        const Progress& /*progress*/) const {
  return {.flips = std::vector<int>(pairs.size(), 0)};
}

void RequireSpelled(const Pairs& pairs) {
  for (const Side side : kSides) SpaceOf(pairs, side).RequireSpelled();
}

std::vector<size_t> Memory::BreakingFlips(const Pairs& pairs, Side from, size_t pair) const {
  return FlipsTowardsRival(pairs, from, pair);
}

std::map<std::string, std::string> Memory::Attributes() const {
  Reject("only robam's own kinds of memory can be saved or rebuilt");
}

std::optional<double> Memory::Energy(std::span<const float> /*a*/,
                                     std::span<const float> /*b*/) const {
  return std::nullopt;
}

bool Suits(const Pairs& pairs, MemoryKind kind) {
  return !Traits(kind).has_weights || (HasBits(pairs) && !pairs.many_to_one());
}

void RequireSuits(const Pairs& pairs, MemoryKind kind, std::string_view name) {
  if (Suits(pairs, kind)) return;
  if (!pairs.many_to_one()) {
    Reject(
        "{} needs bits, but the pairs hold vectors. Use method exponential, or read them with "
        "--levels 2 to cut them to bits",
        name);
  }
  const std::string_view partner = DamagedSides(pairs).size() == 1 ? "label" : "partner";
  Reject(
      "{0} gives several patterns the same {1}, which {2} cannot store in both directions. Use "
      "method exponential, or give each pattern its own {1}",
      pairs.patterns(Side::kB).source, partner, name);
}

std::vector<size_t> WrongBits(const Memory& memory, const Pairs& pairs, Side from,
                              const Progress& progress) {
  std::vector<size_t> wrong(pairs.size());
  if (from == Side::kB && pairs.many_to_one()) return wrong;
  const Matrix<int8_t>& partners = pairs.bits(Opposite(from));
  kernels::ParallelFor(
      pairs.size(), EvenBatch(pairs, pairs.size()),
      [&](size_t begin, size_t end) {
        const Matrix<double> fields =
            memory.Field(from, Matrix<float>::From(pairs.bits(from).Rows(begin, end - begin)));
        for (size_t pair = begin; pair < end; ++pair) {
          size_t count = 0;
          for (size_t k = 0; k < partners.cols(); ++k) {
            count += !(fields(pair - begin, k) * partners(pair, k) > 0);
          }
          wrong[pair] = count;
        }
      },
      [&](size_t done) { progress.Step("checking storage", done, pairs.size()); });
  return wrong;
}

std::vector<bool> StoredPairs(const Memory& memory, const Pairs& pairs, const Progress& progress) {
  return memory.Stores(pairs, progress);
}

std::vector<bool> Memory::Stores(const Pairs& pairs, const Progress& progress) const {
  const std::vector<size_t> from_a = WrongBits(*this, pairs, Side::kA, progress);
  const std::vector<size_t> from_b = WrongBits(*this, pairs, Side::kB, progress);
  std::vector<bool> stored(pairs.size());
  for (size_t pair = 0; pair < pairs.size(); ++pair)
    stored[pair] = from_a[pair] + from_b[pair] == 0;
  return stored;
}

}  // namespace robam
