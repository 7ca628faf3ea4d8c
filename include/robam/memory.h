// What recall, attacks and evaluation need of a memory, whatever its kind.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "robam/matrix.h"
#include "robam/memory_kinds.h"
#include "robam/memory_tensors.h"
#include "robam/pairs.h"
#include "robam/pose.h"
#include "robam/runtime.h"

namespace robam {

// What one pass from one side is proved to repair, for each pair.
struct Guarantee {
  // Every cue within -1..+1 whose distance from the pattern is at most this gives the partner's
  // strict sign on every bit.
  std::vector<int> flips;
  // So does every cue whose values each moved by less than this. Empty if not computed.
  std::vector<double> eps;
  // Whether some cue with one more flip fails, so that `flips` is more than a lower bound.
  bool exact = false;
  std::vector<double> radii;  // As in Radii.
};

// The same in the side's own unit: text counts characters, and grey levels count steps.
struct Radii {
  std::vector<int> flips;   // -1 for a pair that is not stored.
  std::vector<double> eps;  // Empty if not computed; 0 for a pair that is not stored.
  // Where distances are not whole, as between vectors, these take the place of `flips`, which are
  // then at most 0. Otherwise empty.
  std::vector<double> radii;

  double Radius(size_t pair) const { return radii.empty() ? flips[pair] : radii[pair]; }
  double Least() const { return radii.empty() ? std::ranges::min(flips) : std::ranges::min(radii); }
  bool operator==(const Radii&) const = default;
};

// Memories are immutable, and concurrent calls are safe. In every batch a row's result is the
// same, bit for bit, whatever the other rows and the number of threads.
class Memory {
 public:
  // Replaces each row of fields by the derivative of some loss with respect to that row.
  using LossSlope = std::function<void(MatrixView<float> fields)>;
  // The gradient of some loss at each cue.
  using CueGradient = std::function<Matrix<float>(MatrixView<const float> cues)>;

  virtual ~Memory() = default;

  virtual MemoryKind kind() const = 0;
  const KindTraits& traits() const { return Traits(kind()); }
  virtual size_t width(Side side) const = 0;

  // One pass: for each cue on side `from`, the field on the far side, less any threshold.
  virtual Matrix<double> Field(Side from, MatrixView<const float> cues) const = 0;
  // The sign of each value of Field: -1, 0 or +1. Some kinds find them faster than the field.
  virtual Matrix<int8_t> FieldSigns(Side from, MatrixView<const float> cues) const;

  // The gradient at each cue of the loss that `slope` describes. Where the field is flat, as in
  // lookup, it is that of a smooth stand-in, so that attacks still have a direction to follow.
  virtual Matrix<float> Gradient(Side from, MatrixView<const float> cues,
                                 const LossSlope& slope) const = 0;
  // The same for half the squared error of each cue's field from its row of `targets`, made ready
  // for many calls. It must not outlive the memory.
  virtual CueGradient ErrorGradient(Side from, Matrix<float> targets) const;

  // As StoredPairs(). By default it makes a pass from each side.
  virtual std::vector<bool> Stores(const Pairs& pairs, const Progress& progress) const;
  // Entries of pairs whose `stored` is false are ignored, so they need not be computed.
  virtual Guarantee Prove(const Pairs& pairs, const std::vector<bool>& stored, Side from,
                          const Progress& progress) const;

  // The flips that come nearest to breaking a stored pair, one more than it is proved to survive.
  // By default they are steps towards its nearest rival.
  virtual std::vector<size_t> BreakingFlips(const Pairs& pairs, Side from, size_t pair) const;

  // The energy of a state, for memories that have one.
  virtual std::optional<double> Energy(std::span<const float> a, std::span<const float> b) const;

  // Its arrays: the weights from A in order, then any from B, then the rest.
  virtual std::vector<MemoryTensor> Tensors() const { return {}; }
  // What else its kind's builder needs. Throws InputError for a memory that none can build.
  virtual std::map<std::string, std::string> Attributes() const;
  // The pairs, if the memory keeps them in place of weights.
  virtual const Pairs* kept_pairs() const { return nullptr; }
  // Whether the answer is always that of the nearest kept pattern.
  virtual bool is_lookup() const { return false; }
  // The sharpness of its softmax over the kept patterns, if it has one.
  virtual std::optional<double> beta() const { return std::nullopt; }
  // The poses in which a kept pattern counts as itself. Guarantees then hold for each of them.
  virtual PoseRange poses() const { return {}; }
};

// Throws InputError if a side's distance is not that between its bits, as edits are not. Only
// nearest-neighbour lookup can then hold the pairs.
void RequireSpelled(const Pairs& pairs);
// Lookup without poses, whose proof of a pair is one search for its nearest rival.
inline bool IsPlainLookup(const Memory& memory) {
  return memory.is_lookup() && !memory.poses().moves();
}
// Whether that kind can hold these pairs: weights need bits, and one pattern for each partner.
bool Suits(const Pairs& pairs, MemoryKind kind);
// Throws InputError if not, which calls the memory `name`.
void RequireSuits(const Pairs& pairs, MemoryKind kind, std::string_view name);
// The tensors of one role that the pass from `from` uses, in order from the A side.
std::vector<MemoryTensor> TensorsUsed(const Memory& memory, MemoryTensor::Role role, Side from);
// Whether one set of weights serves both directions.
bool IsTied(const Memory& memory);
// Whether it is Kosko's BAM: one matrix for both directions, and so an energy that recall lowers.
inline bool IsTiedMatrix(const Memory& memory) { return memory.traits().linear && IsTied(memory); }
// What is subtracted from the field on `side`; zeros if nothing is.
std::vector<double> ThresholdsOn(const Memory& memory, Side side);

// A memory of the same kind, after `change` has seen a copy of each tensor in turn. One that it
// leaves empty is dropped. Throws InputError if the result is no valid memory.
std::shared_ptr<const Memory> Rebuild(
    const Memory& memory, const std::function<void(const MemoryTensor&, Matrix<double>&)>& change);

// For each pair, the bits on the far side that one pass from `from` does not give the right strict
// sign. Where patterns share a label only the pass from A is judged.
std::vector<size_t> WrongBits(const Memory& memory, const Pairs& pairs, Side from,
                              const Progress& progress = {});

// For each pair, whether it is stored: no wrong bit in either direction.
std::vector<bool> StoredPairs(const Memory& memory, const Pairs& pairs,
                              const Progress& progress = {});

}  // namespace robam
