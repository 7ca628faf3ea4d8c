#include "robam/import.h"

#include <gtest/gtest.h>

#include <cmath>

#include "robam/deep_memory.h"
#include "robam/matrix_memory.h"
#include "robam/train.h"
#include "support/pairs.h"

namespace robam {
namespace {

MatrixMemory::Parts MatrixPartsOf(const Model& model) {
  return dynamic_cast<const MatrixMemory&>(model.memory()).parts();
}

class Importing : public testing::Test {
 protected:
  Matrix<double> Noise(size_t rows, size_t cols) {
    return Matrix<double>::From(test::NormalMatrix<float>(rows, cols, random_));
  }
  static testing::AssertionResult Refuses(const Pairs& pairs,
                                          const std::vector<NamedWeights>& arrays,
                                          const std::string& expected,
                                          const Settings& settings = {}) {
    return test::Rejects([&] { Import(pairs, arrays, settings); }, expected);
  }

  const Pairs oblong_ = test::RandomPairs(6, 20, 14, 1), square_ = test::RandomPairs(6, 16, 16, 2);
  std::mt19937_64 random_{3};
};

TEST_F(Importing, AMatrixMayLieEitherWay) {
  for (const Pairs& pairs : {oblong_, square_}) {
    const Matrix<double> weights = MatrixPartsOf(Train(pairs, {"max-margin"})).weights;
    EXPECT_EQ(MatrixPartsOf(Import(pairs, {{"w", weights}})).weights, weights);
    EXPECT_EQ(MatrixPartsOf(Import(pairs, {{"w", weights.Transposed()}})).weights, weights);
  }
}

TEST_F(Importing, ASquareMatrixThatStoresNothingNeedsItsLayout) {
  const Matrix<double> weights = Noise(16, 16);
  EXPECT_TRUE(Refuses(square_, {{"w", weights}}, "Set the option layout"));
  EXPECT_EQ(MatrixPartsOf(Import(square_, {{"w", weights}}, {{"layout", "out-in"}})).weights,
            weights.Transposed());
  EXPECT_TRUE(Refuses(oblong_, {{"w", Noise(20, 14)}}, "'w' is 20 x 14", {{"layout", "out-in"}}));
}

TEST_F(Importing, OneMatrixForEachDirection) {
  for (const Pairs& pairs : {oblong_, square_}) {
    const MatrixMemory::Parts parts = MatrixPartsOf(Train(pairs, {"pseudo-inverse"}));
    const std::vector<NamedWeights> ways[] = {
        {{"one", parts.weights}, {"two", parts.backward.Transposed()}},
        {{"backward", parts.backward}, {"forward", parts.weights.Transposed()}},
        {{"decoder", parts.backward}, {"encoder", parts.weights}}};
    for (const auto& arrays : ways) {
      const MatrixMemory::Parts imported = MatrixPartsOf(Import(pairs, arrays));
      EXPECT_TRUE(imported.weights == parts.weights && imported.backward == parts.backward)
          << arrays.front().name;
    }
  }
}

TEST_F(Importing, NamesMaySayTheDirection) {
  const Matrix<double> forward = Noise(16, 16), backward = Noise(16, 16);
  for (const auto& [there, back] : {std::pair{"from_a", "from_b"}, {"A_to_B", "B_to_A"}}) {
    const MatrixMemory::Parts parts =
        MatrixPartsOf(Import(square_,
                             {{back, backward},
                              {there, forward},
                              {there + std::string(".bias"), Matrix<double>(1, 16, 2), true}},
                             {{"layout", "a-rows"}}));
    EXPECT_TRUE(parts.weights == forward && parts.backward == backward) << there;
    EXPECT_EQ(parts.thresholds.b, std::vector<double>(16, -2)) << there;
  }
}

TEST_F(Importing, HugeWeightsDoNotMakeAMatrixPassForSymmetric) {
  Matrix<double> weights = Noise(16, 16);
  for (size_t n = 0; n < 16; ++n) weights(n, n) = -1e9;
  EXPECT_TRUE(Refuses(square_, {{"w", weights}}, "Set the option layout"));
  for (double& weight : weights.values()) weight += 1e12;
  EXPECT_EQ(MatrixPartsOf(Import(square_, {{"w", weights}}, {{"layout", "b-rows"}})).weights,
            weights.Transposed());
}

TEST_F(Importing, TheSameMatrixTwiceIsTied) {
  const Matrix<double> weights = Noise(20, 14);
  EXPECT_TRUE(MatrixPartsOf(Import(oblong_, {{"x", weights}, {"y", weights.Transposed()}}))
                  .backward.empty());
}

TEST_F(Importing, OblongLayersGiveAwayTheLayoutOfSquareOnes) {
  const std::vector<Matrix<double>> layers = {Noise(20, 9), Noise(9, 9), Noise(9, 14)};
  for (const bool transposed : {false, true}) {
    std::vector<NamedWeights> arrays;
    arrays.reserve(layers.size());
    for (const auto& layer : layers)
      arrays.push_back({"w", transposed ? layer.Transposed() : layer});
    const Model model = Import(oblong_, arrays);
    for (size_t n = 0; n < layers.size(); ++n) {
      EXPECT_EQ(dynamic_cast<const DeepMemory&>(model.memory()).layers()[n],
                Matrix<float>::From(layers[n]));
    }
  }
  // With oblong layers that disagree, nothing says how the square one lies.
  EXPECT_TRUE(Refuses(oblong_, {{"x", layers[0]}, {"y", layers[1]}, {"z", layers[2].Transposed()}},
                      "Set the option layout"));
}

TEST_F(Importing, TwoSquaresCouldBeLayersOrDirections) {
  const std::vector<NamedWeights> arrays = {{"x", Noise(16, 16)}, {"y", Noise(16, 16)}};
  EXPECT_TRUE(Refuses(square_, arrays, "Set the option matrices"));
  EXPECT_EQ(Import(square_, arrays, {{"matrices", "layers"}, {"layout", "a-rows"}}).memory().kind(),
            MemoryKind::kDeep);
  const Settings directions = {{"matrices", "directions"}, {"layout", "in-out"}};
  EXPECT_EQ(MatrixPartsOf(Import(square_, arrays, directions)).backward,
            arrays[1].values.Transposed());
}

TEST_F(Importing, ABiasIsAThresholdOfTheOppositeSign) {
  const MatrixMemory::Parts parts =
      MatrixPartsOf(Import(oblong_, {{"linear.bias", Matrix<double>(1, 14, 2), true},
                                     {"linear.weight", Noise(14, 20)},
                                     {"threshold_a", Matrix<double>(20, 1, 3)}}));
  EXPECT_EQ(parts.thresholds.a, std::vector<double>(20, 3));
  EXPECT_EQ(parts.thresholds.b, std::vector<double>(14, -2));
}

TEST_F(Importing, WhatCannotBeRepresentedIsRefusedByName) {
  const NamedWeights whole = {"w", Noise(20, 14)}, in = {"in", Noise(20, 9)},
                     out = {"out", Noise(9, 14)};
  EXPECT_TRUE(Refuses(oblong_, {in, {"in.bias", Noise(1, 8), true}, out}, "'in.bias' has 8"));
  EXPECT_TRUE(Refuses(oblong_, {in, {"norm.bias", Noise(1, 9), true}, out}, "'norm.bias'"));
  EXPECT_TRUE(Refuses(oblong_,
                      {in, out, {"out.bias", Noise(1, 14), true}, {"bias_b", Noise(1, 14), true}},
                      "second bias"));
  EXPECT_TRUE(test::Rejects(
      [&] {
        Import(oblong_, {whole}, {{"activation", "relu"}});
      },
      "no hidden units"));
  EXPECT_TRUE(Refuses(oblong_, {whole, {"norm.weight", Noise(1, 14), true}}, "'norm.weight'"));
  EXPECT_TRUE(
      Refuses(oblong_, {whole, {"threshold_a", Noise(1, 14), true}}, "'threshold_a' has 14"));
  EXPECT_TRUE(
      Refuses(oblong_, {whole, {"binary_threshold_b", Noise(1, 14)}}, "'binary_threshold_b'"));
  EXPECT_TRUE(Refuses(oblong_, {{"w", Matrix<double>(20, 14, NAN)}}, "'w' has a value"));
  EXPECT_TRUE(Refuses(oblong_, {in, out, {"back.0", Noise(20, 7)}, {"back.1", Noise(7, 14)}},
                      "back.0, back.1"));
  EXPECT_TRUE(Refuses(oblong_, {in}, "'in' is 20 x 9"));
  EXPECT_TRUE(Refuses(oblong_, {}, "no weights"));
  EXPECT_TRUE(
      Refuses(square_, {{"w", Noise(16, 16)}, {"bias", Noise(1, 16), true}}, "either side"));
  EXPECT_EQ(Import(oblong_, {in, {"in.bias", Matrix<double>(1, 9), true}, out}).memory().kind(),
            MemoryKind::kDeep);
}

}  // namespace
}  // namespace robam
