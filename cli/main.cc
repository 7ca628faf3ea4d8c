#include <sched.h>

#include "command.h"

namespace {

// OpenBLAS starts a thread for each core as it is loaded, and never lets the process end if one of
// them cannot map its buffer. robam uses none of them. No setting can be made so early, so the
// process keeps to one core until its libraries have counted theirs.
cpu_set_t usable_cores;
bool kept_to_one_core = false;

void KeepToOneCore(int /*argc*/, char** /*argv*/, char** /*environment*/) {
  if (sched_getaffinity(0, sizeof usable_cores, &usable_cores) != 0) return;
  cpu_set_t one{};
  CPU_SET(sched_getcpu(), &one);
  kept_to_one_core = sched_setaffinity(0, sizeof one, &one) == 0;
}

[[gnu::section(".preinit_array"), gnu::used]] const auto kBeforeLibraries = &KeepToOneCore;

}  // namespace

int main(int argc, char** argv) {
  if (kept_to_one_core) sched_setaffinity(0, sizeof usable_cores, &usable_cores);
  return robam::cli::RobamMain(argc, argv);
}
