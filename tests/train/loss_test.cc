#include <gtest/gtest.h>

#include <cmath>

#include "kernels/passes/adam.h"
#include "kernels/products/multiply.h"
#include "support/pairs.h"
#include "train/deep/backprop/two_matrix_loss.h"
#include "train/deep/deep_loss.h"

namespace robam {
namespace {

// The loss by its definition, in scalar loops, with the gradient at a cue found by differences.
class LossByDefinition {
 public:
  LossByDefinition(const Layers<double>& layers, const PerSide<Matrix<double>>& patterns)
      : layers_(layers), patterns_(patterns) {}

  double Total(const Lambdas& lambdas) const {
    double total = 0;
    for (const Matrix<double>& layer : layers_) total += lambdas.orth * GramTerm(layer);
    for (const Side side : kSides) {
      const double sign = lambdas.align[side] < 0 ? -1 : 1;
      const size_t count = patterns_.a.rows();
      for (size_t pair = 0; pair < count; ++pair) {
        const std::vector<double> cue(patterns_[side].Row(pair).begin(),
                                      patterns_[side].Row(pair).end());
        const double misalignment = 1 - sign * Cosine(side, pair, cue);
        total += (Mse(side, pair, cue) + std::abs(lambdas.align[side]) * misalignment) / count;
      }
    }
    return total;
  }

 private:
  static double GramTerm(const Matrix<double>& layer) {
    const Matrix<double> wide = layer.rows() <= layer.cols() ? layer : layer.Transposed();
    double total = 0;
    for (size_t i = 0; i < wide.rows(); ++i) {
      for (size_t j = 0; j < wide.rows(); ++j) {
        double entry = i == j ? -1 : 0;
        for (size_t k = 0; k < wide.cols(); ++k) entry += wide(i, k) * wide(j, k);
        total += entry * entry;
      }
    }
    return total;
  }

  double Mse(Side from, size_t pair, std::vector<double> signal) const {
    for (size_t step = 0, last = layers_.size() - 1; step <= last; ++step) {
      const auto layer = from == Side::kA ? layers_[step] : layers_[last - step].Transposed();
      std::vector<double> next(layer.cols());
      for (size_t j = 0; j < next.size(); ++j) {
        for (size_t i = 0; i < signal.size(); ++i) next[j] += signal[i] * layer(i, j);
        if (step < last) next[j] = std::tanh(next[j]);
      }
      signal = next;
    }
    double total = 0;
    for (size_t k = 0; k < signal.size(); ++k) {
      total += std::pow(signal[k] - patterns_[Opposite(from)](pair, k), 2);
    }
    return total / signal.size();
  }

  double Cosine(Side from, size_t pair, const std::vector<double>& cue) const {
    double dot = 0, squares = 0;
    for (size_t i = 0; i < cue.size(); ++i) {
      std::vector<double> up = cue, down = cue;
      up[i] += 1e-5;
      down[i] -= 1e-5;
      const double slope = Mse(from, pair, up) - Mse(from, pair, down);
      dot += slope * cue[i];
      squares += slope * slope;
    }
    return dot / std::sqrt(squares * cue.size());
  }

  const Layers<double>& layers_;
  const PerSide<Matrix<double>>& patterns_;
};

TEST(BidirectionalLoss, MatchesItsDefinitionAndCentralDifferences) {
  const std::map<std::string, Lambdas> strategies = {{"bp", {}},
                                                     {"orth", {0.3}},
                                                     {"align", {0, {0.7, 0.7}}},
                                                     {"same", {0.3, {0.7, 0.7}}},
                                                     {"diff", {0.3, {-0.7, 0.7}}}};
  std::mt19937_64 random(1);
  const PerSide<Matrix<double>> patterns{Matrix<double>::From(test::RandomBits(3, 7, random)),
                                         Matrix<double>::From(test::RandomBits(3, 5, random))};
  for (const std::vector<size_t>& widths :
       {std::vector<size_t>{7, 5}, {7, 4, 5}, {7, 8, 3, 6, 5}}) {
    Layers<double> layers;
    for (size_t k = 1; k < widths.size(); ++k) {
      layers.push_back(test::NormalMatrix<double>(widths[k - 1], widths[k], random, 0.5));
    }
    BidirectionalLoss loss(layers, patterns);
    Layers<double> gradient = ZerosLike(layers);
    for (const auto& [name, lambdas] : strategies) {
      SCOPED_TRACE(name + " with matrices: " + std::to_string(layers.size()));
      EXPECT_NEAR(loss.Evaluate(lambdas, &gradient).Total(lambdas),
                  LossByDefinition(layers, patterns).Total(lambdas), 1e-8);
      for (size_t k = 0; k < layers.size(); ++k) {
        for (size_t i = 0; i < layers[k].size(); ++i) {
          double& weight = layers[k].values()[i];
          const auto total_at = [&, &at = lambdas](double value) {
            std::swap(weight, value);
            const double total = loss.Evaluate(at, nullptr).Total(at);
            weight = value;
            return total;
          };
          // A step of 1e-6 leaves rounding errors of about 1e-9.
          ASSERT_NEAR(gradient[k].values()[i],
                      (total_at(weight + 1e-6) - total_at(weight - 1e-6)) / 2e-6, 1e-7);
        }
      }
    }
  }
}

TEST(TwoMatrixLoss, EqualsTheGeneralLossAndItsGradient) {
  std::mt19937_64 random(4);
  const PerSide<Matrix<double>> patterns{Matrix<double>::From(test::RandomBits(19, 31, random)),
                                         Matrix<double>::From(test::RandomBits(19, 23, random))};
  const Layers<double> layers = {test::NormalMatrix<double>(31, 18, random, 0.3),
                                 test::NormalMatrix<double>(18, 23, random, 0.3)};
  ASSERT_TRUE(TwoMatrixLoss<double>::Fits(layers));
  TwoMatrixLoss loss(layers, patterns);
  Layers<double> gradient = ZerosLike(layers), expected_gradient = gradient;
  for (const Lambdas& lambdas :
       {Lambdas{0.3, {0.7, 0.7}}, {0.3, {-0.7, 0.2}}, {0.3}, {0, {0, 0.7}}, {}}) {
    const LossTerms terms = loss.Evaluate(lambdas, &gradient);
    const LossTerms expected =
        BidirectionalLoss(layers, patterns).Evaluate(lambdas, &expected_gradient);
    EXPECT_NEAR(terms.Total(lambdas), expected.Total(lambdas), 1e-11);
    EXPECT_EQ(terms.wrong_bits, expected.wrong_bits);
    for (size_t k = 0; k < layers.size(); ++k) {
      for (size_t i = 0; i < layers[k].size(); ++i) {
        ASSERT_NEAR(gradient[k].values()[i], expected_gradient[k].values()[i], 1e-12);
      }
    }
  }
}

TEST(BidirectionalLoss, HasAFiniteGradientAtAPerfectFit) {
  const Layers<float> identity = {Matrix<float>(2, 2, {1, 0, 0, 1})};
  const Matrix<float> bits(2, 2, {1, 1, 1, -1});
  const PerSide<Matrix<float>> patterns{bits, bits};
  Layers<float> gradient = ZerosLike(identity);
  const LossTerms terms = BidirectionalLoss(identity, patterns).Evaluate({1, {1, 1}}, &gradient);
  EXPECT_EQ(terms.gpa.a, 0);
  for (const float slope : gradient[0].values()) EXPECT_TRUE(std::isfinite(slope * slope));
}

TEST(Gram, EqualsThePlainProductAcrossTiles) {
  std::mt19937_64 random(2);
  const auto matrix = test::NormalMatrix<double>(300, 37, random);
  for (const auto op : {kernels::kPlain, kernels::kTransposed}) {
    const Matrix<double> rows = op == kernels::kPlain ? matrix : matrix.Transposed();
    const auto expected = kernels::Product(rows, kernels::kPlain, rows, kernels::kTransposed);
    Matrix<double> gram(rows.rows(), rows.rows(), 7.0);
    kernels::Gram(matrix, op, gram);
    for (size_t i = 0; i < gram.size(); ++i) ASSERT_NEAR(gram.data()[i], expected.data()[i], 1e-10);
  }
}

TEST(Adam, FollowsThePublishedRecurrence) {
  constexpr size_t kSize = 37;  // Whole vectors and a remainder.
  std::mt19937_64 random(3);
  kernels::Adam adam(kSize, 0.99);
  std::vector<float> weights(kSize);
  std::vector<double> expected(kSize), m(kSize), v(kSize);
  for (int t = 1; t <= 20; ++t) {
    const auto gradient = test::NormalMatrix<float>(1, kSize, random, 1e-7);
    adam.Step(weights, gradient.values(), 0.1);
    for (size_t i = 0; i < kSize; ++i) {
      const double g = gradient(0, i);
      m[i] = 0.9 * m[i] + 0.1 * g;
      v[i] = 0.99 * v[i] + 0.01 * g * g;
      expected[i] -=
          0.1 * m[i] / (1 - std::pow(0.9, t)) / (std::sqrt(v[i] / (1 - std::pow(0.99, t))) + 1e-8);
      ASSERT_NEAR(weights[i], expected[i], 1e-4);
    }
  }
}

}  // namespace
}  // namespace robam
