#include "model_output.h"

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <utility>

#include "console.h"
#include "robam/media/results.h"
#include "robam/model_lock.h"
#include "robam/train.h"
#include "shared_options.h"

namespace robam::cli {
namespace {

// model.partial.safetensors, or model.partial-2.safetensors: an earlier one may be the better.
std::string UnusedPartialName(const std::filesystem::path& path) {
  for (int number = 1;; ++number) {
    std::filesystem::path name = path;
    name.replace_extension(number == 1 ? ".partial" : fmt::format(".partial-{}", number));
    name += path.extension();
    if (!exists(symlink_status(name))) return name;
  }
}

// The typed command, starting from `path` in place of whatever chose the first weights.
std::string ContinuingCommand(Invocation call, const Method& method, const std::string& path) {
  const std::vector<std::string> typed = std::exchange(call.arguments, {});
  for (size_t i = 0; i < typed.size(); ++i) {
    const std::string flag = typed[i].substr(0, typed[i].find('='));
    const auto sets_start = [&](const OptionSpec& spec) {
      return flag == "--" + spec.name &&
             (spec.sets_cold_start() || spec.role == OptionRole::kWarmStart);
    };
    if (std::ranges::none_of(method.options, sets_start)) {
      call.arguments.push_back(typed[i]);
    } else if (flag == typed[i]) {
      ++i;  // Its value.
    }
  }
  call.arguments.insert(std::ranges::find(call.arguments, "--"),
                        {"--" + method.OptionIn(OptionRole::kWarmStart), path});
  return call.Typed();
}

std::string HowToFinish(const Invocation& call, const Model& model, const std::string& path) {
  const Method& method = FindMethod(model.provenance().method);
  const bool is_edit = call.lists.contains("MODEL");  // It begins from its own model.
  if (is_edit || model.memory().traits().linear ||
      method.OptionIn(OptionRole::kWarmStart).empty()) {
    return "Run the same command again for a finished one";
  }
  return "To continue: " + ContinuingCommand(call, method, path);
}

// The status is a failure if the model is partial.
ExitStatus ReportNewModel(const Invocation& call, const Model& model, const std::string& path,
                          double seconds) {
  if (call.json) {
    Record record = ModelRecord(model);
    record.Set("seconds", seconds);
    PrintJson(record);
  } else {
    Print("{}Wrote {} after {:.2f} s.\n", ModelText(model), Printable(path), seconds);
  }
  const std::string unstored = StorageWarning(model, ShellWord(path));
  Warn(unstored);
  if (!model.provenance().summary.interrupted()) return unstored.empty() ? kDone : kNotStored;
  Warn(fmt::format("interrupted, so {} was not written. {} holds the best model so far. {}",
                   call.options.Text("output"), path, HowToFinish(call, model, path)));
  return kFailed;
}

ExitStatus MakeAndWrite(const Invocation& call, const std::string& path,
                        const std::function<Model()>& make) {
  const auto start = std::chrono::steady_clock::now();
  const auto seconds = [&] {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  const Model model = make();
  try {
    if (call.progress.stop_requested()) throw Interrupted();
    if (model.provenance().summary.interrupted() || !model.certified_only_on_request())
      model.certificate(call.progress);
    for (const Side side : DamagedSides(model.pairs())) model.calibration(side, call.progress);
    const double elapsed = seconds();
    const ModelLock lock(path, WhileLocking(call));
    if (call.progress.stop_requested()) throw Interrupted();
    SaveModel(model, path);
    return ReportNewModel(call, model, path, elapsed);
  } catch (const Interrupted&) {
    // A formula is soon computed again, and a pipe or a device has no place beside it.
    std::error_code absent;
    if (model.provenance().summary.stop_reason.empty() || std::filesystem::is_other(path, absent)) {
      throw;
    }
  }
  Provenance provenance = model.provenance();
  provenance.summary.stop_cause = StopCause::kInterrupted;
  const Model partial = model.WithProvenance(std::move(provenance));
  const std::string beside = UnusedPartialName(path);
  SaveModel(partial, beside);
  return ReportNewModel(call, partial, beside, seconds());
}

}  // namespace

std::string CheckedModelPath(const Invocation& call, const std::vector<std::string>& inputs) {
  if (!call.options.Has("output")) Refuse("name the file to write, as in -o model.safetensors");
  const std::string& path = call.options.Text("output");
  RefuseToOverwrite(path, inputs);
  RequireWritable(path, FileKind::kModel);
  return path;
}

Progress WhileLocking(const Invocation& call) {
  return {[shown = false](std::string_view stage, double, double) mutable {
            if (!std::exchange(shown, true)) PrintError(Printable(stage) + '\n');
          },
          call.progress.stop_requested};
}

ExitStatus WriteNewModel(const Invocation& call, const std::string& path,
                         const std::function<Model()>& make) {
  // What a search has found must outlive a request to stop. Methods and proofs answer it
  // themselves.
  ExitStatus status = kFailed;
  RunStoppable({}, [&] { status = MakeAndWrite(call, path, make); });
  return status;
}

}  // namespace robam::cli
