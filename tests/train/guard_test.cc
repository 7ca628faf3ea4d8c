#include "train/deep/guard.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "memory/deep/activations/activation.h"
#include "robam/deep_memory.h"
#include "robam/witness.h"
#include "support/pairs.h"

namespace robam {
namespace {

double DistanceFromPattern(std::span<const float> cue, std::span<const int8_t> pattern) {
  double distance = 0;
  for (size_t bit = 0; bit < cue.size(); ++bit) distance += std::abs(cue[bit] - pattern[bit]) / 2;
  return distance;
}

// The most flips that leave a pattern strictly nearer than any other.
std::vector<int> RadiiByDefinition(const Pairs& pairs, Side side) {
  const auto patterns = Matrix<float>::From(pairs.bits(side));
  std::vector<int> radii(pairs.size(), pairs.width(side));
  for (size_t i = 0; i < pairs.size(); ++i) {
    for (size_t j = 0; j < pairs.size(); ++j) {
      const double distance = DistanceFromPattern(patterns.Row(i), pairs.bits(side).Row(j));
      while (distance > 0 && 2 * radii[i] >= distance) --radii[i];
    }
  }
  return radii;
}

// Every cue of -1, 0 and +1, and then cues that spend `flips` on values anywhere in -1..+1.
Matrix<float> TernaryAndRealCues(const Pairs& pairs, Side side, const std::vector<int>& flips,
                                 std::mt19937_64& random) {
  const size_t bits = pairs.width(side), ternary = std::lround(std::pow(3, bits));
  Matrix<float> cues(ternary + 100 * pairs.size(), bits);
  for (size_t row = 0; row < cues.rows(); ++row) {
    const size_t pair = row % pairs.size();
    double left = flips[pair];
    for (size_t bit = 0, rest = row; bit < bits; ++bit, rest /= 3) {
      const double spent = std::min(left, random() % 257 / 256.0);
      left -= spent;
      cues(row, bit) =
          row < ternary ? rest % 3 - 1.0 : pairs.bits(side)(pair, bit) * (1 - 2 * spent);
    }
  }
  return cues;
}

bool GivesPartner(std::span<const double> fields, std::span<const int8_t> partner) {
  return std::ranges::equal(fields, partner, [](double field, int bit) { return field * bit > 0; });
}

// Checks the certificate on all those cues, and on the corners at its eps. A cue beyond the
// radii must get the fields of `network` to within `tolerance`, or zeros if there is none.
void ExpectLookupWithin(const Model& model, const Memory* network, double tolerance,
                        std::mt19937_64& random) {
  const Pairs& pairs = model.pairs();
  for (const Side from : kSides) {
    const auto& [flips, eps, reals] = model.certificate().from[from];
    const std::vector<int> radii = RadiiByDefinition(pairs, from);
    const Matrix<float> cues = TernaryAndRealCues(pairs, from, flips, random);
    const Matrix<double> fields = model.memory().Field(from, cues);
    const Matrix<double> own =
        network ? network->Field(from, cues) : Matrix<double>(fields.rows(), fields.cols());
    for (size_t row = 0; row < cues.rows(); ++row) {
      bool beyond = true;
      for (size_t pair = 0; pair < pairs.size(); ++pair) {
        const double distance = DistanceFromPattern(cues.Row(row), pairs.bits(from).Row(pair));
        beyond = beyond && distance >= radii[pair] + 1;
        ASSERT_TRUE(distance > flips[pair] ||
                    GivesPartner(fields.Row(row), pairs.bits(Opposite(from)).Row(pair)));
      }
      for (size_t bit = 0; beyond && bit < fields.cols(); ++bit) {
        ASSERT_NEAR(fields(row, bit), own(row, bit), tolerance);
      }
    }
    for (size_t pair = 0; pair < pairs.size(); ++pair) {
      EXPECT_GE(flips[pair], radii[pair]);
      EXPECT_GT(eps[pair], 0);
      Matrix<float> corners(size_t{1} << cues.cols(), cues.cols());
      for (size_t i = 0; i < corners.size(); ++i) {
        const size_t row = i / cues.cols(), bit = i % cues.cols();
        corners(row, bit) = pairs.bits(from)(pair, bit) + (row >> bit & 1 ? 1 : -1) * eps[pair];
      }
      const Matrix<double> answers = model.memory().Field(from, corners);
      for (size_t row = 0; row < corners.rows(); ++row) {
        ASSERT_TRUE(GivesPartner(answers.Row(row), pairs.bits(Opposite(from)).Row(pair)));
      }
    }
  }
}

// Distinct patterns, of which the last pair may repeat the first.
Pairs FewSmallPairs(std::mt19937_64& random) {
  const size_t count = 1 + random() % 4;
  const bool repeat = count > 2 && random() % 2 == 0;
  PerSide<Patterns> sides;
  for (const Side side : kSides) {
    const size_t bits = side == Side::kA ? 7 : 6;
    std::vector<size_t> codes(size_t{1} << bits);
    std::iota(codes.begin(), codes.end(), 0);
    std::ranges::shuffle(codes, random);
    if (repeat) codes[count - 1] = codes[0];
    Matrix<int8_t> signs(count, bits);
    for (size_t i = 0; i < count * bits; ++i) {
      signs.data()[i] = codes[i / bits] >> i % bits & 1 ? 1 : -1;
    }
    sides[side].bits = signs;
  }
  return {sides.a, sides.b};
}

// Untrained, so that only a guard can make it store anything.
std::shared_ptr<const Memory> RandomNetwork(const Pairs& pairs, size_t depth, double scale,
                                            std::string_view activation, std::mt19937_64& random) {
  const bool untied = random() % 2 == 0, biased = random() % 2 == 0;
  std::vector<Layer> layers(depth);
  for (size_t k = 0, rows = pairs.width(Side::kA); k < depth; ++k) {
    const size_t cols = k + 1 == depth ? pairs.width(Side::kB) : 1 + random() % 6;
    layers[k].weights = test::NormalMatrix<float>(rows, cols, random, scale);
    if (untied) layers[k].backward = test::NormalMatrix<float>(rows, cols, random, scale);
    for (const Side from : kSides) {
      const auto bias = test::NormalMatrix<float>(1, from == Side::kA ? cols : rows, random, scale);
      if (biased) layers[k].bias[from].assign(bias.values().begin(), bias.values().end());
    }
    rows = cols;
  }
  return std::make_shared<DeepMemory>(std::move(layers), activation);
}

class GuardedActivation : public testing::TestWithParam<Activation> {};
INSTANTIATE_TEST_SUITE_P(, GuardedActivation, testing::ValuesIn(Activations()),
                         [](const auto& about) { return std::string(about.param.name); });

TEST_P(GuardedActivation, IsLookupWithinTheRadiiAndTheNetworkBeyond) {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 150; ++trial) {
    SCOPED_TRACE(trial);
    const Pairs pairs = FewSmallPairs(random);
    const double scale = trial % 5 == 0 ? 300 : 1;
    const auto network = RandomNetwork(pairs, 2 + trial % 3, scale, GetParam().name, random);
    // Detectors that are off cancel in floats, which rounds the network's own sum.
    ExpectLookupWithin({pairs, WithGuard({network}, pairs).memory}, network.get(), 1e-4 * scale,
                       random);
  }
}

// Sums in floats could not keep a threshold's margin over the wider of these.
TEST_P(GuardedActivation, ReachesLookupOnWidePatterns) {
  std::mt19937_64 random(2);
  const Pairs pairs = test::RandomPairs(6, 2304, 20000, 2);
  const auto network = RandomNetwork(pairs, 4, 0.1, GetParam().name, random);
  const Model model(pairs, WithGuard({network}, pairs).memory);
  for (const Side from : kSides) {
    EXPECT_EQ(model.certificate().from[from].flips, RadiiByDefinition(pairs, from));
  }
}

TEST(Detector, IsExactByEnumeration) {
  std::mt19937_64 random(3);
  for (int trial = 0; trial < 150; ++trial) {
    SCOPED_TRACE(trial);
    const Model model = Train(FewSmallPairs(random), {"detector"});
    ExpectLookupWithin(model, nullptr, 0, random);
    EXPECT_TRUE(model.certificate().exact);
    for (const Side from : kSides) {
      EXPECT_EQ(model.certificate().from[from].flips, RadiiByDefinition(model.pairs(), from));
      EXPECT_EQ(FindWitness(model, 0, from).has_value(), model.pairs().size() > 1);
    }
  }
}

// The proof from distances also serves thresholds that were set elsewhere, and may overlap.
TEST(Detector, IsCertifiedSoundlyUnderOtherThresholds) {
  std::mt19937_64 random(4);
  int proved = 0, inexact = 0;
  for (int trial = 0; trial < 300; ++trial) {
    const Pairs pairs = FewSmallPairs(random);
    const Model model(pairs, Rebuild(Train(pairs, {"detector"}).memory(),
                                     [&](const MemoryTensor& tensor, Matrix<double>& values) {
                                       if (tensor.role != MemoryTensor::Role::kBias) return;
                                       for (double& bias : values.values()) {
                                         bias += random() % 13 / 2.0 - 3;
                                       }
                                     }));
    const Certificate& certificate = model.certificate();
    inexact += !certificate.exact;
    const std::vector<int>& flips = certificate.from.a.flips;
    const Matrix<float> cues = TernaryAndRealCues(pairs, Side::kA, flips, random);
    const Matrix<double> fields = model.memory().Field(Side::kA, cues);
    for (size_t pair = 0; pair < pairs.size(); ++pair) {
      double nearest = 100;
      for (size_t row = 0; row < cues.rows(); ++row) {
        if (GivesPartner(fields.Row(row), pairs.bits(Side::kB).Row(pair))) continue;
        nearest =
            std::min(nearest, DistanceFromPattern(cues.Row(row), pairs.bits(Side::kA).Row(pair)));
      }
      ASSERT_LT(flips[pair], nearest) << "trial " << trial;
      if (certificate.exact && flips[pair] >= 0 && flips[pair] < 7) {
        ASSERT_LE(nearest, flips[pair] + 1) << "trial " << trial;
      }
      proved += flips[pair] > 0;
    }
  }
  EXPECT_GT(proved, 100);
  EXPECT_GT(inexact, 50);
}

// Once a float's sum passes 2^14, each of these values would take twice its damage from it.
TEST(Detector, RepairsWideCuesThatFloatsWouldRoundTheWrongWay) {
  constexpr size_t kBits = 30000;
  Matrix<int8_t> patterns(2, kBits, 1);
  std::fill_n(patterns.Row(1).begin(), 21, -1);
  const Model model = Train(Pairs({.bits = patterns}, {.bits = patterns}), {"detector"});
  ASSERT_EQ(model.certificate().LeastFlips(), 10);
  EXPECT_TRUE(model.certificate().exact);
  Matrix<float> cue(1, kBits, 1);
  std::fill(cue.data() + 17000, cue.data() + kBits, 1 - 0x1.1p-10F);
  ASSERT_LT(DistanceFromPattern(cue.Row(0), patterns.Row(0)), 10);
  EXPECT_TRUE(GivesPartner(model.memory().Field(Side::kA, cue).Row(0), patterns.Row(0)));
}

void ExpectLookupFigures(const Model& model) {
  for (const Side from : kSides) {
    EXPECT_TRUE(std::ranges::equal(model.certificate().from[from].flips,
                                   RadiiByDefinition(model.pairs(), from), std::greater_equal()));
  }
}

TEST(Guard, GoesOnEveryMethodThatTrainsANetworkAndComesOffAgain) {
  const Pairs pairs = test::RandomPairs(6, 90, 70, 5);
  for (const Method& method : Methods()) {
    if (method.kind != MemoryKind::kDeep || method.name == "detector") continue;
    SCOPED_TRACE(method.name);
    Settings settings = {{"epochs", "10"}, {"layers", "5"}};
    const Model plain = Train(pairs, method, settings);
    settings["guard"] = "true";
    const Model guarded = Train(pairs, method, settings);
    ExpectLookupFigures(guarded);
    for (const Model& model : {plain, guarded}) {
      EXPECT_TRUE(std::ranges::equal(WithoutGuard(model).memory().Tensors(),
                                     plain.memory().Tensors(), {}, &MemoryTensor::Copy,
                                     &MemoryTensor::Copy));
    }
    settings["layers"] = "2";
    EXPECT_TRUE(test::Rejects([&] { Train(pairs, method, settings); }, "needs a hidden layer"));
  }
}

}  // namespace
}  // namespace robam
