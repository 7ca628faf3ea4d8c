// Evaluation, attacks and comparisons.
#include "attack/attack.h"
#include "bindings.h"
#include "core/reject.h"
#include "robam/compare.h"
#include "robam/media/report.h"

namespace robam::python {
namespace {

// Attacks, trials, whether to take signs first, and the settings of recall.
using ScoringArgument = std::tuple<std::vector<std::string>, int, bool, nb::dict>;

ScoringOptions ScoringOf(const ScoringArgument& given) {
  const auto& [attacks, trials, sign_first, recall] = given;
  return {attacks, trials, sign_first, RecallOptionsOf(recall)};
}

nb::dict EvaluationDict(const std::string& attack, Side from, const Score& score,
                        const std::optional<Score>& lookup) {
  nb::dict row;
  row["attack"] = attack;
  row["from"] = SideKey(from);
  for (const auto& [name, statistic] :
       {std::pair<std::string, Statistic>{"input_mse", score.input_mse},
        {"output_mse", score.output_mse},
        {"recalled", score.recalled},
        {"accepted", score.accepted},
        {"misled", score.misled}}) {
    row[name.c_str()] = statistic.mean;
    row[(name + "_spread").c_str()] = statistic.spread;
  }
  row["lookup_recalled"] = lookup ? std::optional(lookup->recalled.mean) : std::nullopt;
  for (size_t outcome = 0; outcome < kOutcomeCount; ++outcome) {
    row[nb::cast(OutcomeName(Outcome(outcome)))] = score.outcomes[outcome];
  }
  return row;
}

nb::list EvaluateModel(const Model& model, const ScoringArgument& given, uint64_t seed,
                       std::optional<size_t> pairs, nb::handle callback) {
  const ScoringOptions scoring = ScoringOf(given);
  EvaluateOptions options{.trials = scoring.trials,
                          .seed = seed,
                          .pairs = pairs,
                          .sign_first = scoring.sign_first,
                          .recall = scoring.recall};
  for (const AttackPoint& point : ExpandAttacks(scoring.attacks)) {
    options.attacks.push_back(point.spec);
  }
  nb::list rows;
  for (const EvaluationRow& row : RunWatched(callback, [&](const Progress& progress) {
         return Evaluate(model, options, progress);
       })) {
    rows.append(EvaluationDict(row.attack, row.from, row.score, row.lookup));
  }
  return rows;
}

nb::dict EvaluateGivenCues(const Model& model, std::string_view from,
                           const MatrixArgument<float>& cues, const MatrixArgument<float>& truths,
                           const ScoringArgument& given, nb::handle callback) {
  const ScoringOptions scoring = ScoringOf(given);
  const EvaluationRow row = RunWatched(callback, [&](const Progress& progress) {
    return EvaluateCues(model, SideCalled(from), ViewOf(cues), ViewOf(truths),
                        {.sign_first = scoring.sign_first, .recall = scoring.recall}, progress);
  });
  return EvaluationDict(row.attack, row.from, row.score, row.lookup);
}

nb::object DamagedCues(const Model& model, const std::string& spec, std::string_view side,
                       uint64_t seed, const nb::dict& recall, nb::handle callback) {
  const ChosenAttack chosen(spec, model);
  if (chosen.attack->damage_weights != nullptr) {
    Reject("attack {} damages the weights and not the cues. Give it to evaluate", spec);
  }
  const Side wanted = SideCalled(side);
  if (std::ranges::count(chosen.Sides(model.pairs()), wanted) == 0) {
    Reject("attack {} leaves side {} alone, which {}. Attack side {}", spec, side,
           std::ranges::count(DamagedSides(model.pairs()), wanted) == 0 ? "holds labels"
                                                                        : "has no rows and columns",
           SideKey(Opposite(wanted)));
  }
  Matrix<float> damaged;
  const EvaluateOptions options{
      .attacks = {spec},
      .trials = 1,
      .seed = seed,
      .with_lookup = false,
      .recall = RecallOptionsOf(recall),
      .on_cues = [&](const std::string&, Side from, const Matrix<float>& cues) {
        if (from == wanted) damaged = cues;
      }};
  RunWatched(callback,
             [&](const Progress& progress) { return Evaluate(model, options, progress); });
  return ToArray(std::move(damaged));
}

// Name, method, settings and ready model.
using EntrantArgument = std::tuple<std::string, std::string, nb::dict, nb::object>;

Entrant EntrantOf(const EntrantArgument& given) {
  const auto& [name, method, settings, model] = given;
  return {name, method, SettingsOf(settings),
          model.is_none() ? nullptr : std::make_shared<const Model>(nb::cast<const Model&>(model))};
}

// For entrants whose settings are all text.
nb::tuple EntrantTuple(const Entrant& entrant) {
  nb::dict settings;
  for (const auto& [name, value] : entrant.settings) {
    settings[name.c_str()] = std::get<std::string>(value);
  }
  return nb::make_tuple(entrant.name.empty() ? entrant.method : entrant.name, entrant.method,
                        settings);
}

// The name, the number of pairs and the seed of each run.
nb::list PlannedRuns(const Pairs& pairs, const std::vector<EntrantArgument>& entrants,
                     const std::vector<size_t>& counts, const std::vector<uint64_t>& seeds,
                     const ScoringArgument& scoring) {
  ComparePlan plan{.pair_counts = counts, .seeds = seeds, .scoring = ScoringOf(scoring)};
  for (const EntrantArgument& entrant : entrants) plan.entrants.push_back(EntrantOf(entrant));
  nb::list runs;
  for (const Run& run : ExpandPlan(pairs, plan)) {
    runs.append(nb::make_tuple(run.entrant.name, run.pairs, run.seed));
  }
  return runs;
}

// Calls visit(key, member) for the members that CompareRow and CompareSummary both have, so that
// the keys are listed once for reading and writing.
template <typename Row, typename Visit>
void ForEachColumn(Row& row, const Visit& visit) {
  visit("name", row.name);
  visit("method", row.method);
  visit("pairs", row.pairs);
  if constexpr (requires { row.seed; }) {
    visit("seed", row.seed);
  } else {
    visit("seeds", row.seeds);
  }
  visit("attack", row.attack);
  visit("from", row.from);
  visit("recalled", row.recalled);
  visit("input_mse", row.input_mse);
  visit("output_mse", row.output_mse);
  visit("stored", row.stored);
  visit("flips", row.flips);
  visit("exact", row.exact);
  visit("ceiling", row.ceiling);
  visit("seconds", row.seconds);
  visit("weight_bytes", row.weight_bytes);
  visit("sweep", row.sweep);
  visit("strength", row.strength);
}

struct ColumnWriter {
  template <typename T>
  void operator()(const std::string& key, const T& value) const {
    row[key.c_str()] = value;
  }
  void operator()(const std::string& key, Side side) const { row[key.c_str()] = SideKey(side); }
  void operator()(const std::string& key, const OverSeeds& values) const {
    (*this)(key, std::optional(values));
  }
  void operator()(const std::string& key, const std::optional<OverSeeds>& values) const {
    for (const auto& [suffix, member] : {std::pair{"", &OverSeeds::mean},
                                         {"_spread", &OverSeeds::spread},
                                         {"_least", &OverSeeds::least},
                                         {"_most", &OverSeeds::most}}) {
      (*this)(key + suffix, values ? std::optional((*values).*member) : std::nullopt);
    }
  }

  nb::dict row;
};

template <typename Row>
nb::list RowDicts(const std::vector<Row>& rows) {
  nb::list dicts;
  for (const Row& row : rows) {
    const ColumnWriter writer;
    ForEachColumn(row, writer);
    if (row.sweep.empty()) {
      for (const char* key : {"sweep", "strength"}) writer.row[key] = nb::none();
    }
    dicts.append(writer.row);
  }
  return dicts;
}

nb::list DoPlannedRun(const Pairs& pairs, const EntrantArgument& entrant, size_t count,
                      uint64_t seed, const ScoringArgument& given) {
  const Run run{EntrantOf(entrant), count, seed};
  const ScoringOptions scoring = ScoringOf(given);
  return RowDicts(RunWatched(
      nb::none(), [&](const Progress& progress) { return DoRun(pairs, run, scoring, progress); }));
}

std::vector<CompareRow> RowsOfDicts(const std::vector<nb::dict>& dicts) {
  std::vector<CompareRow> rows(dicts.size());
  for (size_t at = 0; at < rows.size(); ++at) {
    ForEachColumn(rows[at], [&]<typename T>(const char* key, T& member) {
      if constexpr (std::is_same_v<T, Side>) {
        member = SideCalled(nb::cast<std::string>(dicts[at][key]));
      } else if (!dicts[at][key].is_none()) {
        member = nb::cast<T>(dicts[at][key]);
      }
    });
  }
  return rows;
}

// The page, and the caption and SVG of each of its figures.
nb::tuple ReportOfRows(const Pairs& pairs, const std::vector<nb::dict>& dicts) {
  const Report report = ComparisonReport({pairs, RowsOfDicts(dicts)}, "robam.compare, in Python");
  nb::list figures;
  for (const Report::Figure& figure : ReportFigures(report)) {
    figures.append(nb::make_tuple(figure.caption, figure.svg));
  }
  return nb::make_tuple(ReportHtml(report), figures);
}

}  // namespace

void BindStudies(nb::module_& module) {
  module.def("evaluate", EvaluateModel, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(),
             nb::arg().none());
  module.def("damaged_cues", DamagedCues, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
             nb::arg().none());
  module.def("parse_method", [](std::string_view spec) { return EntrantTuple(ParseMethod(spec)); });
  module.def("standard_entrants", [](const Pairs& pairs) {
    nb::list entrants;
    for (const Entrant& entrant : StandardEntrants(pairs)) entrants.append(EntrantTuple(entrant));
    return entrants;
  });
  module.def("evaluate_cues", EvaluateGivenCues, nb::arg(), nb::arg(), nb::arg(), nb::arg(),
             nb::arg(), nb::arg().none());
  module.def("plan", PlannedRuns);
  module.def("run", DoPlannedRun);
  module.def("summarise", [](const std::vector<nb::dict>& dicts) {
    return RowDicts(Summarise(RowsOfDicts(dicts)));
  });
  module.def("report", ReportOfRows);
}

}  // namespace robam::python
