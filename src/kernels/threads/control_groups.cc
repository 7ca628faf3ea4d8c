// The files are those of cgroups(7) and proc(5).
#include "kernels/threads/control_groups.h"

#include <algorithm>
#include <fstream>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

namespace robam::kernels {
namespace {

namespace fs = std::filesystem;

// The process's place in one hierarchy. That of v2 names no controllers.
struct Membership {
  std::string controllers;
  fs::path group;
};

std::vector<Membership> ReadMemberships(const fs::path& root) {
  std::vector<Membership> memberships;
  std::ifstream file(root / "proc/self/cgroup");
  for (std::string id, controllers, group;
       getline(file, id, ':') && getline(file, controllers, ':') && getline(file, group);) {
    memberships.push_back({controllers, group});
  }
  return memberships;
}

// mountinfo writes white space and backslashes in octal, as \040.
fs::path Unescaped(std::string text) {
  for (size_t at = 0; (at = text.find('\\', at)) != std::string::npos; ++at) {
    text.replace(at, 4, 1, static_cast<char>(strtol(text.substr(at + 1, 3).c_str(), nullptr, 8)));
  }
  return text;
}

// Nothing for a missing file, and for "max" and -1, which mean no limit.
std::optional<double> NextLimit(std::istream&& file) {
  double value = 0;
  return file >> value && value >= 0 ? std::optional(value) : std::nullopt;
}

// The group's memory less its cache of files, which the kernel gives up when it must.
double HeldBytes(const fs::path& folder) {
  std::ifstream file(folder / "memory.stat");
  std::string name;
  for (double bytes = 0; file >> name >> bytes;) {
    if (name == "anon" || name == "total_rss") return bytes;
  }
  return 0;
}

void Tighten(const fs::path& folder, double own_bytes, GroupLimits& limits) {
  for (const char* name : {"memory.max", "memory.limit_in_bytes"}) {
    if (const auto cap = NextLimit(std::ifstream(folder / name))) {
      limits.free_bytes =
          std::min(limits.free_bytes, *cap - std::max(own_bytes, HeldBytes(folder)));
    }
  }
  double quota = 0, period = 0;
  if (std::ifstream(folder / "cpu.max") >> quota >> period ||
      (std::ifstream(folder / "cpu.cfs_quota_us") >> quota &&
       std::ifstream(folder / "cpu.cfs_period_us") >> period)) {
    if (quota > 0 && period > 0) limits.cores = std::min(limits.cores, quota / period);
  }
}

}  // namespace

GroupLimits ReadGroupLimits(double own_bytes, const fs::path& root) {
  const std::vector<Membership> memberships = ReadMemberships(root);
  GroupLimits limits;
  std::ifstream mounts(root / "proc/self/mountinfo");
  for (std::string line; getline(mounts, line);) {
    // id parent device top mount-point options [tags] - type source controllers
    const size_t dash = line.find(" - cgroup");
    if (dash == std::string::npos) continue;
    std::string unused, top, mount_point, type, mounted;
    std::istringstream(line) >> unused >> unused >> unused >> top >> mount_point;
    std::istringstream(line.substr(dash)) >> unused >> type >> unused >> mounted;
    for (const auto& [controllers, group] : memberships) {
      if (controllers.empty()
              ? type != "cgroup2"
              : (',' + mounted + ',').find(',' + controllers + ',') == std::string::npos) {
        continue;
      }
      // A container mounts only its own part of the hierarchy, whose top is its own group.
      const fs::path below = group.lexically_relative(Unescaped(top));
      if (below.empty() || *below.begin() == "..") continue;
      fs::path folder = root / Unescaped(mount_point).relative_path();
      Tighten(folder, own_bytes, limits);
      for (const fs::path& name : below) {
        if (name != ".") Tighten(folder /= name, own_bytes, limits);
      }
    }
  }
  return limits;
}

}  // namespace robam::kernels
