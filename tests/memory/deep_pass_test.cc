// The short cuts of a deep memory's passes, against the passes that they stand in for.
#include <gtest/gtest.h>

#include <cmath>

#include "robam/deep_memory.h"
#include "support/pairs.h"

namespace robam {
namespace {

using test::NormalMatrix;

DeepMemory RandomNetwork(const std::vector<size_t>& widths, std::string_view activation,
                         bool tied_and_unbiased, std::mt19937_64& random) {
  std::vector<Layer> layers;
  for (size_t k = 0; k + 1 < widths.size(); ++k) {
    const auto weights = [&] { return NormalMatrix<float>(widths[k], widths[k + 1], random, 0.3); };
    Layer& layer = layers.emplace_back(Layer{weights()});
    if (tied_and_unbiased) continue;
    layer.backward = weights();
    for (const Side from : kSides) {
      const auto bias = NormalMatrix<float>(1, widths[k + (from == Side::kA)], random, 1);
      layer.bias[from].assign(bias.values().begin(), bias.values().end());
    }
  }
  return {std::move(layers), activation};
}

// Calls check(memory, from, cues, random) on networks of every depth, activation and tying.
template <typename Check>
void OnManyNetworks(const Check& check) {
  std::mt19937_64 random(5);
  for (const std::vector<size_t>& widths :
       std::vector<std::vector<size_t>>{{9, 70}, {150, 12, 260}, {130, 40, 7}, {200, 17, 9, 131}}) {
    for (const char* activation : {"tanh", "relu", "sign", "step"}) {
      for (const bool plain : {true, false}) {
        const DeepMemory memory = RandomNetwork(widths, activation, plain, random);
        for (const Side from : kSides) {
          SCOPED_TRACE(testing::Message() << widths[1] << activation << plain << SideName(from));
          Matrix<float> cues = NormalMatrix<float>(20, memory.width(from), random, 1);
          std::ranges::fill(cues.Row(3), 0);  // Without biases its field is zero.
          check(memory, from, cues, random);
        }
      }
    }
  }
}

TEST(DeepPass, FieldSignsAreThoseOfTheField) {
  OnManyNetworks([](const Memory& memory, Side from, const Matrix<float>& cues, auto& /*random*/) {
    const Matrix<double> fields = memory.Field(from, cues);
    Matrix<int8_t> signs(fields.rows(), fields.cols());
    std::ranges::transform(fields.values(), signs.data(),
                           [](double field) { return (field > 0) - (field < 0); });
    EXPECT_EQ(memory.FieldSigns(from, cues), signs);
  });
}

TEST(DeepPass, ErrorGradientIsTheGradientOfTheResiduals) {
  OnManyNetworks([](const Memory& memory, Side from, const Matrix<float>& cues, auto& random) {
    const auto targets = NormalMatrix<float>(cues.rows(), memory.width(Opposite(from)), random, 1);
    const Matrix<float> expected = memory.Gradient(from, cues, [&](MatrixView<float> fields) {
      for (size_t i = 0; i < targets.size(); ++i) fields.data()[i] -= targets.data()[i];
    });
    const Matrix<float> gradient = memory.ErrorGradient(from, targets)(cues);
    ASSERT_EQ(gradient.size(), expected.size());
    // The sums differ only in their order, so by a few hundred roundings of the largest.
    const float tolerance = 2e-5 * std::ranges::max(expected.values());
    for (size_t i = 0; i < gradient.size(); ++i) {
      ASSERT_NEAR(gradient.data()[i], expected.data()[i], tolerance);
    }
  });
}

}  // namespace
}  // namespace robam
