// Saving loses no work, and no record of it.
#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/file.h>
#include <unistd.h>

#include <thread>

#include "robam/edit.h"
#include "robam/model_lock.h"
#include "robam/support/atomic_file.h"
#include "support/scratch.h"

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

}  // namespace
}  // namespace robam
