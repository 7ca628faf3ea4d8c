// What is said of a model after `train`, `add`, `remove` and `import`, and by `info`.
#include <fmt/core.h>

#include <algorithm>

#include "core/reject.h"
#include "report/results/figures_text.h"
#include "report/results/terminal_pictures.h"
#include "robam/calibrate.h"
#include "robam/cells.h"
#include "robam/encoder.h"
#include "robam/media/results.h"

namespace robam {
namespace {

bool GivesGuarantee(const Model& model) {
  return model.certified() || !model.certified_only_on_request();
}

std::vector<std::string> UnstoredLabels(const Model& model) {
  const std::vector<bool> stored =
      GivesGuarantee(model) ? model.stored() : StoredPairs(model.memory(), model.pairs());
  std::vector<std::string> labels;
  for (size_t pair = 0; pair < stored.size(); ++pair) {
    if (!stored[pair]) labels.push_back(model.pairs().Label(pair));
  }
  return labels;
}

std::string RemedyFor(const Model& model, const std::string& model_file) {
  const Provenance& provenance = model.provenance();
  if (provenance.summary.interrupted()) return "It had not finished";
  if (model.memory().poses().moves()) return "Each is a move of another: remove all but one";
  if (!model.memory().traits().has_weights && !model.memory().Attributes().contains("beta"))
    return "Each collides with another, as one cue matches both: change or remove it";
  if (!model.memory().traits().has_weights) return Message("Raise --beta, or leave it out");
  if (provenance.summary.stop_cause == StopCause::kTimeLimit) {
    return Message("Raise --time-limit, or leave it out");
  }
  if (provenance.method == "imported") {
    return "Check that the weights are for these pairs, and that they act on -1/+1 patterns";
  }
  std::string lookup = Message("Use --method exponential, which stores any distinct pairs");
  if (provenance.method == "max-margin") return lookup;
  if (provenance.method == "sra") {
    return lookup + Message(", or go on training with --method same --start-from {}", model_file);
  }
  return lookup + Message(", or --method max-margin if you need one matrix");
}

// Sides with different units each have their own.
std::string GuaranteeText(const Model& model) {
  const Pairs& pairs = model.pairs();
  const Certificate& certificate = model.certificate();
  if (Cells(pairs, Side::kA).unit() == Cells(pairs, certificate.sides.back()).unit())
    return report::DamageText(pairs, Side::kA, certificate.LeastRadius()) + " in any cue";
  const auto from = [&](Side side) {
    return report::DamageText(pairs, side, certificate.from[side].Least());
  };
  return fmt::format("{} in any cue for A, and {} for B", from(Side::kA), from(Side::kB));
}

void AddStrangerRows(const Record& record, TextTable& table) {
  for (const Side side : kSides) {
    const std::string key = SideKey(side);
    if (record["strangers_accepted"][key].null()) continue;
    table.Add({fmt::format("strangers on {}", SideName(side)),
               fmt::format("about {} accepted, going by {} {}",
                           report::PercentText(record["strangers_accepted"][key].number()),
                           record["strangers_tried"][key].integer(),
                           record["strangers_given"][key].flag() ? "that were given"
                                                                 : "of its own patterns")});
    std::vector<std::string> names;
    for (const Value& two : record["lookalikes"][key].items())
      names.push_back(fmt::format("{} for {}", two["label"].text(), two["taken_for_label"].text()));
    if (!names.empty()) table.Add({"", "if not stored, would pass: " + Abridged(names, 8)});
  }
}

std::string Spaced(std::string name) {
  std::ranges::replace(name, '_', ' ');
  return name;
}

// With its values, unless there are too many to show.
Record TensorRecord(const MemoryTensor& tensor) {
  constexpr size_t kLargestShown = 32;
  const Shape shape = std::visit(
      [](auto view) {
        return Shape{view.rows(), view.cols()};
      },
      tensor.values);
  if (std::ranges::max(shape) > kLargestShown) return {{"shape", shape}};
  const Matrix<double> values = tensor.Copy();
  List rows;
  for (size_t row = 0; row < values.rows(); ++row)
    rows.emplace_back(report::NumberList(values.Row(row)));
  return {{"shape", shape}, {"values", rows}};
}

std::string TensorText(const std::string& name, const Value& tensor) {
  const List& shape = tensor["shape"].items();
  std::string text = fmt::format("{}: {}x{}\n", name, shape[0].integer(), shape[1].integer());
  if (tensor["values"].null()) return text;
  TextTable table(std::vector<std::string>(shape[1].integer() + 1, ">"));
  for (const Value& row : tensor["values"].items()) {
    std::vector<std::string> cells = {""};
    for (const Value& value : row.items()) cells.push_back(ValueText(value));
    table.Add(cells);
  }
  return text + table.Take();
}

}  // namespace

Record TrainingRecord(const Summary& summary) {
  Record record{{"interrupted", summary.interrupted()}, {"notes", summary.notes}};
  if (!summary.stop_reason.empty()) record.Set("stop_reason", summary.stop_reason);
  if (!summary.pair_weights.empty())
    record.Set("pair_weights", report::NumberList(summary.pair_weights));
  for (const auto& [name, fact] : summary.facts) {
    if (!record.Has(name)) record.Set(name, fact);
  }
  record.Set("history", summary.history);
  return record;
}

Record StrangersRecord(const Model& model, const Progress& progress) {
  Record accepted, tried, given, lookalikes;
  const Pairs& pairs = model.pairs();
  for (const Side side : kSides) {
    const bool partial = model.provenance().summary.interrupted() && !model.calibrated(side);
    const StrangerRate rate = partial ? StrangerRate() : StrangersAccepted(model, side, progress);
    List twos;
    for (const auto& [pair, other] : rate.lookalikes) {
      twos.emplace_back(Record{{"index", pair},
                               {"label", pairs.Label(pair)},
                               {"taken_for", other},
                               {"taken_for_label", pairs.Label(other)}});
    }
    accepted.Set(SideKey(side), rate.accepted);
    tried.Set(SideKey(side), rate.tried);
    given.Set(SideKey(side), rate.given);
    lookalikes.Set(SideKey(side), std::move(twos));
  }
  return {{"strangers_accepted", accepted},
          {"strangers_tried", tried},
          {"strangers_given", given},
          {"lookalikes", lookalikes}};
}

Record ModelRecord(const Model& model) {
  const auto& [method, options, seed, summary] = model.provenance();
  const Pairs& pairs = model.pairs();
  const Value flips = GivesGuarantee(model) ? model.certificate().LeastFlips() : Value();
  const Value radius =
      GivesGuarantee(model) ? report::NumberValue(model.certificate().LeastRadius()) : Value();
  const std::vector<std::string> unstored = UnstoredLabels(model);
  Record record{{"method", method},
                {"kind", KindName(model.memory().kind())},
                {"pairs", pairs.size()},
                {"stored", pairs.size() - unstored.size()},
                {"unstored", unstored},
                {"guaranteed_flips", flips},
                {"guaranteed_radius", radius},
                {"shape_a", pairs.patterns(Side::kA).shape},
                {"shape_b", pairs.patterns(Side::kB).shape},
                {"greys_cut", pairs.patterns(Side::kA).coding.greys_cut ||
                                  pairs.patterns(Side::kB).coding.greys_cut},
                {"options", options},
                {"seed", seed}};
  record.SetAll(StrangersRecord(model));
  // A fact from a file cannot stand in for what was worked out here.
  const Record training = TrainingRecord(summary);
  for (const auto& [key, value] : training.fields()) {
    if (!record.Has(key)) record.Set(key, value);
  }
  return record;
}

std::string ModelText(const Model& model) {
  const Record record = ModelRecord(model);
  const Summary& summary = model.provenance().summary;
  TextTable table({"", ""});
  table.Add({"method", record["method"].text()});
  for (const Side side : kSides) {
    table.Add(
        {fmt::format("side {}", SideName(side)), DescribePatterns(model.pairs().patterns(side))});
  }
  table.Add({"stored", fmt::format("{} of {}", record["stored"].integer(),
                                   Counted(model.pairs().size(), "pair"))});
  if (const Value& flips = record["guaranteed_flips"]; !flips.null() && flips.integer() >= 0) {
    table.Add({"guaranteed", GuaranteeText(model) + report::PosesText(model.memory().poses())});
  } else if (flips.null() && !summary.interrupted()) {
    table.Add({"guaranteed",
               "not yet certified. Recall proves what each cue needs; to prove every pair, run "
               "robam certify MODEL --save"});
  }
  AddStrangerRows(record, table);
  if (const size_t sets = Duplicates(model.pairs(), Side::kA).size(); sets > 0)
    table.Add(
        {"duplicates", Counted(sets, "pair") + " given more than once; robam certify names them"});
  if (record.Has("pair_weights")) table.Add({"pair weights", ValueText(record["pair_weights"])});
  for (const auto& [name, fact] : summary.facts) table.Add({Spaced(name), ValueText(fact)});
  for (const auto& [name, curve] : summary.history) {
    if (curve.empty()) continue;
    table.Add({Spaced(name) + " history",
               fmt::format("{} {} to {} in {}", Sparkline(curve), NumberText(curve.front()),
                           NumberText(curve.back()), Counted(curve.size(), "step"))});
  }
  if (!summary.stop_reason.empty()) table.Add({"stopped", summary.stop_reason});
  std::string text = table.Take();
  for (const std::string& note : summary.notes) text += Printable(note) + '\n';
  for (const Side side : kSides) {
    const Coding& coding = model.pairs().patterns(side).coding;
    if (coding.greys_cut)
      text += fmt::format("Side {}'s grey levels were cut to two. --levels L keeps more.\n",
                          SideName(side));
  }
  return text + report::UnitsText(model.pairs());
}

Record InfoRecord(const Model& model) {
  Record record = ModelRecord(model), arrays;
  for (const MemoryTensor& tensor : model.memory().Tensors())
    arrays.Set(tensor.name(), TensorRecord(tensor));
  record.SetAll({{"labels", model.pairs().labels()},
                 {"attributes", model.memory().Attributes()},
                 {"arrays", arrays}});
  return record;
}

std::string InfoText(const Model& model) {
  const Record record = InfoRecord(model);
  std::string text = ModelText(model) + "\noptions: ";
  for (const auto& [name, value] : record["options"].record().fields()) {
    text += Printable(fmt::format("{}={} ", name, value.text()));
  }
  text += fmt::format("seed={}\n", model.provenance().seed);
  const auto add = [&](std::string_view name, const std::string& value) {
    if (!value.empty()) text += fmt::format("{}: {}\n", name, Printable(value));
  };
  add("labels", ValueText(record["labels"]));
  add("not stored", ValueText(record["unstored"], 50));
  for (const auto& [name, value] : record["attributes"].record().fields()) add(name, value.text());
  for (const auto& [name, tensor] : record["arrays"].record().fields())
    text += TensorText(name, tensor);
  return text;
}

std::string StorageWarning(const Model& model, const std::string& model_file) {
  const std::vector<std::string> unstored = UnstoredLabels(model);
  if (unstored.empty()) return "";
  return Printable(fmt::format("{} does not store {} of {}: {}. {}", model.provenance().method,
                               unstored.size(), Counted(model.pairs().size(), "pair"),
                               Abridged(unstored, 50), RemedyFor(model, model_file)));
}

}  // namespace robam
