// Turns signals into requests to stop, and exceptions into messages and exit statuses.
#include <csignal>
#include <new>
#include <system_error>

#include "command.h"
#include "console.h"
#include "report/terminal_text.h"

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

ExitStatus Fail(std::string_view message, ExitStatus status) {
  // A read that Ctrl-C cut short is not bad input.
  if (interrupt_received != 0) message = "interrupted";
  PrintError("error: " + Printable(message) + "\n");
  return interrupt_received != 0 ? kFailed : status;
}

}  // namespace

ExitStatus Main(int argc, char** argv) {
  HandleSignals();
  try {
    return RunCommandLine(argc, argv, {ShowProgress, [] { return interrupt_received != 0; }});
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

}  // namespace robam::cli
