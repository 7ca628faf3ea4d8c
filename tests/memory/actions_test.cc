// No lost work, no trace of a removed pair, and no figure that rests on the codes of labels.
#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/file.h>
#include <unistd.h>

#include <thread>

#include "io/scratch.h"
#include "patterns/codings/labels.h"
#include "robam/atomic_file.h"
#include "robam/edit.h"
#include "robam/model_lock.h"
#include "robam/recall.h"
#include "robam/witness.h"

namespace robam {
namespace {

Pairs OnePairOf(const Pairs& pairs, size_t pair) {
  return {{Matrix<int8_t>::From(pairs.bits(Side::kA).Rows(pair, 1))},
          {Matrix<int8_t>::From(pairs.bits(Side::kB).Rows(pair, 1))}};
}

using ModelOnDisk = test::WithFiles;

TEST_F(ModelOnDisk, EveryEditUnderALockLands) {
  const Pairs all = test::RandomPairs(9, 40, 30, 1);
  SaveModel(Train(OnePairOf(all, 0)), Path("m"));
  {
    std::vector<std::jthread> editors;
    for (size_t pair = 1; pair < all.size(); ++pair) {
      editors.emplace_back([&, pair] {
        const ModelLock lock(Path("m"));
        const Model old = LoadModel(Path("m"));
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
        SaveModel(AddPairs(old, OnePairOf(all, pair)), Path("m"));
      });
    }
  }
  EXPECT_EQ(LoadModel(Path("m")).pairs().size(), all.size());
}

TEST_F(ModelOnDisk, ALockOutlastsEverySaveAndCanComeBeforeTheFile) {
  const auto locked = [&] {
    const int descriptor = open(std::filesystem::path(Path("m")).c_str(), O_RDONLY | O_CLOEXEC);
    const bool busy = flock(descriptor, LOCK_EX | LOCK_NB) != 0;
    close(descriptor);
    return busy;
  };
  ModelLock lock(Path("m"));
  for (uint64_t seed = 0; seed < 3; ++seed) {
    SaveModel(Train(test::RandomPairs(3, 40, 30, seed)), Path("m"));
    EXPECT_TRUE(locked());
  }
  lock.Release();
  EXPECT_FALSE(locked());
}

TEST_F(ModelOnDisk, AModelThatIsSavedMeanwhileIsNotReplaced) {
  AtomicFile file(Path("m"));
  file.Write("results");
  SaveModel(Train(test::RandomPairs(3, 40, 30, 1)), Path("m"));
  EXPECT_TRUE(test::Rejects([&] { file.Commit(); }, "is a robam model"));
  EXPECT_EQ(LoadModel(Path("m")).pairs().size(), 3);
}

TEST_F(ModelOnDisk, AModelReplacesOnlyAModelOrAnEmptyFile) {
  const Model model = Train(test::RandomPairs(3, 40, 30, 1));
  SaveModel(model, File("", "empty"));
  const std::string whole = Contents("empty");
  SaveModel(model, File(whole.substr(0, whole.size() - 9), "cut"));
  EXPECT_EQ(Contents("cut"), whole);
  const std::string foreign = std::string("\2\0\0\0\0\0\0\0", 8) + "{}";
  for (const std::string& contents :
       {std::string("x"), std::string(R"("robam_format")"), foreign}) {
    EXPECT_TRUE(test::Rejects([&] { SaveModel(model, File(contents, "other")); }, "not a robam"));
    EXPECT_EQ(Contents("other"), contents);
  }
}

TEST_F(ModelOnDisk, KeepsWhyTrainingStopped) {
  const Pairs pairs = test::RandomPairs(6, 40, 30, 1);
  const Progress stop{.stop_requested = [] { return true; }};
  for (const char* method : {"max-margin", "genetic", "bp", "noise-trained"}) {
    const auto cause = [&](const Model& model) {
      SaveModel(model, Path("m"));
      return LoadModel(Path("m")).provenance().summary.stop_cause;
    };
    EXPECT_EQ(cause(Train(pairs, {method, {{"time-limit", "0"}}})), StopCause::kTimeLimit)
        << method;
    EXPECT_EQ(cause(Train(pairs, {method}, stop)), StopCause::kInterrupted) << method;
  }
  EXPECT_EQ(Train(pairs, {"max-margin"}).provenance().summary.stop_cause, StopCause::kOwnRule);
}

// Patterns far apart, but for the last two, under codes that survive only 15 flips.
Pairs LabelledPatterns() {
  Matrix<int8_t> bits = test::RandomPairs(4, 600, 8, 5).bits(Side::kA);
  for (size_t k = 0; k < 600; ++k)
    bits(3, k) = static_cast<int8_t>(k < 229 ? -bits(2, k) : bits(2, k));
  const std::vector<std::string> labels = {"p", "q", "r", "s"};
  return {{bits},
          {.bits = PatternBits::CodesOf(labels), .coding = {.medium = Coding::Medium::kLabels}},
          labels};
}

TEST(LabelSide, TakesNoPartInAGuaranteeACeilingOrAWitness) {
  const Model model = Train(LabelledPatterns());
  EXPECT_EQ(model.certificate().LeastFlips(), 114);
  EXPECT_EQ(LeastCeiling(model.pairs()), 114);
  EXPECT_EQ(WeakestPairs(model.certificate(), 2), (std::vector<size_t>{2, 3}));
  EXPECT_EQ(FindWitness(model, 2, Side::kA)->flipped.size(), 115);
  EXPECT_TRUE(test::Rejects([&] { FindWitness(model, 2, Side::kB); }, "holds labels"));
}

TEST(LabelSide, AWrongLabelIsNotGuaranteedThoughItsCodeLiesWithinTheFlips) {
  const Model model = Train(LabelledPatterns());
  const auto guaranteed = [&](size_t label) {
    const auto a = Matrix<float>::From(model.pairs().bits(Side::kA).Rows(0, 1));
    const auto b = Matrix<float>::From(model.pairs().bits(Side::kB).Rows(label, 1));
    return Recall(model, {a, b}).results[0].guaranteed;
  };
  EXPECT_TRUE(guaranteed(0));
  EXPECT_FALSE(guaranteed(1));
}

TEST(LabelSide, DoesNotBoundTheSearchForPairWeights) {
  const Pairs pairs = LabelledPatterns();
  const Model best = Train(pairs, {"max-tolerance"});
  const int flips = best.certificate().LeastFlips();
  EXPECT_GT(flips, 15);
  const auto& facts = best.provenance().summary.facts;
  EXPECT_EQ(std::map(facts.begin(), facts.end()).at("well_radius"),
            Summary::Fact(int64_t{flips + 1}));
  EXPECT_EQ(std::map(facts.begin(), facts.end()).at("proved"), Summary::Fact(true));
  for (const char* weights : {"1,1,1,1", "3,3,4,4", "4,4,3,3", "5,6,6,5"}) {
    const Model other = Train(pairs, {"hebbian", {{"pair-weights", weights}}});
    EXPECT_GE(flips, other.certificate().LeastFlips()) << weights;
  }
}

}  // namespace
}  // namespace robam
