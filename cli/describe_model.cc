#include "describe_model.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "console.h"
#include "describe_recall.h"
#include "report/results/terminal_pictures.h"
#include "report/terminal_text.h"
#include "robam/encoder.h"
#include "study_output.h"

namespace robam::cli {
namespace {

template <typename T>
std::string NumbersText(const std::vector<T>& values) {
  std::vector<std::string> texts;
  texts.reserve(values.size());
  for (const T value : values) texts.push_back(NumberText(value));
  return Abridged(texts, 30);
}

struct FactText {
  std::string operator()(bool value) const { return value ? "yes" : "no"; }
  std::string operator()(int64_t value) const { return std::to_string(value); }
  std::string operator()(double value) const { return NumberText(value); }
  std::string operator()(const std::string& value) const { return value; }
  std::string operator()(const std::vector<int64_t>& values) const { return NumbersText(values); }
  std::string operator()(const std::vector<std::string>& values) const { return Abridged(values); }
};

std::string Spaced(std::string name) {
  std::ranges::replace(name, '_', ' ');
  return name;
}

// A partial model is reported without waiting for its proofs.
std::optional<int> GuaranteedFlips(const Model& model) {
  if (model.provenance().summary.interrupted && !model.certified()) return std::nullopt;
  return model.certificate().LeastFlips();
}

std::string RemedyFor(const Model& model, const std::string& path) {
  const Provenance& provenance = model.provenance();
  if (!model.memory().traits().has_weights) return "Raise --beta, or leave it out";
  if (provenance.summary.stop_cause == StopCause::kTimeLimit) {
    return "Raise --time-limit, or leave it out";
  }
  if (provenance.method == "imported") {
    return "Check that the weights are for these pairs, and that they act on -1/+1 patterns";
  }
  std::string lookup = "Use --method exponential, which stores any distinct pairs";
  if (provenance.method == "max-margin") return lookup;
  if (provenance.method == "sra") {
    return lookup + ", or go on training with --method same --start-from " + path;
  }
  return lookup + ", or --method max-margin if you need one matrix";
}

// The typed command, less the options that choose a first network, starting from `path`.
std::string ContinuingCommand(Invocation call, const std::string& path) {
  const std::vector<std::string> typed = std::exchange(call.arguments, {});
  const std::set<std::string> replaced = {"--hidden", "--layers", "--start", "--start-scale",
                                          "--start-from"};
  for (size_t i = 0; i < typed.size(); ++i) {
    const std::string flag = typed[i].substr(0, typed[i].find('='));
    if (!replaced.contains(flag)) {
      call.arguments.push_back(typed[i]);
    } else if (flag == typed[i]) {
      ++i;  // Its value.
    }
  }
  call.arguments.insert(std::ranges::find(call.arguments, "--"), {"--start-from", path});
  return TypedCommand(call);
}

std::string HowToFinish(const Invocation& call, const Model& model, const std::string& path) {
  const auto& options = model.provenance().options;
  // An edit begins from its own model, and a local code from the pairs alone.
  const bool begins_again =
      call.lists.contains("MODEL") || (options.contains("code") && options.at("code") == "local");
  const KindTraits& kind = model.memory().traits();
  if (!kind.has_weights || kind.linear || begins_again) {
    return "Run the same command again for a finished one";
  }
  return "To continue: " + ContinuingCommand(call, path);
}

}  // namespace

std::vector<std::string> UnstoredLabels(const Model& model) {
  const std::vector<bool> stored =
      GuaranteedFlips(model) ? model.stored() : StoredPairs(model.memory(), model.pairs());
  std::vector<std::string> labels;
  for (size_t pair = 0; pair < model.pairs().size(); ++pair) {
    if (!stored[pair]) labels.push_back(model.pairs().Label(pair));
  }
  return labels;
}

Json NumbersJson(std::span<const double> values) {
  Json list = Json::array();
  for (const double value : values) {
    const bool whole = value == std::trunc(value) && std::abs(value) <= 0x1p53;
    list.push_back(whole ? Json(static_cast<int64_t>(value)) : Json(value));
  }
  return list;
}

Json ModelJson(const Model& model) {
  const auto& [method, options, seed, summary] = model.provenance();
  const std::vector<std::string> unstored = UnstoredLabels(model);
  const std::optional<int> flips = GuaranteedFlips(model);
  Json json = {{"method", method},
               {"kind", KindName(model.memory().kind())},
               {"pairs", model.pairs().size()},
               {"stored", model.pairs().size() - unstored.size()},
               {"unstored", unstored},
               {"guaranteed_flips", flips ? Json(*flips) : Json()},
               {"shape_a", model.pairs().patterns(Side::kA).shape},
               {"shape_b", model.pairs().patterns(Side::kB).shape},
               {"options", options},
               {"seed", seed},
               {"interrupted", summary.interrupted},
               {"notes", summary.notes}};
  if (!summary.stop_reason.empty()) json["stop_reason"] = summary.stop_reason;
  if (!summary.pair_weights.empty()) json["pair_weights"] = NumbersJson(summary.pair_weights);
  for (const auto& [name, fact] : summary.facts) {
    json.emplace(name, std::visit([](const auto& value) { return Json(value); }, fact));
  }
  if (!summary.history.empty()) json["history"] = summary.history;
  return json;
}

void PrintModel(const Model& model) {
  const auto& [method, options, seed, summary] = model.provenance();
  TextTable table({"", ""});
  table.Add({"method", method});
  for (const Side side : kSides) {
    table.Add(
        {fmt::format("side {}", SideName(side)), DescribePatterns(model.pairs().patterns(side))});
  }
  table.Add({"stored", fmt::format("{} of {}", model.pairs().size() - UnstoredLabels(model).size(),
                                   Counted(model.pairs().size(), "pair"))});
  if (const int flips = GuaranteedFlips(model).value_or(-1); flips >= 0) {
    table.Add({"guaranteed",
               Counted(flips, "flipped bit") + " in any cue" + PosesText(model.memory().poses())});
  }
  if (!summary.pair_weights.empty()) table.Add({"pair weights", NumbersText(summary.pair_weights)});
  for (const auto& [name, fact] : summary.facts) {
    table.Add({Spaced(name), std::visit(FactText(), fact)});
  }
  for (const auto& [name, curve] : summary.history) {
    if (curve.empty()) continue;
    table.Add({Spaced(name) + " history",
               fmt::format("{} {} to {} in {}", Sparkline(curve), NumberText(curve.front()),
                           NumberText(curve.back()), Counted(curve.size(), "step"))});
  }
  if (!summary.stop_reason.empty()) table.Add({"stopped", summary.stop_reason});
  PrintText(table.Take());
  for (const std::string& note : summary.notes) Print("{}\n", Printable(note));
}

ExitStatus ReportNewModel(const Invocation& call, const Model& model, const std::string& path,
                          double seconds) {
  if (call.json) {
    Json json = ModelJson(model);
    json["seconds"] = seconds;
    PrintJson(json);
  } else {
    PrintModel(model);
    Print("Wrote {} after {:.2f} s.\n", Printable(path), seconds);
  }
  const Provenance& provenance = model.provenance();
  const bool interrupted = provenance.summary.interrupted;
  const std::vector<std::string> unstored = UnstoredLabels(model);
  if (!unstored.empty()) {
    Warn(fmt::format("{} does not store {} of {}: {}. {}", provenance.method, unstored.size(),
                     Counted(model.pairs().size(), "pair"), Abridged(unstored, 50),
                     interrupted ? "It had not finished" : RemedyFor(model, path)));
  }
  if (interrupted) {
    Warn(fmt::format("interrupted, so {} was not written. {} holds the best model so far. {}",
                     call.options.Text("output"), path, HowToFinish(call, model, path)));
    return kFailed;
  }
  return unstored.empty() ? kDone : kNotStored;
}

}  // namespace robam::cli
