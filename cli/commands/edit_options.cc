#include "edit_options.h"

#include <algorithm>

#include "model_output.h"

namespace robam::cli {

std::vector<OptionSpec> WithEditOptions(std::vector<OptionSpec> options) {
  options.insert(options.end(),
                 {{"output", OptionType::kText, "the model file to write, which may be MODEL"},
                  {"method", OptionType::kText, "by default the model's own"},
                  {"seed", OptionType::kInteger, "by default the model's own", "", 0},
                  {"from-scratch", OptionType::kFlag, "do not start from the model's weights"}});
  return options;
}

OptionGroup EditedMethodOptions() {
  OptionGroup group{"Options of the methods, by default the model's own (see robam train --help)"};
  for (const Method& method : Methods()) {
    for (const OptionSpec& spec : method.options) {
      auto flag = std::ranges::find(group.options, spec.name, &OptionSpec::name);
      if (flag == group.options.end()) flag = group.options.insert(flag, {spec.name, spec.type});
      flag->help += (flag->help.empty() ? "" : ", ") + method.name;
    }
  }
  return group;
}

std::string EditNotes() {
  return "Commands that write the same model take turns, so every edit lands.\n"
         "The exit status is 3 if the model was written but does not store every pair.\n";
}

ExitStatus FinishEdit(const Invocation& call, const std::string& path,
                      const std::function<Model(const EditOptions&)>& edit) {
  const Options& given = call.options;
  EditOptions options{.settings = call.groups[0], .from_scratch = given.Flag("from-scratch")};
  if (given.Has("method")) options.method = given.Text("method");
  if (given.Has("seed")) options.seed = given.Integer("seed");
  return WriteNewModel(call, path, [&] { return edit(options); });
}

}  // namespace robam::cli
