// What recall, attacks and evaluation need of a memory, whatever its kind.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "robam/matrix.h"
#include "robam/pairs.h"
#include "robam/runtime.h"

namespace robam {

enum class MemoryKind { kMatrix, kDeep, kExponential };
std::string_view KindName(MemoryKind kind);

// What one pass from one side is proved to repair, for each pair.
struct Guarantee {
  // Every cue within -1..+1 whose distance from the pattern is at most this gives the partner's
  // strict sign on every bit.
  std::vector<int> flips;
  // So does every cue whose values each moved by less than this. Empty if not computed.
  std::vector<double> eps;
  // Whether some cue with one more flip fails, so that `flips` is more than a lower bound.
  bool exact = false;
};

// Memories are immutable, and concurrent calls are safe. In every batch a row's result is the
// same, bit for bit, whatever the other rows and the number of threads.
class Memory {
 public:
  // Replaces each row of fields by the derivative of some loss with respect to that row.
  using LossSlope = std::function<void(MatrixView<float> fields)>;

  virtual ~Memory() = default;

  virtual MemoryKind kind() const = 0;
  virtual size_t width(Side side) const = 0;

  // One pass: for each cue on side `from`, the field on the far side, less any threshold.
  virtual Matrix<double> Field(Side from, MatrixView<const float> cues) const = 0;

  // The gradient at each cue of the loss that `slope` describes. Where the field is flat, as in
  // lookup, it is that of a smooth stand-in, so that attacks still have a direction to follow.
  virtual Matrix<float> Gradient(Side from, MatrixView<const float> cues,
                                 const LossSlope& slope) const = 0;

  // Entries of pairs whose `stored` is false are ignored, so they need not be computed.
  virtual Guarantee Prove(const Pairs& pairs, const std::vector<bool>& stored, Side from,
                          const Progress& progress) const;

  // The energy of a state, for memories that have one.
  virtual std::optional<double> Energy(std::span<const float> a, std::span<const float> b) const;
};

// For each pair, the bits on the far side that one pass from `from` does not give the right strict
// sign. Where patterns share a label only the pass from A is judged.
std::vector<size_t> WrongBits(const Memory& memory, const Pairs& pairs, Side from,
                              const Progress& progress = {});

// For each pair, whether it is stored: no wrong bit in either direction.
std::vector<bool> StoredPairs(const Memory& memory, const Pairs& pairs,
                              const Progress& progress = {});

}  // namespace robam
