// Searches for the largest budgets that deep_bounds.h can prove.
#include <algorithm>
#include <cmath>

#include "kernels/threads/parallel.h"
#include "memory/deep/deep_bounds.h"
#include "memory/deep/detectors.h"
#include "robam/deep_memory.h"
#include "robam/limits.h"

namespace robam {
namespace {

// Budgets tried at once: about as cheap as one, since they share a reading of the weights.
constexpr int kProbesPerRound = 6;
// Level l stands for eps = 2^((l - kEpsLevels) / 20): steps of 3.5% from 7e-6 to 1, in three
// rounds. At eps 1 a cue can be blank, so no memory of two pairs is safe there.
constexpr int kEpsLevels = 7 * 7 * 7;
// Multiply-adds spent on tangents, for one pattern and for all the patterns of a side.
constexpr double kTangentWorkPerPattern = 6e8, kTangentWorkPerSide = 4e10;

// The highest level in (proved, limit) whose budget is proved, or else `proved`. The bounds need
// not be monotone: whichever level is returned has a proof of its own.
int HighestProvedLevel(PatternBounds& bounds, int proved, int limit, CueRadius (*budget_at)(int)) {
  while (limit - proved > 1) {
    const int probes = std::min(kProbesPerRound, limit - proved - 1);
    const auto level = [=](int probe) { return proved + (limit - proved) * probe / (probes + 1); };
    std::vector<CueRadius> budgets;
    for (int probe = 1; probe <= probes; ++probe) budgets.push_back(budget_at(level(probe)));
    const int count = bounds.CountProved(budgets);
    proved = level(count);
    limit = level(count + 1);
  }
  return proved;
}

// No flips at all need no bound: the pair is stored.
int FlipsWithinBounds(PatternBounds& bounds, size_t bits) {
  const auto budget_at = [](int level) { return CueRadius{true, static_cast<double>(level)}; };
  // Small counts are the usual answer, and the cheapest to try. Half the bits can blank a cue,
  // which only a network with biases can survive.
  const int half = (bits + 1) / 2, end = bits + 1;
  int flips = 0;
  for (int limit = 1; flips == limit - 1 && limit < end;) {
    limit = limit < half ? std::min(half, limit * (kProbesPerRound + 1)) : end;
    flips = HighestProvedLevel(bounds, flips, limit, budget_at);
  }
  return flips;
}

double ProvedEps(PatternBounds& bounds) {
  const auto budget_at = [](int level) {
    return CueRadius{false, std::exp2((level - kEpsLevels) / 20.0)};
  };
  const int level = HighestProvedLevel(bounds, 0, kEpsLevels, budget_at);
  return level == 0 ? 0 : budget_at(level).amount;
}

}  // namespace

Guarantee DeepMemory::Prove(const Pairs& pairs, const std::vector<bool>& stored, Side from,
                            const Progress& progress) const {
  if (auto direct = ProveDetectors(*this, pairs, stored, from, progress)) return *direct;
  Guarantee guarantee{std::vector<int>(pairs.size()), std::vector<double>(pairs.size())};
  size_t count = std::ranges::count(stored, true);
  if (count == 0) return guarantee;
  // A stage keeps up to four copies of its weights, and its eigenproblem needs two more.
  double weights = 0;
  for (const Matrix<float>& layer : layers_) weights += layer.size();
  RequireMemory(6 * sizeof(float) * weights, "certifying the network");
  const BoundedNetwork network(*this, from);
  // The work is shared among all the stored pairs, so that a pair's proof is the same whichever
  // others are proved with it.
  if (count < pairs.size()) {
    count = std::max<size_t>(count, std::ranges::count(StoredPairs(*this, pairs, progress), true));
  }
  const double allowance = std::min(kTangentWorkPerPattern, kTangentWorkPerSide / count);
  kernels::ParallelFor(
      pairs.size(), 1,
      [&](size_t pair, size_t /*end*/) {
        if (!stored[pair]) return;
        PatternBounds bounds(network, pairs.bits(from).Row(pair),
                             pairs.bits(Opposite(from)).Row(pair), allowance);
        guarantee.flips[pair] = FlipsWithinBounds(bounds, pairs.width(from));
        guarantee.eps[pair] = ProvedEps(bounds);
      },
      [&](size_t done) { progress.Step("certifying", done, pairs.size()); });
  return guarantee;
}

}  // namespace robam
