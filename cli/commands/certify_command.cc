#include "console.h"
#include "model_output.h"
#include "robam/chips.h"
#include "robam/media/results.h"
#include "robam/model_lock.h"
#include "robam/support/lists.h"
#include "shared_options.h"

namespace robam::cli {
namespace {

void SaveWitness(const Record& certificate, const Pairs& pairs, const std::string& path) {
  const Value& witness = certificate["witness"];
  const Side from = SideCalled(witness["from"].text());
  if (!witness["distance"].null()) {
    const auto cue = Mapped<float>(witness["cue"].items(), &Value::number);
    return WriteCues(path, {cue.data(), 1, cue.size()}, pairs, from);
  }
  std::vector<int8_t> bits;
  for (const char bit : witness["cue"].text()) bits.push_back(bit == '1' ? 1 : -1);
  PatternWriter writer(path, pairs, from, 1);
  writer.Append({bits.data(), 1, bits.size()}, {});
  writer.Commit();
}

// The model with its stuck cells, and with the weights that the witness fails on.
void SaveWitnessModel(const Value& witness, Model model, const Options& given,
                      const std::string& path) {
  if (given.Has("faults")) model = Faults(model, given.Table("faults")).AppliedTo(model);
  if (given.Has("tolerance")) {
    const auto found = FindWitnessWithin(model, given.Real("tolerance"), witness["index"].integer(),
                                         SideCalled(witness["from"].text()));
    model = {model.pairs(), found.value().chip};
  }
  SaveModel(model.WithProvenance({.method = "imported"}), path);
}

bool ChangesWeights(const Invocation& call) {
  return call.groups[0].contains("tolerance") || call.groups[0].contains("faults");
}

std::string HowToSee(const Value& witness, const Pairs& pairs, const Invocation& call) {
  constexpr size_t kLongestTypedCue = 128;
  if (witness.null()) return "";
  const bool own_model = call.options.Has("witness-model");
  if (ChangesWeights(call) && !own_model)
    return "add --witness-model FILE, and give that model to robam recall";
  const bool saved = call.options.Has("output");
  const Value& text = witness["text"];
  const bool bits = IsShownAsBits(pairs.patterns(SideCalled(witness["from"].text())));
  // A list in JSON keeps commas and spaces, and is never the name of a file.
  const std::string cue = saved         ? ShellWord(call.options.Text("output"))
                          : bits        ? witness["cue"].text()
                          : text.null() ? ""
                                        : ShellWord(JsonText(List{text.text()}));
  if (!saved && (cue.empty() || cue.size() > kLongestTypedCue))
    return "add -o FILE, and give that file to robam recall";
  return fmt::format("robam recall {} --{} {}{}",
                     ShellWord(own_model ? call.options.Text("witness-model") : call.At("MODEL")),
                     witness["from"].text(), cue, text.null() && HasBits(pairs) ? " --trace" : "");
}

ExitStatus RunCertify(const Invocation& call) {
  // Held throughout, so that an edit waits and is not lost.
  std::optional<ModelLock> lock;
  if (call.options.Flag("save")) lock.emplace(call.At("MODEL"), WhileLocking(call));
  const Model model = LoadModel(call.At("MODEL")).WithOwnProofs();
  Settings settings = call.groups[0];
  const bool saves_cue = call.options.Has("output"),
             saves_model = call.options.Has("witness-model");
  if (saves_model && !ChangesWeights(call)) {
    Refuse(
        "without --tolerance or --faults the witness fails on MODEL itself. Leave out "
        "--witness-model");
  }
  for (const char* file : {"output", "witness-model"}) {
    if (!call.options.Has(file)) continue;
    RefuseToOverwrite(call.options.Text(file), {call.At("MODEL")});
    settings["witness"] = true;
  }
  const Record certificate = CertificateRecord(model, settings, call.progress);
  if ((saves_cue || saves_model) && certificate["witness"].null()) {
    Refuse("there is no witness to write: {}", WhyNoWitness(certificate));
  }
  if (lock) {
    model.certificate(call.progress);
    SaveModel(model, call.At("MODEL"));
  }
  if (saves_cue) SaveWitness(certificate, model.pairs(), call.options.Text("output"));
  if (saves_model) {
    SaveWitnessModel(certificate["witness"], model, {"certify", CertifyOptionSpecs(), settings},
                     call.options.Text("witness-model"));
  }
  if (call.json) {
    PrintJson(certificate);
  } else {
    PrintText(CertificateText(certificate, model.pairs(),
                              HowToSee(certificate["witness"], model.pairs(), call)));
  }
  return kDone;
}

}  // namespace

Command CertifyCommand() {
  return {
      .name = "certify",
      .summary = "Show how many flipped bits a model is proved to repair",
      .positionals = {ModelArgument()},
      .options = {{"output", OptionType::kText,
                   "a file for the witness, which robam recall can read"},
                  {"witness-model", OptionType::kText,
                   "with --tolerance or --faults, a model file for the weights that it fails on"},
                  {"save", OptionType::kFlag,
                   "keep the certificate in MODEL, where a large lookup has none"}},
      .groups = {{"What to work out", CertifyOptionSpecs()}},
      .examples =
          {"robam certify model.safetensors",
           "robam certify model.safetensors --witness -o cue.npy",
           "robam certify model.safetensors --objective --json",
           "robam certify model.safetensors --variation 0.05 --chips 1000 --faults map.npy"},
      .run = RunCertify};
}

}  // namespace robam::cli
