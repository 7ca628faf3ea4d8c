// Runs a memory by itself, as hardware would: no pairs, no certificate and no refusal.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "robam/cue_set.h"
#include "robam/memory.h"

namespace robam {

// What a bit does when its field is exactly zero.
enum class Tie { kKeep, kPlus, kMinus };

struct SettleOptions {
  // A round updates the far side, then the cue's side. At least 1.
  int max_rounds = 100;
  Tie tie = Tie::kKeep;
  bool trace = false;
};

enum class Ending {
  kFixedPoint,  // Which need not be a pair that was stored.
  kCycle,       // Came back to an earlier state.
  kLimit,       // Still changing after max_rounds.
};

struct HalfStep {
  int round = 0;
  Side updated = Side::kB;
  std::vector<double> field;
  std::vector<float> state;  // Of the updated side, afterwards.
  std::optional<double> energy;
};

// Where a run began.
struct StartState {
  PerSide<std::vector<float>> states;  // 0 is unknown.
  std::optional<double> energy;
};

struct SettleResult {
  Ending ending = Ending::kLimit;
  int rounds = 0;                           // Not counting a last one that changed nothing.
  std::vector<HalfStep> trace;              // On request.
  std::shared_ptr<const StartState> start;  // With the trace.
};

struct Settled {
  std::vector<SettleResult> results;  // One per cue.
  PerSide<Matrix<int8_t>> states;     // Where each cue ended: -1, +1, or 0 for still unknown.
};

// Gives each side in turn the signs of its field, until a half-step changes nothing. With both
// cues, both orders of updating run and the result nearer the cues is kept; on a tie, the one that
// began from A. A cue's result depends on neither the rest of its batch nor the number of threads.
// Throws InputError for a wrong width, an infinite value or a bad option.
[[nodiscard]] Settled Settle(const Memory& memory, const Cues& cues,
                             const SettleOptions& options = {}, const Progress& progress = {});

// The energy of each state, which is a row of each side. Throws InputError unless both sides are
// given alike, and the memory has an energy.
[[nodiscard]] std::vector<double> Energies(const Memory& memory, const Cues& states);

}  // namespace robam
