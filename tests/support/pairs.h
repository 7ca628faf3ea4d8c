// Small pairs for tests.
#pragma once

#include <gtest/gtest.h>

#include <random>
#include <set>
#include <string>
#include <vector>

#include "robam/error.h"
#include "robam/pairs.h"

namespace robam::test {

// '1' and '#' are +1, '?' is 0, anything else is -1.
template <typename T = int8_t>
Matrix<T> Bits(const std::vector<std::string>& rows) {
  Matrix<T> bits(rows.size(), rows.front().size());
  for (size_t i = 0; i < bits.rows(); ++i) {
    for (size_t k = 0; k < bits.cols(); ++k) {
      const char c = rows[i][k];
      bits(i, k) = c == '?' ? 0 : (c == '1' || c == '#') ? 1 : -1;
    }
  }
  return bits;
}

inline Pairs TypedPairs(const std::vector<std::string>& a, const std::vector<std::string>& b) {
  return Pairs({.bits = Bits(a)}, {.bits = Bits(b)});
}

// Distinct rows in which a bit is +1 with probability `ink`.
inline Matrix<int8_t> RandomBits(size_t count, size_t width, std::mt19937_64& random,
                                 double ink = 0.5) {
  std::set<std::string> seen;
  std::vector<std::string> rows;
  while (rows.size() < count) {
    std::string row(width, '0');
    for (char& bit : row) bit = std::bernoulli_distribution(ink)(random) ? '1' : '0';
    if (seen.insert(row).second) rows.push_back(row);
  }
  return Bits(rows);
}

inline Pairs RandomPairs(size_t count, size_t a_width, size_t b_width, uint64_t seed,
                         double ink = 0.5) {
  std::mt19937_64 random(seed);
  Matrix<int8_t> a = RandomBits(count, a_width, random, ink);
  return Pairs({.bits = std::move(a)}, {.bits = RandomBits(count, b_width, random, ink)});
}

template <typename T>
Matrix<T> NormalMatrix(size_t rows, size_t cols, std::mt19937_64& random, double scale = 1) {
  Matrix<T> matrix(rows, cols);
  for (T& value : matrix.values()) value = std::normal_distribution<double>(0, scale)(random);
  return matrix;
}

// Wang, Cruz and Mulligan (1990): equal weights lose the second pair.
inline Pairs WangPairs() {
  return TypedPairs({"000111001", "111001110", "110110101"},
                    {"010000111", "100000001", "101001010"});
}

// Succeeds if `action` throws an InputError whose message holds `expected`.
template <typename Action>
testing::AssertionResult Rejects(const Action& action, const std::string& expected) {
  try {
    action();
  } catch (const InputError& error) {
    if (std::string(error.what()).find(expected) != std::string::npos) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << "the message was: " << error.what();
  }
  return testing::AssertionFailure() << "it was accepted";
}

}  // namespace robam::test
