#include "robam/settle.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/reject.h"
#include "kernels/threads/parallel.h"
#include "recall/rounds.h"
#include "robam/limits.h"

namespace robam {
namespace {

// A side without cues stays empty.
States StartingStates(const Cues& cues, size_t begin, size_t end, PerSide<Matrix<float>>& rooms) {
  return {cues.a.Rows(begin, end - begin).Floats(rooms.a),
          cues.b.Rows(begin, end - begin).Floats(rooms.b)};
}

}  // namespace

Settled Settle(const Memory& memory, const Cues& cues, const SettleOptions& options,
               const Progress& progress) {
  const size_t count = CheckSettling(memory, cues, options.max_rounds);
  const size_t a_bits = memory.width(Side::kA), b_bits = memory.width(Side::kB);
  RequireMemory(1.0 * count * (a_bits + b_bits + sizeof(SettleResult)),
                fmt::format("settling {} cues at once", count));
  Settled settled{std::vector<SettleResult>(count), {{count, a_bits}, {count, b_bits}}};
  kernels::ParallelFor(
      count, std::clamp<size_t>((size_t{1} << 22) / (a_bits + b_bits), 1, 96),
      [&](size_t begin, size_t end) {
        PerSide<Matrix<float>> rooms;
        const States given = StartingStates(cues, begin, end, rooms);
        // The first pass overwrites the far side, so with one order a wrong A would override a
        // perfect B.
        std::vector<Settled> runs;
        for (const Side first : kSides) {
          if (!cues[first].empty()) runs.push_back(RunRounds(memory, given, first, options));
        }
        for (size_t row = 0; row < end - begin; ++row) {
          Settled& kept = *std::ranges::min_element(
              runs, {}, [&](const Settled& run) { return DistanceMoved(given, run, row); });
          settled.results[begin + row] = std::move(kept.results[row]);
          for (const Side side : kSides) {
            std::ranges::copy(kept.states[side].Row(row), &settled.states[side](begin + row, 0));
          }
        }
      },
      [&](size_t done) { progress.Step("settling", done, count); });
  return settled;
}

std::vector<double> Energies(const Memory& memory, const Cues& states) {
  if ((states.a.empty() || states.b.empty()) && !memory.beta())
    Reject("an energy is of both sides. Give a and b");
  std::vector<double> energies(CheckSettling(memory, states, 1));
  kernels::ForEachRow(energies.size(), [&](size_t row) {
    PerSide<Matrix<float>> rooms;
    const States state = StartingStates(states, row, row + 1, rooms);
    const std::optional<double> energy = memory.Energy(state.a.Row(0), state.b.Row(0));
    if (!energy) {
      Reject(
          "this memory has no energy. That takes one set of weights for both directions, as "
          "hebbian, perceptron, max-margin and sra have, or else a beta");
    }
    energies[row] = *energy;
  });
  return energies;
}

}  // namespace robam
