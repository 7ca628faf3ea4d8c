#include "robam/limits.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <string>

#include "core/reject.h"
#include "kernels/threads/control_groups.h"

namespace robam {
namespace {

// The least that the machine, a container and `ulimit` leave to this process.
double FreeBytes() {
  const double page = sysconf(_SC_PAGESIZE);
  double mapped_pages = 0, resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;

  double free = (sysconf(_SC_PHYS_PAGES) - resident_pages) * page;
  free = std::min(free, kernels::ReadGroupLimits(resident_pages * page).free_bytes);
  for (const int resource : {RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit cap{}; getrlimit(resource, &cap) == 0 && cap.rlim_cur != RLIM_INFINITY) {
      // OpenBLAS maps its buffers at first use, and each thread has a stack and a heap.
      constexpr double kBlasReserve = 300e6;
      free = std::min(free, cap.rlim_cur - mapped_pages * page - kBlasReserve);
    }
  }
  return std::max(free, 0.0);
}

std::string BytesText(double bytes) {
  return bytes < 1e9 ? fmt::format("{:.0f} MB", bytes / 1e6)
                     : fmt::format("{:.1f} GB", bytes / 1e9);
}

}  // namespace

void RequireMemory(double bytes, std::string_view what) {
  constexpr double kNotWorthAsking = 16e6;
  if (bytes < kNotWorthAsking) return;
  if (const double free = FreeBytes(); !(bytes <= free)) {
    Reject(
        "{} needs about {} of memory, but {} is available. Make the job smaller, or free some "
        "memory",
        what, BytesText(bytes), BytesText(free));
  }
}

}  // namespace robam
