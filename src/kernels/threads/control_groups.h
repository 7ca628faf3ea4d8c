// What a container, a systemd unit or a batch scheduler allows this process.
#pragma once

#include <filesystem>
#include <limits>

namespace robam::kernels {

struct GroupLimits {
  double free_bytes = std::numeric_limits<double>::infinity();
  double cores = std::numeric_limits<double>::infinity();  // A quota, so not always whole.
};

// The tightest limits of this process's cgroups, v1 or v2, and of every group above them.
// A group's memory is taken to hold at least `own_bytes`. `root` is where /proc and /sys lie.
GroupLimits ReadGroupLimits(double own_bytes = 0, const std::filesystem::path& root = "/");

}  // namespace robam::kernels
