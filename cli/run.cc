// Turns signals into requests to stop, and exceptions into messages and exit statuses.
#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <new>
#include <system_error>

#include "command.h"
#include "console.h"
#include "robam/support/flags.h"

namespace robam::cli {
namespace {

volatile std::sig_atomic_t interrupt_received = 0;

void HandleSignals() {
  // The first Ctrl-C asks the work to stop, and the second ends the process.
  struct sigaction on_interrupt {};
  on_interrupt.sa_handler = [](int) { interrupt_received = 1; };
  on_interrupt.sa_flags = SA_RESETHAND;
  sigaction(SIGINT, &on_interrupt, nullptr);
  // As errors these unwind the stack, which removes half-written files.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

// A file that was opened in the place of a closed stream would receive what is printed.
void FillClosedStreams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }
}

// glibc hands freed memory back to the system above twice the largest block that it has seen freed,
// so every batch would fault its few megabytes in again. Freeing one untouched block raises that
// mark, as any large array would.
void KeepBatchMemory() {
  void* volatile block = std::malloc(size_t{8} << 20);
  std::free(block);
}

ExitStatus Fail(std::string_view message, ExitStatus status) {
  // A read that Ctrl-C cut short is not bad input.
  if (interrupt_received != 0) message = "interrupted";
  PrintError("error: " + Printable(message) + "\n");
  return interrupt_received != 0 ? kFailed : status;
}

ExitStatus RunAndReport(int argc, char** argv) {
  try {
    const Progress progress{ShowProgress, [] { return interrupt_received != 0; }};
    ExitStatus status = kFailed;
    RunStoppable(progress.stop_requested, [&] { status = RunCommandLine(argc, argv, progress); });
    return status;
  } catch (const InputError& error) {
    return Fail(error.what(), kBadInput);
  } catch (const std::bad_alloc&) {
    return Fail("this needs more memory than is available. Use fewer or smaller patterns",
                kBadInput);
  } catch (const std::system_error& error) {
    // A reader such as `head` has seen enough.
    return error.code() == std::errc::broken_pipe ? kFailed : Fail(error.what(), kFailed);
  } catch (const std::exception& error) {
    return Fail(error.what(), kFailed);
  }
}

}  // namespace

int RobamMain(int argc, char** argv) {
  HandleSignals();
  FillClosedStreams();
  KeepBatchMemory();
  SetFlagSpelling(nullptr);  // A wheel's command starts in Python, which has set its own.
  const ExitStatus status = RunAndReport(argc, argv);
  if (interrupt_received == 0) return status;
  // An ordinary exit would wait for any factorisation that was left running.
  std::fflush(nullptr);
  _exit(status);
}

}  // namespace robam::cli
