#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "memory/deep/activations/activation.h"
#include "robam/deep_memory.h"
#include "support/pairs.h"

namespace robam {
namespace {

// One pattern, paired with whatever the memory answers to it.
class OwnAnswer {
 public:
  OwnAnswer(const DeepMemory& memory, Side from, const Matrix<int8_t>& pattern)
      : memory_(memory), from_(from), pattern_(pattern) {
    Matrix<double> fields = memory.Field(from, Matrix<float>::From(pattern));
    for (double& field : fields.values()) field = field > 0 ? 1 : -1;
    partner_ = Matrix<int8_t>::From(fields);
  }

  Guarantee Prove() const {
    PerSide<Patterns> sides;
    sides[from_].bits = pattern_;
    sides[Opposite(from_)].bits = partner_;
    return memory_.Prove(Pairs(sides.a, sides.b), {true}, from_, {});
  }

  // Tries the cue value(subset, bit, pattern's value) for every subset of the bits, and returns
  // the size of the smallest subset that gets a bit wrong, or 100 if none does.
  template <typename Value>
  int SmallestFailure(const Value& value) const {
    const size_t bits = pattern_.cols();
    Matrix<float> cues(size_t{1} << bits, bits);
    for (size_t subset = 0; subset < cues.rows(); ++subset) {
      for (size_t bit = 0; bit < bits; ++bit) {
        cues(subset, bit) = value((subset >> bit & 1) != 0, pattern_(0, bit));
      }
    }
    const Matrix<double> fields = memory_.Field(from_, cues);
    int smallest = 100;
    for (size_t subset = 0; subset < cues.rows(); ++subset) {
      for (size_t k = 0; k < fields.cols(); ++k) {
        if (!(fields(subset, k) * partner_(0, k) > 0)) {
          smallest = std::min(smallest, std::popcount(subset));
        }
      }
    }
    return smallest;
  }

  int TrueFlips() const {
    return SmallestFailure([](bool chosen, float bit) { return chosen ? -bit : bit; }) - 1;
  }
  bool SurvivesCorners(double eps) const {
    return SmallestFailure([&](bool up, float bit) { return bit + (up ? eps : -eps); }) == 100;
  }

  // The least distance at which a cue of -1, 0 and +1 gets a bit wrong, or 100 if none does.
  double NearestTernaryFailure() const {
    const size_t bits = pattern_.cols();
    Matrix<float> cues(std::lround(std::pow(3, bits)), bits);
    for (size_t row = 0; row < cues.rows(); ++row) {
      for (size_t bit = 0, rest = row; bit < bits; ++bit, rest /= 3)
        cues(row, bit) = rest % 3 - 1.0;
    }
    const Matrix<double> fields = memory_.Field(from_, cues);
    double nearest = 100;
    for (size_t row = 0; row < cues.rows(); ++row) {
      double distance = 0;
      for (size_t bit = 0; bit < bits; ++bit)
        distance += std::abs(cues(row, bit) - pattern_(0, bit)) / 2;
      for (size_t k = 0; k < fields.cols(); ++k) {
        if (!(fields(row, k) * partner_(0, k) > 0)) nearest = std::min(nearest, distance);
      }
    }
    return nearest;
  }

  // Tries cues that spend the budget of flips on values anywhere in -1..+1.
  bool SurvivesRealCues(int flips, std::mt19937_64& random) const {
    double left = 0;
    size_t calls = 0;
    return SmallestFailure([&](bool chosen, float bit) {
             if (calls++ % pattern_.cols() == 0) left = flips;
             const double spent = chosen ? std::min(left, random() % 257 / 256.0) : 0;
             left -= spent;
             return bit * (1 - 2 * spent);
           }) == 100;
  }

 private:
  const DeepMemory& memory_;
  Side from_;
  Matrix<int8_t> pattern_, partner_;
};

// Random weights that lean towards passing `pattern` on from side A, so that it has some margin.
std::vector<Matrix<float>> LeaningLayers(const Matrix<int8_t>& pattern, size_t depth, double scale,
                                         std::mt19937_64& random) {
  std::vector<Matrix<float>> layers;
  Matrix<int8_t> signs = pattern;
  for (size_t k = 0; k < depth; ++k) {
    const Matrix<int8_t> next = test::RandomBits(1, 1 + random() % 6, random);
    auto layer = test::NormalMatrix<float>(signs.cols(), next.cols(), random, scale);
    const double lean = scale * (random() % 4) / 2;
    for (size_t i = 0; i < layer.rows(); ++i) {
      for (size_t j = 0; j < layer.cols(); ++j) layer(i, j) += lean * signs(0, i) * next(0, j);
    }
    layers.push_back(std::move(layer));
    signs = next;
  }
  return layers;
}

std::vector<Matrix<float>> MirroredLayers(std::vector<Matrix<float>> layers) {
  std::ranges::reverse(layers);
  for (Matrix<float>& layer : layers) layer = layer.Transposed();
  return layers;
}

TEST(DeepCertificate, HoldsByEnumerationAndIsNearTheTruth) {
  std::mt19937_64 random(1);
  int proved_flips = 0, true_flips = 0, within_half = 0;
  constexpr int kTrials = 600;
  for (int trial = 0; trial < kTrials; ++trial) {
    SCOPED_TRACE(trial);
    const Matrix<int8_t> pattern = test::RandomBits(1, 8, random);
    // From nearly linear to saturated.
    const double scale = 0.03 * std::pow(2, random() % 7);
    const auto layers = LeaningLayers(pattern, 1 + trial % 4, scale, random);
    const Side from = trial % 3 == 0 ? Side::kB : Side::kA;
    const DeepMemory memory(from == Side::kA ? layers : MirroredLayers(layers));
    const OwnAnswer pair(memory, from, pattern);
    const Guarantee guarantee = pair.Prove();
    const int flips = guarantee.flips[0], truth = pair.TrueFlips();
    const double eps = guarantee.eps[0];
    EXPECT_FALSE(guarantee.exact);

    EXPECT_LE(flips, truth);
    if (layers.size() == 1) {
      EXPECT_EQ(flips, truth);
    }
    // An unknown bit costs half a flip, and tanh can put the worst cue inside the box.
    EXPECT_GT(pair.SmallestFailure([](bool chosen, float bit) { return chosen ? 0 : bit; }),
              2 * flips);
    EXPECT_TRUE(pair.SurvivesCorners(eps));
    std::uniform_real_distribution<double> inside(-eps, eps);
    EXPECT_EQ(pair.SmallestFailure([&](bool, float bit) { return bit + inside(random); }), 100);

    proved_flips += flips;
    true_flips += truth;
    within_half += !pair.SurvivesCorners(2 * eps);
  }
  // A certificate of zero would pass everything above.
  EXPECT_GT(proved_flips, 0.7 * true_flips);
  EXPECT_GT(within_half, 0.8 * kTrials);
}

// The field is 1.5 tanh(x) + 2^24 - 2^24. A float loses the first term once it falls to 1.
TEST(DeepCertificate, AllowsForRounding) {
  Matrix<float> first(9, 3, 100);
  for (size_t bit = 0; bit < 9; ++bit) first(bit, 0) = 0.1;
  const DeepMemory memory({first, Matrix<float>(3, 1, {1.5, 0x1p24, -0x1p24})});
  const OwnAnswer pair(memory, Side::kA, Matrix<int8_t>(1, 9, 1));
  ASSERT_EQ(pair.TrueFlips(), 0);  // In exact arithmetic it would be 4.
  EXPECT_EQ(pair.Prove().flips[0], 0);
  EXPECT_TRUE(pair.SurvivesCorners(pair.Prove().eps[0]));
}

TEST(DeepCertificate, StaysSoundWithExtremeWeights) {
  std::mt19937_64 random(2);
  for (int trial = 0; trial < 100; ++trial) {
    const Matrix<int8_t> pattern = test::RandomBits(1, 6, random);
    auto layers = LeaningLayers(pattern, 3, 1, random);
    for (Matrix<float>& layer : layers) {
      const float scale = std::pow(10.0, 16 - 8.0 * (random() % 5));
      for (float& weight : layer.values()) weight = scale * std::round(weight);
    }
    const DeepMemory memory(layers);
    const OwnAnswer pair(memory, Side::kA, pattern);
    if (pair.TrueFlips() < 0) continue;
    const Guarantee guarantee = pair.Prove();
    EXPECT_LE(guarantee.flips[0], pair.TrueFlips()) << "trial " << trial;
    EXPECT_TRUE(pair.SurvivesCorners(guarantee.eps[0])) << "trial " << trial;
  }
}

// Each unit has its own scale, from subnormal to the largest allowed, and the cues spend the
// budget of flips on values anywhere in -1..+1.
TEST(DeepCertificate, CoversRealCuesInUntiedNetworksOfMixedScale) {
  constexpr float kScales[] = {1e-44F, 1e-20F, 1e-6F, 0.3F, 0.3F, 1, 1, 1, 1e6F, 1e17F};
  constexpr size_t kBits = 7;
  std::mt19937_64 random(4);
  int proved_flips = 0;
  for (int trial = 0; trial < 400; ++trial) {
    SCOPED_TRACE(trial);
    const Matrix<int8_t> pattern = test::RandomBits(1, kBits, random);
    auto layers = LeaningLayers(pattern, 2 + trial % 4, 1, random);
    for (Matrix<float>& layer : layers) {
      for (size_t unit = 0; unit < layer.cols(); ++unit) {
        const float scale = kScales[random() % std::size(kScales)];
        for (size_t input = 0; input < layer.rows(); ++input) layer(input, unit) *= scale;
      }
    }
    const auto backward = MirroredLayers(layers);
    auto forward = backward;
    for (Matrix<float>& layer : forward) std::ranges::fill(layer.values(), 1);
    const DeepMemory memory(forward, backward);
    const OwnAnswer pair(memory, Side::kB, pattern);
    if (pair.TrueFlips() < 0) continue;
    const Guarantee guarantee = pair.Prove();
    const int flips = guarantee.flips[0];
    proved_flips += flips;
    EXPECT_LE(flips, pair.TrueFlips());
    EXPECT_TRUE(pair.SurvivesCorners(guarantee.eps[0]));
    EXPECT_TRUE(pair.SurvivesRealCues(flips, random));
  }
  EXPECT_GT(proved_flips, 50);
}

class EveryActivation : public testing::TestWithParam<Activation> {};
INSTANTIATE_TEST_SUITE_P(, EveryActivation, testing::ValuesIn(Activations()),
                         [](const auto& about) { return std::string(about.param.name); });

// Trials take turns at real weights, whole ones that put fields exactly on a jump or a bend, and
// units whose scales run from subnormal to overflowing.
TEST_P(EveryActivation, IsCertifiedSoundlyWithBiases) {
  constexpr float kScales[] = {1e-44F, 1e-20F, 1e-6F, 0.3F, 1, 1, 1, 1, 1e6F, 1e16F, 1e16F};
  std::mt19937_64 random(5);
  int proved_flips = 0, true_flips = 0;
  for (int trial = 0; trial < 1500; ++trial) {
    SCOPED_TRACE(trial);
    const Matrix<int8_t> pattern = test::RandomBits(1, 6, random);
    const Side from = kSides[random() % 2];
    const bool whole = trial % 3 == 1, mixed = trial % 3 == 2;
    std::vector<Layer> layers;
    for (auto& weights :
         LeaningLayers(pattern, 2 + random() % 3, std::exp2(random() % 4) / 4, random)) {
      Layer& layer = layers.emplace_back();
      const auto bias = test::NormalMatrix<float>(1, weights.cols(), random, 1 + random() % 3);
      for (size_t unit = 0; unit < weights.cols(); ++unit) {
        const float scale = mixed ? kScales[random() % std::size(kScales)] : 1;
        const auto adjusted = [&](float value) {
          return whole ? std::round(value) : scale * value;
        };
        for (size_t i = 0; i < weights.rows(); ++i) weights(i, unit) = adjusted(weights(i, unit));
        layer.bias[from].push_back(adjusted(bias(0, unit)));
      }
      layer.weights = from == Side::kA ? weights : weights.Transposed();
    }
    if (from == Side::kB) std::ranges::reverse(layers);
    const DeepMemory memory(layers, GetParam().name);
    const OwnAnswer pair(memory, from, pattern);
    if (pair.TrueFlips() < 0) continue;
    const Guarantee guarantee = pair.Prove();
    const int flips = guarantee.flips[0];
    const double eps = guarantee.eps[0];
    EXPECT_LT(flips, pair.NearestTernaryFailure());
    EXPECT_TRUE(pair.SurvivesRealCues(flips, random));
    EXPECT_TRUE(pair.SurvivesCorners(eps));
    std::uniform_real_distribution<double> inside(-eps, eps);
    EXPECT_EQ(pair.SmallestFailure([&](bool, float bit) { return bit + inside(random); }), 100);
    if (mixed) continue;
    proved_flips += flips;
    true_flips += std::min(pair.TrueFlips(), 6);
  }
  // A certificate of zero would pass everything above.
  EXPECT_GT(proved_flips, 0.5 * true_flips);
}

// A unit that is on within `radius` flips of the pattern, and decides the output.
TEST_P(EveryActivation, ProvesADetectorToItsRadius) {
  std::mt19937_64 random(6);
  constexpr int kBits = 2000;
  for (const int radius : {0, 1, 67, 499, 1200}) {
    const Matrix<int8_t> pattern = test::RandomBits(1, kBits, random);
    Layer detector{
        Matrix<float>::From(pattern).Transposed(), {}, {{2.0F * radius + 1 - kBits}, {}}};
    const DeepMemory memory({detector, {Matrix<float>(1, 1, 1), {}, {{-0.01}, {}}}},
                            GetParam().name);
    const int flips = OwnAnswer(memory, Side::kA, pattern).Prove().flips[0];
    EXPECT_EQ(flips, radius);
  }
}

// relu gives x, 2^26 and 2^26. The field x + 2^26 - 2^26 is a multiple of 8 in floats.
TEST(DeepCertificate, AllowsForRoundingOfLargeHiddenOutputs) {
  Matrix<float> first(9, 3);
  for (size_t bit = 0; bit < 9; ++bit) first(bit, 0) = 1;
  const DeepMemory memory(
      {{first, {}, {{0, 0x1p26, 0x1p26}, {}}}, {Matrix<float>(3, 1, {1, 1, -1})}}, "relu");
  const OwnAnswer pair(memory, Side::kA, Matrix<int8_t>(1, 9, 1));
  ASSERT_EQ(pair.TrueFlips(), 2);  // In exact arithmetic it would be 4.
  EXPECT_LE(pair.Prove().flips[0], 2);
}

// A certificate travels to machines that round a product before they add it. Here two units near
// 2^26, and their products, all round against the answer, and then cancel.
TEST(DeepCertificate, AllowsForRoundingOfLargeProducts) {
  constexpr float kLarge = 0x1.001p26F, kUp = 0x1.001p0F - 0x1p-23F, kDown = -0x1.001p0F - 0x1p-23F;
  Matrix<float> first(9, 2);
  for (size_t bit = 0; bit < 9; ++bit) first(bit, 1) = 2;
  const DeepMemory memory(
      {{first, {}, {{1, 12}, {}}},
       {Matrix<float>(2, 3, {3.9, -3.9, 0, 0, 0, 1}), {}, {{kLarge, kLarge, 0}, {}}},
       {Matrix<float>(3, 1, {kUp, kDown, 1})}},
      "relu");
  const auto unfused_field = [&](int flips) {
    const volatile float up = (3.9F + kLarge) * kUp, down = (-3.9F + kLarge) * kDown;
    return up + down + (2 * (9 - 2 * flips) + 12);
  };
  ASSERT_GT(unfused_field(1), 0);
  ASSERT_LT(unfused_field(2), 0);  // In exact arithmetic it would be so from 6.
  EXPECT_LE(OwnAnswer(memory, Side::kA, Matrix<int8_t>(1, 9, 1)).Prove().flips[0], 1);
}

// The output is 1e10 - 1e-30 h. One flip takes h from 2e38 to 4e38, which is infinite in a float.
TEST(DeepCertificate, AllowsForOverflow) {
  const Matrix<float> large(1, 1, 9e17);
  const DeepMemory memory({{Matrix<float>(5, 1, -125), {}, {{875}, {}}},
                           {large},
                           {large},
                           {Matrix<float>(1, 1, -1e-30), {}, {{1e10}, {}}}},
                          "relu");
  const OwnAnswer pair(memory, Side::kA, Matrix<int8_t>(1, 5, 1));
  ASSERT_EQ(pair.TrueFlips(), 0);
  EXPECT_EQ(pair.Prove().flips[0], 0);
  EXPECT_TRUE(pair.SurvivesCorners(pair.Prove().eps[0]));
}

TEST_P(EveryActivation, MovesWithinItsSpread) {
  const Activation& activation = GetParam();
  constexpr double kPoints[] = {-7, -2, -0.5, -0.125, 0, 0.125, 0.5, 2, 7};
  for (const double centre : kPoints) {
    const double output = activation.value(centre), slope = activation.tangent(output);
    float rounded = centre;
    activation.apply({&rounded, 1});
    EXPECT_NEAR(rounded, output, activation.error);
    for (const double low : std::span(kPoints).first(5)) {
      for (const double high : std::span(kPoints).last(5)) {
        SCOPED_TRACE(testing::Message() << centre << " + [" << low << ", " << high << "]");
        const ActivationSpread spread = activation.spread(centre, output, low, high);
        for (int step = 64 * low; step <= 64 * high; ++step) {
          const double move = step / 64.0, change = activation.value(centre + move) - output;
          ASSERT_TRUE(spread.fall <= change && change <= spread.rise);
          ASSERT_LE(spread.under, change - slope * move + 1e-12);
          ASSERT_GE(spread.over, change - slope * move - 1e-12);
          ASSERT_FALSE(std::abs(change) > spread.steepest * std::abs(move) + 1e-12);
        }
      }
    }
  }
}

TEST(BiasedDeepMemory, HasTheGradientOfFiniteDifferences) {
  std::mt19937_64 random(7);
  const auto layer = [&](size_t rows, size_t cols) {
    const auto a = test::NormalMatrix<float>(1, cols, random),
               b = test::NormalMatrix<float>(1, rows, random);
    return Layer{test::NormalMatrix<float>(rows, cols, random, 0.5),
                 {},
                 {{a.values().begin(), a.values().end()}, {b.values().begin(), b.values().end()}}};
  };
  for (const char* activation : {"tanh", "relu"}) {
    const DeepMemory memory({layer(6, 8), layer(8, 7), layer(7, 5)}, activation);
    EXPECT_FALSE(memory.Energy(std::vector<float>(6, 1), std::vector<float>(5, 1)));
    for (const Side from : kSides) {
      const auto cue = test::NormalMatrix<float>(1, memory.width(from), random);
      const auto loss = [&](size_t bit, float move) {
        Matrix<float> moved = cue;
        moved(0, bit) += move;
        const Matrix<double> fields = memory.Field(from, moved);
        return std::inner_product(fields.data(), fields.data() + fields.size(), fields.data(),
                                  0.0) /
               2;
      };
      const Matrix<float> gradient = memory.Gradient(from, cue, [](MatrixView<float>) {});
      for (size_t bit = 0; bit < cue.cols(); ++bit) {
        // Single precision leaves about three digits in a difference over 2e-3.
        EXPECT_NEAR(gradient(0, bit), (loss(bit, 1e-3) - loss(bit, -1e-3)) / 2e-3, 1e-2)
            << activation;
      }
    }
  }
}

TEST(UntiedDeepMemory, UsesEachSetFromItsOwnSide) {
  std::mt19937_64 random(3);
  const auto draw = [&] {
    return std::vector{test::NormalMatrix<float>(6, 4, random),
                       test::NormalMatrix<float>(4, 5, random)};
  };
  const PerSide<std::vector<Matrix<float>>> sets{draw(), draw()};
  const DeepMemory untied(sets.a, sets.b);
  for (const Side from : kSides) {
    const DeepMemory tied(sets[from]);
    const Matrix<int8_t> pattern = test::RandomBits(1, tied.width(from), random);
    const auto cue = Matrix<float>::From(pattern);
    const auto fields_as_slope = [](MatrixView<float>) {};
    EXPECT_EQ(untied.Field(from, cue), tied.Field(from, cue));
    EXPECT_EQ(untied.Gradient(from, cue, fields_as_slope),
              tied.Gradient(from, cue, fields_as_slope));
    EXPECT_EQ(OwnAnswer(untied, from, pattern).Prove().eps,
              OwnAnswer(tied, from, pattern).Prove().eps);
  }
  EXPECT_FALSE(untied.Energy(std::vector<float>(6, 1), std::vector<float>(5, 1)));
  EXPECT_TRUE(test::Rejects([&] { DeepMemory(sets.a, {sets.b[0]}); }, "as many of each"));
  EXPECT_TRUE(test::Rejects([&] { DeepMemory(sets.a, {sets.b[1], sets.b[0]}); }, "must be 6x4"));
}

}  // namespace
}  // namespace robam
