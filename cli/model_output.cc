#include "model_output.h"

#include <chrono>
#include <filesystem>

#include "console.h"
#include "core/reject.h"
#include "describe_model.h"
#include "kernels/stop_scope.h"
#include "report/terminal_text.h"
#include "robam/atomic_file.h"
#include "robam/model_lock.h"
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

}  // namespace

std::string CheckedModelPath(const Invocation& call, const std::vector<std::string>& inputs) {
  if (!call.options.Has("output")) Reject("name the file to write, as in -o model.safetensors");
  const std::string& path = call.options.Text("output");
  RefuseToOverwrite(path, inputs);
  // Opening and closing a pipe would end it for its reader.
  if (std::error_code absent; !std::filesystem::is_fifo(path, absent)) const AtomicFile trial(path);
  RequireReplaceableByModel(path);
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
  const auto start = std::chrono::steady_clock::now();
  const auto seconds = [&] {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  // What a search has found must outlive a request to stop. Methods and proofs have scopes of their
  // own.
  const kernels::StopScope unstoppable({});
  const Model model = make();
  try {
    if (call.progress.stop_requested()) throw Interrupted();
    model.certificate(call.progress);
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
  provenance.summary.interrupted = true;
  const Model partial = model.WithProvenance(std::move(provenance));
  const std::string beside = UnusedPartialName(path);
  SaveModel(partial, beside);
  return ReportNewModel(call, partial, beside, seconds());
}

}  // namespace robam::cli
