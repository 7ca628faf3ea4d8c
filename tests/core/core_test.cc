#include <gtest/gtest.h>

#include <cmath>

#include "core/printable.h"
#include "core/random.h"
#include "robam/limits.h"
#include "robam/options.h"
#include "support/pairs.h"

namespace robam {
namespace {

using test::Bits;
using test::Rejects;
using test::TypedPairs;

TEST(Pairs, RefuseWhatCannotBeStored) {
  EXPECT_TRUE(Rejects(
      [] {
        TypedPairs({"10", "01"}, {"1"});
      },
      "holds 2 patterns but side B holds 1"));
  EXPECT_TRUE(Rejects(
      [] {
        TypedPairs({"10", "01", "10"}, {"00", "01", "11"});
      },
      "side A: patterns 0 and 2"));
  EXPECT_TRUE(TypedPairs({"10", "01"}, {"11", "11"}).many_to_one());
  EXPECT_TRUE(Rejects([] { TypedPairs({"10", "0?"}, {"1", "0"}); }, "bit 1 of pattern 1 is 0"));
  EXPECT_TRUE(Rejects([] { Pairs({Bits({"101"}), {2, 2}}, {Bits({"1"})}); }, "shape 2x2"));
}

TEST(Pairs, GroupRepeatsAndSharedLabels) {
  const Pairs twice = TypedPairs({"10", "01", "10"}, {"11", "00", "11"});
  EXPECT_EQ(twice.Members(2), (std::vector<size_t>{0, 2}));
  EXPECT_EQ(twice.group_count(), 2);
  EXPECT_FALSE(twice.many_to_one());

  const Pairs labelled({Bits({"100", "010", "001", "111"})},
                       {Bits({"1", "0", "1", "1"}), {}, {.medium = Coding::Medium::kLabels}});
  EXPECT_TRUE(labelled.many_to_one());
  EXPECT_EQ(labelled.Members(3), (std::vector<size_t>{0, 2, 3}));
  EXPECT_EQ(labelled.Members(1), std::vector<size_t>{1});
}

TEST(Options, ParseCheckAndFillDefaults) {
  const std::vector<OptionSpec> specs = {{"hidden", OptionType::kIntegers, "", "", 1},
                                         {"rate", OptionType::kReal, "", "0.5", 0, 1}};
  const Options options("x", specs, {{"hidden", "256, +128"}});
  EXPECT_EQ(options.Integers("hidden"), (std::vector<int64_t>{256, 128}));
  EXPECT_EQ(options.Real("rate"), 0.5);
  EXPECT_EQ(Options("x", specs, {{"hidden", "256,128"}, {"rate", "5.0e-1"}}).Texts(),
            options.Texts());
  EXPECT_EQ(
      Options("x", specs, {{"hidden", std::vector<int64_t>{256, 128}}, {"rate", 0.5}}).Texts(),
      options.Texts());
  EXPECT_EQ(Options("x", specs, {{"rate", 1}}).Real("rate"), 1);
  EXPECT_TRUE(Rejects([&] { Options("x", specs, {{"hidden", 1.5}}); }, "whole numbers"));
  EXPECT_TRUE(Rejects([&] { Options("x", specs, {{"rate", true}}); }, "from 0 to 1"));
  for (const char* bad : {"", "0", "1,,2", "1.5", "12x", "99999999999999999999"}) {
    EXPECT_TRUE(Rejects([&] { Options("x", specs, {{"hidden", bad}}); }, "of at least 1")) << bad;
  }
  for (const char* bad : {"nan", "inf", "2", "0,5"}) {
    EXPECT_TRUE(Rejects([&] { Options("x", specs, {{"rate", bad}}); }, "from 0 to 1")) << bad;
  }
  EXPECT_TRUE(Rejects([&] { Options("x", specs, {{"rat", "1"}}); }, "It takes hidden, rate"));
}

TEST(Random, NormalsHaveTheRightMomentsAndStreamsDiffer) {
  Random random(7);
  constexpr int kDraws = 100'000;
  double sum = 0, squares = 0, fourths = 0;
  for (int i = 0; i < kDraws; ++i) {
    const double value = random.Normal();
    sum += value;
    squares += value * value;
    fourths += std::pow(value, 4);
  }
  // Each tolerance is about five standard errors.
  EXPECT_NEAR(sum / kDraws, 0, 0.016);
  EXPECT_NEAR(squares / kDraws, 1, 0.023);
  EXPECT_NEAR(fourths / kDraws, 3, 0.16);
  EXPECT_NE(Random(1, {2, 3}).Bits(), Random(1, {3, 2}).Bits());
  const std::vector<size_t> sample = random.Sample(50, 50);
  EXPECT_EQ(std::set(sample.begin(), sample.end()).size(), 50);
}

TEST(RequireMemory, RefusesWithAnEstimate) {
  EXPECT_TRUE(Rejects([] { RequireMemory(5e15, "the job"); }, "the job needs about 5000000.0 GB"));
}

TEST(TerminalText, KeepsLabelsAsTextAndAlignsWideOnes) {
  EXPECT_EQ(
      Printable("a\x1b[2J\n\xff 字\xc2\x9b\xe2\x80\xae"),  // NOLINT(misc-misleading-bidirectional)
      "a\\x1b[2J\\x0a\\xff 字\\xc2\\x9b\\xe2\\x80\\xae");
  TextTable table({"name", ">n"});
  table.Add({"汉字字", "10"});
  table.Add({"é", "5"});
  EXPECT_EQ(table.Take(), "name     n\n汉字字  10\né        5\n");
}

}  // namespace
}  // namespace robam
