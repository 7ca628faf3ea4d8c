#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <thread>

#include "bindings.h"

namespace robam::python {
namespace {

// Taking the GIL can mean waiting for another thread, so it is not done at every step.
constexpr std::chrono::milliseconds kPollInterval(50);

std::atomic<bool> python_has_ended = false;
std::atomic<int> threads_at_work = 0;

bool PollIsDue(std::chrono::steady_clock::time_point& last) {
  const auto now = std::chrono::steady_clock::now();
  if (now - last < kPollInterval) return false;
  last = now;
  return true;
}

[[noreturn]] void SleepForEver() {
  while (true) pause();
}

// Once Python is exiting, it ends a daemon thread that wants the GIL by unwinding its stack, which
// aborts in a destructor or a catch-all. So the thread sleeps here instead, as it does by itself
// from Python 3.14 on. `call` must not throw.
[[gnu::noinline]] void SleepIfPythonEndsThread(const std::function<void()>& call) {
  struct Guard {
    bool returned = false;
    ~Guard() {
      if (!returned) SleepForEver();
    }
  } guard;
  call();
  guard.returned = true;
}

void RetakeGil(PyThreadState* state) {
  --threads_at_work;
  if (python_has_ended) SleepForEver();
  SleepIfPythonEndsThread([&] { PyEval_RestoreThread(state); });
}

PyThreadState* ReleaseGil() {
  ++threads_at_work;
  return PyEval_SaveThread();
}

}  // namespace

Settings SettingsOf(const nb::dict& given) {
  Settings settings;
  for (const auto& [name, value] : given) {
    Setting& setting = settings[nb::cast<std::string>(name)];
    if (nb::isinstance<nb::str>(value)) {
      setting = nb::cast<std::string>(value);
    } else if (nb::isinstance<Model>(value)) {
      setting = std::make_shared<const Model>(nb::cast<const Model&>(value));
    } else {
      setting = Matrix<double>::From(ViewOf(nb::cast<MatrixArgument<double>>(value)));
    }
  }
  return settings;
}

nb::object ToPython(const Value& value) {
  return std::visit(
      []<typename T>(const T& held) -> nb::object {
        if constexpr (std::is_same_v<T, Record>) {
          nb::dict fields;
          for (const auto& [key, field] : held.fields()) fields[ToPython(key)] = ToPython(field);
          return fields;
        } else if constexpr (std::is_same_v<T, List>) {
          nb::list items;
          for (const Value& item : held) items.append(ToPython(item));
          return items;
        } else if constexpr (std::is_same_v<T, std::string>) {  // It may come from a file's name.
          return nb::steal(PyUnicode_DecodeUTF8(held.data(), std::ssize(held), "replace"));
        } else {
          return nb::cast(held);
        }
      },
      value.held());
}

WithoutGil::WithoutGil() : state_(ReleaseGil()) {
  // A forked child has none of the other threads.
  [[maybe_unused]] static const int registered =
      pthread_atfork(nullptr, nullptr, [] { threads_at_work = 0; });
}

WithoutGil::~WithoutGil() { RetakeGil(state_); }

void StopWorkAtExit() {
  python_has_ended = true;
  // A thread that takes longer is blocked, as on a pipe, and so harmless.
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(3);
  while (threads_at_work > 0 && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

Watcher::Watcher(nb::handle callback)
    : callback_(callback),
      state_(PyThreadState_Get()),
      last_signal_check_(std::chrono::steady_clock::now()) {}

Progress Watcher::progress() {
  return {[this](std::string_view stage, double done, double total) { Step(stage, done, total); },
          [this] { return StopRequested(); }};
}

void Watcher::CallPython(const std::function<bool()>& call) {
  RetakeGil(state_);
  bool succeeded = false;
  SleepIfPythonEndsThread([&] { succeeded = call(); });
  if (!succeeded) raised_ = std::make_exception_ptr(nb::python_error());
  ReleaseGil();
}

bool Watcher::StopRequested() {
  // Only the main thread runs signal handlers.
  if (!raised_ && PollIsDue(last_signal_check_) && gettid() == getpid()) {
    CallPython([] { return PyErr_CheckSignals() == 0; });
  }
  return raised_ || python_has_ended;
}

void Watcher::Step(std::string_view stage, double done, double total) {
  // Training that is stopped goes on to certify its best weights, which nobody will receive.
  if (python_has_ended || (raised_ && stage != stage_)) throw Interrupted();
  stage_ = stage;
  if (StopRequested() || callback_.is_none() || !PollIsDue(last_report_)) return;
  // On the bare C API, so that no destructor runs if Python ends the thread within the callback.
  CallPython([&] {
    // A stage may name a file, and a file's name may be any bytes.
    PyObject* name = PyUnicode_DecodeUTF8(stage.data(), std::ssize(stage), "replace");
    PyObject* result = PyObject_CallFunction(callback_.ptr(), "Ndd", name, done, total);
    Py_XDECREF(result);
    return result != nullptr;
  });
}

void Watcher::Finish() {
  if (raised_) std::rethrow_exception(raised_);
}

}  // namespace robam::python
