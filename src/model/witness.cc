#include "robam/witness.h"

#include <algorithm>

#include "core/reject.h"
#include "memory/matrix/worst_flips.h"

namespace robam {

std::optional<Witness> FindWitness(const Model& model, size_t pair, Side from) {
  const Pairs& pairs = model.pairs();
  if (pair >= pairs.size()) {
    Reject("there is no pair {}: the model's pairs are numbered 0 to {}", pair, pairs.size() - 1);
  }
  if (std::ranges::count(DamagedSides(pairs), from) == 0) {
    Reject("side B holds labels, which are given whole and so have no witness. Ask for side A");
  }
  FlipSet set{.pair = pair};
  if (model.certificate().Stored(pair)) {
    const auto* matrix = dynamic_cast<const MatrixMemory*>(&model.memory());
    set = matrix ? FlipsAtWeakestBit(*matrix, pairs, from, pair)
                 : FlipsTowardsRival(pairs, from, pair);
  }
  if (std::ssize(set.bits) != model.certificate().from[from].flips[pair] + 1) return std::nullopt;

  std::vector<size_t> wrong_bits = BitsBrokenBy(model.memory(), pairs, from, {&set, 1}).front();
  if (wrong_bits.empty()) return std::nullopt;
  std::ranges::sort(set.bits);
  const Matrix<float> cue = FlippedCues(pairs, from, {&set, 1});
  return Witness{pair, from, set.bits, {cue.values().begin(), cue.values().end()}, wrong_bits};
}

}  // namespace robam
