#include "console.h"
#include "robam/media/results.h"
#include "shared_options.h"

namespace robam::cli {
namespace {

ExitStatus RunInfo(const Invocation& call) {
  const Model model = LoadModel(call.At("MODEL"));
  PrintText(call.json ? JsonText(InfoRecord(model)) + '\n' : InfoText(model));
  return kDone;
}

}  // namespace

Command InfoCommand() {
  return {.name = "info",
          .summary = "Show how a model was made, and its weights if they are few",
          .positionals = {ModelArgument()},
          .examples = {"robam info model.safetensors"},
          .run = RunInfo};
}

}  // namespace robam::cli
