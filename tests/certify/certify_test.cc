#include "robam/certify.h"

#include <gtest/gtest.h>

#include "robam/error.h"
#include "robam/train.h"

namespace robam {
namespace {

// Pattern k has its first ones[k] bits set, so two lie as far apart as their counts.
Patterns Thermometers(const std::vector<size_t>& ones) {
  Matrix<int8_t> bits(ones.size(), 24);
  for (size_t row = 0; row < ones.size(); ++row) {
    for (size_t k = 0; k < bits.cols(); ++k) bits(row, k) = k < ones[row] ? 1 : -1;
  }
  return {std::move(bits)};
}

Model ThreeThermometers() { return Train({Thermometers({0, 15, 20}), Thermometers({0, 11, 24})}); }

TEST(CertifyAModel, FindsWhatTheDistancesAllow) {
  const Certification found =
      Certify(ThreeThermometers(), {.weakest = 2, .witness = CertifyOptions::WitnessSearch()});
  EXPECT_EQ(found.certificate.from.a.flips, (std::vector{7, 2, 2}));
  EXPECT_EQ(found.ceilings.a.distance, 5);
  EXPECT_EQ(found.ceilings.b.distance, 11);
  EXPECT_EQ(found.weakest, (std::vector<size_t>{1, 2}));
  EXPECT_FALSE(found.broken || found.objective || found.yield || found.well_radius);
  ASSERT_TRUE(found.witness);
  EXPECT_EQ(found.witness.value().witness.from, Side::kA);
  EXPECT_EQ(found.witness.value().witness.flipped.size(), 3);
}

TEST(CertifyAModel, SeeksTheWitnessWhereItIsAskedTo) {
  const Model model = ThreeThermometers();
  const CertifyOptions options = CertifyOptionsOf(model.pairs(), {{"pair", "#2"}, {"from", "b"}});
  const Witness witness = Certify(model, options).witness.value().witness;
  EXPECT_EQ(witness.pair, 2);
  EXPECT_EQ(witness.from, Side::kB);
  EXPECT_EQ(witness.flipped.size(), 7);
  EXPECT_THROW(Certify(model, {.witness = CertifyOptions::WitnessSearch{.pairs = {3}}}),
               InputError);
}

}  // namespace
}  // namespace robam
