#include "console.h"
#include "robam/media/results.h"
#include "shared_options.h"

namespace robam::cli {
namespace {

void SaveWitness(const Record& certificate, const Pairs& pairs, const std::string& path) {
  const Value& witness = certificate["witness"];
  if (witness.null()) Refuse("there is no witness to write: {}", WhyNoWitness(certificate));
  std::vector<int8_t> bits;
  for (const char bit : witness["cue"].text()) bits.push_back(bit == '1' ? 1 : -1);
  PatternWriter writer(path, pairs, SideCalled(witness["from"].text()), 1);
  writer.Append({bits.data(), 1, bits.size()}, {});
  writer.Commit();
}

std::string HowToSee(const Value& witness, const Invocation& call) {
  constexpr size_t kLongestTypedCue = 128;
  if (witness.null()) return "";
  const bool saved = call.options.Has("output");
  const std::string& cue = saved ? call.options.Text("output") : witness["cue"].text();
  if (!saved && cue.size() > kLongestTypedCue)
    return "add -o FILE, and give that file to robam recall";
  return fmt::format("robam recall {} --{} {} --trace", call.At("MODEL"), witness["from"].text(),
                     cue);
}

ExitStatus RunCertify(const Invocation& call) {
  const Model model = LoadModel(call.At("MODEL"));
  Settings settings = call.groups[0];
  const bool saves = call.options.Has("output");
  if (saves) {
    RefuseToOverwrite(call.options.Text("output"), {call.At("MODEL")});
    settings["witness"] = true;
  }
  const Record certificate = CertificateRecord(model, settings, call.progress);
  if (saves) SaveWitness(certificate, model.pairs(), call.options.Text("output"));
  if (call.json) {
    PrintJson(certificate);
  } else {
    PrintText(CertificateText(certificate, model.pairs(), HowToSee(certificate["witness"], call)));
  }
  return kDone;
}

}  // namespace

Command CertifyCommand() {
  return {.name = "certify",
          .summary = "Show how many flipped bits a model is proved to repair",
          .positionals = {ModelArgument()},
          .options = {{"output", OptionType::kText,
                       "a file for the witness, which robam recall can read"}},
          .groups = {{"What to work out", CertifyOptionSpecs()}},
          .examples = {"robam certify model.safetensors",
                       "robam certify model.safetensors --witness -o cue.npy",
                       "robam certify model.safetensors --objective --json"},
          .run = RunCertify};
}

}  // namespace robam::cli
