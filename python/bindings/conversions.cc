#include "bindings.h"
#include "core/reject.h"
#include "shared_options.h"

namespace robam::python {
namespace {

// Taking the GIL can mean waiting for another thread, so it is not done at every step.
constexpr std::chrono::milliseconds kPollInterval(50);

bool OnMainThread() {
  const nb::module_ threading = nb::module_::import_("threading");
  return threading.attr("current_thread")().is(threading.attr("main_thread")());
}

}  // namespace

Side SideCalled(std::string_view name) {
  if (name != "a" && name != "b") Reject("side is '{}', but must be 'a' or 'b'", name);
  return name == "a" ? Side::kA : Side::kB;
}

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

RecallOptions RecallOptionsOf(const nb::dict& given) {
  return cli::GivenRecallOptions({"recall", cli::WithRecallOptions({}), SettingsOf(given)});
}

// Only the main thread runs signal handlers.
Watcher::Watcher(nb::handle callback)
    : callback_(callback), needs_python_(!callback.is_none() || OnMainThread()) {}

Progress Watcher::progress() {
  if (!needs_python_) return {};
  return {[this](std::string_view stage, double done, double total) { Step(stage, done, total); },
          [this] { return raised_ != nullptr; }};
}

void Watcher::Step(std::string_view stage, double done, double total) {
  // Training that is stopped goes on to certify its best weights, which nobody will receive.
  if (raised_ && stage != stopped_stage_) throw Interrupted();
  const auto now = std::chrono::steady_clock::now();
  if (raised_ || now - last_poll_ < kPollInterval) return;
  last_poll_ = now;
  const nb::gil_scoped_acquire acquired;
  try {
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    if (callback_.is_none()) return;
    // A stage may name a file, and a file's name may be any bytes.
    callback_(nb::bytes(stage.data(), stage.size()).attr("decode")("utf-8", "replace"), done,
              total);
  } catch (const nb::python_error&) {
    raised_ = std::current_exception();
    stopped_stage_ = stage;
  }
}

void Watcher::Finish() {
  if (raised_) std::rethrow_exception(raised_);
}

}  // namespace robam::python
