// Limits that the host sets, and requests to stop.
#include <gtest/gtest.h>

#include <atomic>
#include <cmath>
#include <thread>

#include "kernels/lapack/lapack_call.h"
#include "kernels/threads/control_groups.h"
#include "kernels/threads/parallel.h"
#include "kernels/threads/stop_scope.h"
#include "support/scratch.h"

namespace robam::kernels {
namespace {

// The folder stands for / of a machine.
class ControlGroups : public test::WithFiles {
 protected:
  void Host(const std::string& groups, const std::string& mounts) const {
    File(groups, "proc/self/cgroup");
    File("22 1 8:1 / / rw - ext4 /dev/sda1 rw\n" + mounts, "proc/self/mountinfo");
  }
  void Group(const std::string& name, const std::string& contents) const {
    File(contents + "\n", "sys/fs/cgroup/" + name);
  }
  GroupLimits Limits(double own_bytes = 0) const { return ReadGroupLimits(own_bytes, Path("")); }
};

constexpr const char* kUnifiedMount = "30 22 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 none rw\n";

TEST_F(ControlGroups, AHostWithoutAnySetsNoLimit) {
  EXPECT_TRUE(std::isinf(Limits().free_bytes));
  EXPECT_TRUE(std::isinf(Limits().cores));
}

TEST_F(ControlGroups, TheTightestOfNestedGroupsHolds) {
  Host("0::/jobs/job:7/step\n", kUnifiedMount);
  Group("jobs/memory.max", "9000");
  Group("jobs/cpu.max", "250000 100000");
  Group("jobs/job:7/memory.max", "5000");
  Group("jobs/job:7/cpu.max", "400000 100000");
  Group("jobs/job:7/step/memory.max", "max");
  Group("jobs/job:7/step/cpu.max", "max 100000");
  Group("jobs/other/memory.max", "10");
  EXPECT_EQ(Limits(300).free_bytes, 4700);
  EXPECT_EQ(Limits().cores, 2.5);
  // Other jobs fill the outer group, but its cache of files does not count.
  Group("jobs/memory.stat", "anon 8000\nfile 900");
  EXPECT_EQ(Limits(300).free_bytes, 1000);
}

TEST_F(ControlGroups, AContainerSeesItsOwnGroupAtTheTop) {
  Host("0::/\n", kUnifiedMount);
  Group("memory.max", "2000");
  Group("cpu.max", "50000 100000");
  EXPECT_EQ(Limits().free_bytes, 2000);
  EXPECT_EQ(Limits().cores, 0.5);
}

TEST_F(ControlGroups, VersionOneHasAHierarchyForEachController) {
  Host("5:cpuset:/x\n4:cpu,cpuacct:/batch/3\n3:memory:/slurm/job\n0::/\n",
       "31 22 0:27 / /sys/fs/cgroup/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct\n"
       "32 22 0:28 / /sys/fs/cgroup/memory rw - cgroup cgroup rw,memory\n"
       "33 22 0:29 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw\n");
  Group("memory/memory.limit_in_bytes", "9223372036854771712");
  Group("memory/slurm/memory.limit_in_bytes", "6000");
  Group("memory/slurm/memory.stat", "cache 700\nrss 0\ntotal_rss 1500");
  Group("memory/slurm/job/memory.limit_in_bytes", "9223372036854771712");
  Group("memory/batch/memory.limit_in_bytes", "10");
  for (const std::string group : {"", "batch/", "batch/3/"}) {
    Group("cpu,cpuacct/" + group + "cpu.cfs_quota_us", group == "batch/" ? "150000" : "-1");
    Group("cpu,cpuacct/" + group + "cpu.cfs_period_us", "50000");
  }
  EXPECT_EQ(Limits(100).free_bytes, 4500);
  EXPECT_EQ(Limits().cores, 3);
}

TEST_F(ControlGroups, AMountMayShowOnlyPartOfAHierarchy) {
  Host("3:memory:/docker/a b/inner\n",
       "32 22 0:28 /docker/a\\040b /sys/fs/cgroup/my\\040memory ro - cgroup cgroup rw,memory\n"
       "33 22 0:28 /docker/other /sys/fs/cgroup/other ro - cgroup cgroup rw,memory\n");
  Group("other/memory.limit_in_bytes", "10");
  Group("my memory/memory.limit_in_bytes", "8000");
  EXPECT_EQ(Limits().free_bytes, 8000);
  Group("my memory/inner/memory.limit_in_bytes", "7000");
  EXPECT_EQ(Limits().free_bytes, 7000);
}

TEST(StopScope, LeavesALongCallOfLapackBehindEvenOnAHelper) {
  // The calls cannot end before the test lets them, so only abandoning them gets this far.
  const auto may_end = std::make_shared<std::atomic<bool>>(false);
  const std::thread::id caller = std::this_thread::get_id();
  SetThreadCount(2);
  for (const bool on_caller : {true, false}) {
    const StopScope scope([&] {
      EXPECT_EQ(std::this_thread::get_id(), caller);
      return true;
    });
    std::atomic<int> begun = 0;
    const auto body = [&](size_t, size_t) {
      for (++begun; begun < 2;) std::this_thread::yield();
      if ((std::this_thread::get_id() == caller) != on_caller) return;
      CallLapack(1e12, [may_end] { may_end->wait(false); });
    };
    EXPECT_THROW(ParallelFor(2, 1, body), Interrupted);
  }
  *may_end = true;
  may_end->notify_all();
  SetThreadCount(0);
}

TEST(StopScope, EndsAParallelLoopUnlessAnInnerScopeShieldsIt) {
  const StopScope scope([] { return true; });
  EXPECT_THROW(ParallelFor(size_t{1} << 50, 1, [](size_t, size_t) {}), Interrupted);
  const StopScope shield({});
  std::atomic<size_t> done = 0;
  ParallelFor(100, 1, [&](size_t, size_t) { ++done; });
  EXPECT_EQ(done, 100);
}

}  // namespace
}  // namespace robam::kernels
