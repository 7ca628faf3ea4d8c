// Oracles that try every case, and share no logic with the closed forms.
#pragma once

#include <algorithm>
#include <bit>
#include <memory>

#include "robam/matrix_memory.h"
#include "robam/model.h"
#include "support/pairs.h"

namespace robam::test {

// Patterns with the six distances of Shen and Cruz's example, which fix all its results.
inline Pairs ShenCruzPairs() {
  return TypedPairs(
      {".......#...###...#.......", "##...##.....#.....##...##", "#...#.......#.......#...#"},
      {"...........###...........", ".###.......###......#####", "#####..#..#.#.#..#..#####"});
}

inline Matrix<double> SumOfOuterProducts(const Pairs& pairs, const std::vector<double>& weights) {
  const auto &a = pairs.bits(Side::kA), &b = pairs.bits(Side::kB);
  Matrix<double> matrix(a.cols(), b.cols());
  for (size_t i = 0; i < pairs.size(); ++i) {
    for (size_t j = 0; j < a.cols(); ++j) {
      for (size_t k = 0; k < b.cols(); ++k) matrix(j, k) += weights[i] * a(i, j) * b(i, k);
    }
  }
  return matrix;
}

inline Model MatrixModel(const Pairs& pairs, MatrixMemory::Parts parts) {
  return {pairs, std::make_shared<MatrixMemory>(std::move(parts)), {}};
}

inline Model WeightedModel(const Pairs& pairs, const std::vector<double>& weights,
                           const PerSide<std::vector<double>>& thresholds = {}) {
  return MatrixModel(pairs,
                     {.weights = SumOfOuterProducts(pairs, weights), .thresholds = thresholds});
}

// Each a multiple of `step` within +-`steps` of them.
inline PerSide<std::vector<double>> RandomThresholds(const Pairs& pairs, int steps, double step,
                                                     std::mt19937_64& random) {
  PerSide<std::vector<double>> thresholds;
  for (const Side side : kSides) {
    for (size_t bit = 0; bit < pairs.width(side); ++bit) {
      thresholds[side].push_back(step * std::uniform_int_distribution(-steps, steps)(random));
    }
  }
  return thresholds;
}

inline std::vector<double> RandomWholeWeights(size_t count, int most, std::mt19937_64& random) {
  std::vector<double> weights(count);
  for (double& weight : weights) weight = std::uniform_int_distribution(1, most)(random);
  return weights;
}

inline bool GivesPartner(const Model& model, size_t pair, Side from,
                         std::span<const double> field) {
  const auto partner = model.pairs().bits(Opposite(from)).Row(pair);
  for (size_t k = 0; k < field.size(); ++k) {
    if (!(field[k] * partner[k] > 0)) return false;
  }
  return true;
}

// One less than the fewest flips that one pass gets wrong, from all 2^width cues.
inline int FlipsByEnumeration(const Model& model, size_t pair, Side from) {
  const auto pattern = model.pairs().bits(from).Row(pair);
  Matrix<float> cues(size_t{1} << pattern.size(), pattern.size());
  for (size_t mask = 0; mask < cues.rows(); ++mask) {
    for (size_t j = 0; j < pattern.size(); ++j) {
      cues(mask, j) = (mask >> j & 1) != 0 ? -pattern[j] : pattern[j];
    }
  }
  const Matrix<double> fields = model.memory().Field(from, cues);
  int flips = static_cast<int>(pattern.size());
  for (size_t mask = 0; mask < cues.rows(); ++mask) {
    if (!GivesPartner(model, pair, from, fields.Row(mask))) {
      flips = std::min(flips, std::popcount(mask) - 1);
    }
  }
  return flips;
}

// Definition 1, word for word: at each distance from 0, the states round a pair whose energy is not
// above that of every state one step nearer.
inline std::vector<int64_t> ViolationsByEnumeration(const Model& model) {
  const Pairs& pairs = model.pairs();
  const auto& parts = dynamic_cast<const MatrixMemory&>(model.memory()).parts();
  const size_t on_a = pairs.width(Side::kA), on_b = pairs.width(Side::kB);
  std::vector<int64_t> violations(on_a + on_b + 1);
  std::vector<double> energy(size_t{1} << (on_a + on_b));
  std::vector<int> state(on_a + on_b);
  for (size_t pair = 0; pair < pairs.size(); ++pair) {
    for (size_t mask = 0; mask < energy.size(); ++mask) {
      double sum = 0;
      for (size_t bit = 0; bit < state.size(); ++bit) {
        const Side side = bit < on_a ? Side::kA : Side::kB;
        const size_t at = bit < on_a ? bit : bit - on_a;
        state[bit] = pairs.bits(side)(pair, at) * ((mask >> bit & 1) != 0 ? -1 : 1);
        if (!parts.thresholds[side].empty()) sum += state[bit] * parts.thresholds[side][at];
        for (size_t j = 0; side == Side::kB && j < on_a; ++j) {
          sum -= state[j] * parts.weights(j, at) * state[bit];
        }
      }
      energy[mask] = sum;
      bool violated = false;
      for (size_t bit = 1; bit <= mask; bit <<= 1) {
        violated |= (mask & bit) != 0 && sum <= energy[mask ^ bit];
      }
      violations[std::popcount(mask)] += violated ? 1 : 0;
    }
  }
  return violations;
}

}  // namespace robam::test
