// A model's proofs are made on need, and are the same however they were come by.
#include <gtest/gtest.h>

#include <thread>

#include "robam/edit.h"
#include "robam/exponential_memory.h"
#include "support/pairs.h"

namespace robam {
namespace {

Pairs SomePairs(const Pairs& pairs, size_t first, size_t count) {
  return {{Matrix<int8_t>::From(pairs.bits(Side::kA).Rows(first, count))},
          {Matrix<int8_t>::From(pairs.bits(Side::kB).Rows(first, count))}};
}

std::vector<Model> UnprovedModels() {
  const Pairs pairs = test::RandomPairs(12, 48, 40, 1);
  // The last has too few units to store every pair.
  return {Train(pairs), Train(pairs, {"exponential", {{"beta", "0.3"}}}), Train(pairs, {"hebbian"}),
          Train(pairs, {"sra"}), Train(pairs, {"sra", {{"hidden", "10"}}})};
}

TEST(ModelProofs, PairByPairEqualTheWholeCertificate) {
  for (const Model& model : UnprovedModels()) {
    SCOPED_TRACE(model.provenance().method);
    const Certificate whole = Certify(model.memory(), model.pairs());
    EXPECT_FALSE(model.certified());
    for (const size_t pair : {7, 0, 7, 11, 3}) {
      EXPECT_EQ(model.Stored(pair), whole.Stored(pair));
      for (const Side from : kSides) {
        EXPECT_EQ(model.ProvedFlips({&pair, 1}, from), std::vector{whole.from[from].flips[pair]});
      }
    }
    EXPECT_EQ(model.certified(), model.memory().traits().linear);
    EXPECT_EQ(model.certificate(), whole);
  }
}

TEST(ModelProofs, AreKeptAndSharedByCopies) {
  const Model model = UnprovedModels().front(), copy = model.WithProvenance({"other"});
  const Progress refusing{.stop_requested = [] { return true; }};
  const size_t pair = 5;
  EXPECT_THROW(model.ProvedFlips({&pair, 1}, Side::kA, refusing), Interrupted);
  const std::vector<int> flips = model.ProvedFlips({&pair, 1}, Side::kA);
  EXPECT_EQ(copy.ProvedFlips({&pair, 1}, Side::kA, refusing), flips);
  EXPECT_THROW(copy.certificate(refusing), Interrupted);
  EXPECT_EQ(copy.certificate(), Certify(model.memory(), model.pairs()));
  EXPECT_TRUE(model.certified());
}

TEST(ModelProofs, MayBeAskedForFromSeveralThreads) {
  for (const Model& model : UnprovedModels()) {
    const Certificate whole = Certify(model.memory(), model.pairs());
    std::vector<std::jthread> threads;
    for (size_t first = 0; first < 4; ++first) {
      threads.emplace_back([&, first] {
        for (size_t pair = first; pair < 10; pair += 3) {
          EXPECT_EQ(model.ProvedFlips({&pair, 1}, Side::kB).front(), whole.from.b.flips[pair]);
        }
        EXPECT_EQ(model.certificate(), whole);
      });
    }
  }
}

TEST(ModelProofs, FollowALookupThroughEdits) {
  std::mt19937_64 random(2);
  for (int trial = 0; trial < 20; ++trial) {
    const Pairs all = test::RandomPairs(70, 31, 26, trial);
    Model model = Train(SomePairs(all, 0, 60));
    model.certificate();
    for (size_t next = 60; next < 70; next += 2) {
      model = AddPairs(model, SomePairs(all, next, 2));
      const size_t old = random() % (model.pairs().size() - 2);
      ASSERT_EQ(model.certificate(), Certify(model.memory(), model.pairs()));
      model = RemovePairs(model, {&old, 1});
      ASSERT_EQ(model.certificate(), Certify(model.memory(), model.pairs()));
    }
  }
}

TEST(Model, RefusesALookupOfOtherPairs) {
  const auto memory = std::make_shared<ExponentialMemory>(test::RandomPairs(5, 20, 20, 1));
  EXPECT_TRUE(
      test::Rejects([&] { Model(test::RandomPairs(5, 20, 20, 2), memory); }, "other pairs"));
}

TEST(MemoryTensors, RebuildTheSameMemory) {
  for (const Model& model : UnprovedModels()) {
    const auto rebuilt = Rebuild(model.memory(), [](const MemoryTensor&, Matrix<double>&) {});
    for (const Side from : kSides) {
      const auto cues = Matrix<float>::From(model.pairs().bits(from));
      EXPECT_EQ(rebuilt->Field(from, cues), model.memory().Field(from, cues));
    }
  }
}

}  // namespace
}  // namespace robam
