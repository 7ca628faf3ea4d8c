#include <algorithm>
#include <cmath>

#include "console.h"
#include "core/reject.h"
#include "core/text.h"
#include "describe_recall.h"
#include "report/terminal_text.h"
#include "robam/evaluate.h"
#include "robam/media/pattern_files.h"
#include "robam/objective.h"
#include "robam/witness.h"
#include "shared_options.h"

namespace robam::cli {
namespace {

// Everything that `certify` has worked out.
struct CertifyReport {
  const Model& model;
  std::vector<size_t> weakest;
  PerSide<Ceiling> ceilings;
  PerSide<std::optional<BreakingPoints>> breaks;  // For each of `weakest`.
  std::optional<Objective> objective;
  bool witness_wanted = false;
  std::optional<Witness> witness;
};

std::optional<int> WellRadius(const Model& model) {
  if (!IsTiedMatrix(model.memory())) return std::nullopt;
  if (model.certificate().sides.size() < 2) return std::nullopt;  // F spans both sides' bits.
  return model.certificate().LeastFlips() + 1;
}

// A label that several patterns share does not say which is meant.
std::string PairName(const Pairs& pairs, size_t pair) {
  return pairs.many_to_one() ? fmt::format("{} (#{})", pairs.Label(pair), pair) : pairs.Label(pair);
}

// The pairs that --pair names, or else all.
std::vector<size_t> NamedPairs(const Pairs& pairs, const Options& given) {
  std::vector<size_t> named;
  for (size_t pair = 0; pair < pairs.size(); ++pair) {
    if (!given.Has("pair") || given.Text("pair") == pairs.Label(pair) ||
        given.Text("pair") == fmt::format("#{}", pair)) {
      named.push_back(pair);
    }
  }
  if (named.empty()) {
    Reject("--pair is '{}', but the model's pairs are called {}", given.Text("pair"),
           pairs.labels().empty() ? fmt::format("0 to {}", pairs.size() - 1)
                                  : Abridged(pairs.labels()));
  }
  return named;
}

// The witness with the fewest flips, among the pairs and sides that were asked for.
std::optional<Witness> ChosenWitness(const Model& model, const Invocation& call) {
  std::vector<Side> sides = model.certificate().sides;
  if (call.options.Has("from")) sides = {call.options.Text("from") == "a" ? Side::kA : Side::kB};
  std::vector<std::tuple<int, size_t, Side>> candidates;
  for (const size_t pair : NamedPairs(model.pairs(), call.options)) {
    for (const Side side : sides) {
      candidates.emplace_back(model.certificate().from[side].flips[pair], pair, side);
    }
  }
  std::ranges::sort(candidates);
  for (size_t tried = 0; tried < candidates.size(); ++tried) {
    call.progress.Step("seeking a witness", tried, candidates.size());
    const auto& [flips, pair, side] = candidates[tried];
    if (auto witness = FindWitness(model, pair, side)) return witness;
  }
  return std::nullopt;
}

std::string WhyNoWitness(const Model& model) {
  return model.certificate().exact
             ? "no cue with one more flip fails from there"
             : "this certificate is a lower bound, and no cue with just one more flip was found to "
               "fail. robam evaluate --save-cues writes the cues of attacks";
}

void SaveWitness(const CertifyReport& report, const std::string& path) {
  if (!report.witness) Reject("there is no witness to write: {}", WhyNoWitness(report.model));
  const std::vector<int8_t> bits(report.witness->cue.begin(), report.witness->cue.end());
  PatternWriter writer(path, report.model.pairs(), report.witness->from, 1);
  writer.Append({bits.data(), 1, bits.size()}, {});
  writer.Commit();
}

// As `robam recall` takes it on the command line.
std::string TypedCue(const Witness& witness) {
  std::string text;
  for (const float value : witness.cue) text += value > 0 ? '1' : '0';
  return text;
}

Json CertifyJson(const CertifyReport& report) {
  const Pairs& pairs = report.model.pairs();
  const Certificate& certificate = report.model.certificate();
  Json json = {{"method", report.model.provenance().method},   {"pairs", pairs.size()},
               {"stored", certificate.StoredCount()},          {"exact", certificate.exact},
               {"guaranteed_flips", certificate.LeastFlips()}, {"labels", pairs.labels()}};
  if (const auto radius = WellRadius(report.model)) json["well_radius"] = *radius;
  json["shifts"] = report.model.memory().poses().shifts;
  json["turns"] = report.model.memory().poses().turns;
  for (const Side side : certificate.sides) {
    Json& from = json["from_" + SideKey(side)];
    from = {{"flips", certificate.from[side].flips},
            {"lookup_flips", report.ceilings[side].lookup_flips},
            {"ceiling", report.ceilings[side].flips},
            {"closest_pairs", report.ceilings[side].closest}};
    if (!certificate.from[side].eps.empty()) from["eps"] = certificate.from[side].eps;
  }
  json["weakest"] = Json::array();
  for (size_t rank = 0; rank < report.weakest.size(); ++rank) {
    const size_t pair = report.weakest[rank];
    Json entry = {{"index", pair}, {"label", pairs.Label(pair)}};
    for (const Side side : certificate.sides) {
      Json& from = entry["from_" + SideKey(side)];
      from["flips"] = certificate.from[side].flips[pair];
      if (const auto& breaks = report.breaks[side]) {
        from["broken_at_flips"] = breaks->flips[rank];
        from["broken_at_eps"] = breaks->eps[rank];
      }
    }
    json["weakest"].push_back(std::move(entry));
  }
  if (report.objective) {
    json["objective"] = report.objective->value;
    json["violations"] = report.objective->violations;
    json["penalties"] = report.objective->penalties;
  }
  if (report.witness_wanted) json["witness"] = nullptr;
  if (const auto& witness = report.witness) {
    json["witness"] = {{"index", witness->pair},
                       {"label", pairs.Label(witness->pair)},
                       {"from", SideKey(witness->from)},
                       {"flipped", witness->flipped},
                       {"cue", TypedCue(*witness)},
                       {"wrong_bits", witness->wrong_bits},
                       {"shift", {witness->pose.down, witness->pose.right}},
                       {"turns", witness->pose.turns}};
  }
  return json;
}

// A guarantee is rounded down and an attack's budget up, so that neither claims too much.
std::string ProvedEpsText(double eps) { return fmt::format("{:.3f}", std::floor(eps * 1e3) / 1e3); }
std::string BrokenEpsText(double eps) { return fmt::format("{:.3f}", std::ceil(eps * 1e3) / 1e3); }

void PrintCertificateSummary(const CertifyReport& report) {
  const Pairs& pairs = report.model.pairs();
  const Certificate& certificate = report.model.certificate();
  TextTable table({"", ""});
  table.Add({"stored",
             fmt::format("{} of {}", certificate.StoredCount(), Counted(pairs.size(), "pair"))});
  table.Add({"certificate", certificate.exact ? "exact" : "a lower bound"});
  if (const auto radius = WellRadius(report.model)) {
    table.Add({"well radius", fmt::format("F {} {}", certificate.exact ? "=" : ">=", *radius)});
  }
  for (const Side side : certificate.sides) {
    const int flips = std::ranges::min(certificate.from[side].flips);
    const Ceiling& ceiling = report.ceilings[side];
    std::string text = flips < 0
                           ? "no guarantee for the whole set"
                           : Counted(flips, "flipped bit") + " repaired in any cue" +
                                 PosesText(RangeOnSide(pairs, side, report.model.memory().poses()));
    if (!ceiling.closest.empty()) {
      text += fmt::format("; the ceiling is {}, set by pairs {} and {}", ceiling.flips,
                          PairName(pairs, ceiling.closest[0]), PairName(pairs, ceiling.closest[1]));
    }
    table.Add({fmt::format("from {}", SideName(side)), text});
  }
  PrintText(table.Take());
}

void PrintWeakestPairs(const CertifyReport& report) {
  const Pairs& pairs = report.model.pairs();
  const Certificate& certificate = report.model.certificate();
  const bool attacked = report.breaks.a.has_value();
  std::vector<std::string> headings = {"pair", "from", ">flips", ">lookup", ">eps"};
  if (attacked) headings.insert(headings.end(), {">broken at flips", ">at eps"});
  TextTable table(headings);
  for (size_t rank = 0; rank < report.weakest.size(); ++rank) {
    const size_t pair = report.weakest[rank];
    for (const Side side : certificate.sides) {
      const auto& [flips, eps] = certificate.from[side];
      const bool stored = certificate.Stored(pair);
      std::vector<std::string> cells = {side == Side::kA ? PairName(pairs, pair) : "",
                                        std::string(SideName(side)),
                                        stored ? std::to_string(flips[pair]) : "not stored",
                                        std::to_string(report.ceilings[side].lookup_flips[pair]),
                                        stored && !eps.empty() ? ProvedEpsText(eps[pair]) : "-"};
      if (const auto& breaks = report.breaks[side]) {
        cells.push_back(breaks->flips[rank] < 0 ? "-" : std::to_string(breaks->flips[rank]));
        cells.push_back(breaks->eps[rank] < 0 ? "-" : BrokenEpsText(breaks->eps[rank]));
      }
      cells.resize(headings.size());
      table.Add(cells);
    }
  }
  Print(
      "\n{}, weakest first:\n{}\n"
      "flips: one pass is proved to repair any this many. lookup: the same for nearest-neighbour\n"
      "lookup. eps: one pass is also proved right if every value moves by less than this.\n{}",
      report.weakest.size() == pairs.size()
          ? "Every pair"
          : fmt::format("{} of {} pairs", report.weakest.size(), pairs.size()),
      table.Take(), attacked ? "broken at: the smallest attack seen to make recall fail.\n" : "");
}

void PrintObjective(const Objective& objective) {
  TextTable table({">distance", ">violations", ">penalty H"});
  for (size_t at = 0; at < objective.violations.size(); ++at) {
    table.Add({std::to_string(at + 1), objective.violations[at], objective.penalties[at]});
  }
  Print("\nobjective f = {}\n{}", objective.value, table.Take());
}

std::string BitsText(const std::vector<size_t>& bits) {
  std::vector<std::string> texts;
  texts.reserve(bits.size());
  for (const size_t bit : bits) texts.push_back(std::to_string(bit));
  return Abridged(texts);
}

void PrintWitness(const CertifyReport& report, const Invocation& call) {
  if (!report.witness) {
    Print("\nNo witness: {}.\n", WhyNoWitness(report.model));
    return;
  }
  const Witness& witness = *report.witness;
  constexpr size_t kLongestTypedCue = 128;
  const bool saved = call.options.Has("output");
  TextTable table({"", ""});
  table.Add({"witness",
             fmt::format("pair {} from {}, with {}", PairName(report.model.pairs(), witness.pair),
                         SideName(witness.from), Counted(witness.flipped.size(), "flip"))});
  if (witness.pose != Pose{}) table.Add({"first moved", PoseText(witness.pose)});
  if (!witness.flipped.empty()) table.Add({"flipped bits", BitsText(witness.flipped)});
  table.Add({fmt::format("wrong or tied on {}", SideName(Opposite(witness.from))),
             BitsText(witness.wrong_bits)});
  table.Add({"to see it", saved || witness.cue.size() <= kLongestTypedCue
                              ? fmt::format("robam recall {} --{} {} --trace", call.At("MODEL"),
                                            SideKey(witness.from),
                                            saved ? call.options.Text("output") : TypedCue(witness))
                              : "add -o FILE, and give that file to robam recall"});
  Print("\n{}", table.Take());
}

ExitStatus RunCertify(const Invocation& call) {
  const Options& given = call.options;
  // Proved afresh from the weights, so that the answer does not rest on whoever wrote the file.
  const Model saved = LoadModel(call.At("MODEL"));
  const Model model(saved.pairs(), saved.shared_memory(), saved.provenance(), call.progress);
  if (given.Has("output")) RefuseToOverwrite(given.Text("output"), {call.At("MODEL")});
  CertifyReport report{.model = model,
                       .weakest = WeakestPairs(model.certificate(), given.Integer("weakest")),
                       .witness_wanted = given.Flag("witness") || given.Has("pair") ||
                                         given.Has("from") || given.Has("output")};
  if (report.witness_wanted) report.witness = ChosenWitness(model, call);
  if (given.Flag("objective")) {
    report.objective =
        CountObjective(model.memory(), model.pairs(), given.Real("count-budget"), call.progress);
  }
  if (given.Has("output")) SaveWitness(report, given.Text("output"));
  for (const Side side : model.certificate().sides) {
    report.ceilings[side] = FindCeiling(model.pairs(), side, call.progress);
    if (!model.certificate().exact) {
      report.breaks[side] = SmallestBreaks(model, side, report.weakest, call.progress);
    }
  }

  if (call.json) {
    PrintJson(CertifyJson(report));
    return kDone;
  }
  PrintCertificateSummary(report);
  if (!report.weakest.empty()) PrintWeakestPairs(report);
  if (report.objective) PrintObjective(*report.objective);
  if (report.witness_wanted) PrintWitness(report, call);
  return kDone;
}

}  // namespace

Command CertifyCommand() {
  return {
      .name = "certify",
      .summary = "Show how many flipped bits a model is proved to repair",
      .positionals = {ModelArgument()},
      .options =
          {{"weakest", OptionType::kInteger,
            "how many of the weakest pairs to list, and to attack if the certificate is not exact",
            "10", 0},
           {"witness", OptionType::kFlag, "show a cue with one more flip that one pass gets wrong"},
           {"pair", OptionType::kText,
            "the witness's pair, by label or as #INDEX; by default the weakest"},
           {.name = "from",
            .type = OptionType::kText,
            .help = "the side of the witness; by default the weaker",
            .choices = {"a", "b"}},
           {"output", OptionType::kText, "a file for the witness, which robam recall can read"},
           {"objective", OptionType::kFlag,
            "count Shen and Cruz's objective f, and the violations at each distance"},
           {"count-budget", OptionType::kReal, "the most steps to spend on the objective",
            fmt::format("{:g}", kDefaultCountBudget), 0}},
      .examples = {"robam certify model.safetensors",
                   "robam certify model.safetensors --witness -o cue.npy",
                   "robam certify model.safetensors --objective --json"},
      .run = RunCertify};
}

}  // namespace robam::cli
