#include "console.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <system_error>
#include <utility>

namespace robam::cli {
namespace {

using Clock = std::chrono::steady_clock;

double SecondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

std::string DurationText(double seconds) {
  if (seconds < 100) return fmt::format("{:.0f} s", std::ceil(seconds));
  return seconds < 6000 ? fmt::format("{:.0f} min", seconds / 60)
                        : fmt::format("{:.1f} h", seconds / 3600);
}

// A terminal has one line that is rewritten. A log gets a new line now and then.
class ProgressLine {
 public:
  void Show(std::string_view stage, double done, double total) {
    if (stage != stage_ || done < last_done_) {
      stage_ = stage;
      stage_start_ = Clock::now();
      first_done_ = done;
    }
    last_done_ = done;
    if (done <= first_done_ || SecondsSince(last_shown_) < pause_seconds_) return;
    last_shown_ = Clock::now();
    pause_seconds_ = terminal_ ? 0.1 : 10;

    const double rate = (done - first_done_) / SecondsSince(stage_start_);
    const std::string line = fmt::format("{}: {:.0f}%, up to {} left", Printable(stage),
                                         100 * std::min(1.0, done / total),
                                         DurationText(std::max(0.0, total - done) / rate));
    std::fputs((terminal_ ? "\r" + line + "\033[K" : line + "\n").c_str(), stderr);
    visible_ = terminal_;
  }

  void Clear() {
    if (std::exchange(visible_, false)) std::fputs("\r\033[K", stderr);
  }

 private:
  const bool terminal_ = isatty(STDERR_FILENO) == 1;
  bool visible_ = false;
  std::string stage_;
  double first_done_ = 0, last_done_ = 0, pause_seconds_ = 1;
  Clock::time_point stage_start_ = Clock::now(), last_shown_ = Clock::now();
};

ProgressLine progress_line;

}  // namespace

void PrintText(std::string_view text) {
  progress_line.Clear();
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
  }
}

void PrintError(std::string_view text) {
  progress_line.Clear();
  std::fwrite(text.data(), 1, text.size(), stderr);
}

void Warn(std::string_view message) {
  if (!message.empty()) PrintError("warning: " + Printable(message) + "\n");
}

void ShowProgress(std::string_view stage, double done, double total) {
  progress_line.Show(stage, done, total);
}

size_t TerminalColumns() {
  winsize size{};
  return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 132;
}

}  // namespace robam::cli
