// Runs the studies, training each model once however many of them need it.
#include "robam/reproduce.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "core/reject.h"
#include "core/text.h"
#include "robam/support/lists.h"
#include "study/papers/studies.h"
#include "study/runs.h"

namespace robam {
namespace {

using studies::Study;

// One study's interest in a run.
struct RunUse {
  size_t study;
  std::vector<AttackPoint> points;
};

struct SharedRun {
  const Pairs* pairs;
  Run run;
  std::vector<RunUse> uses;
};

std::vector<Study> ChosenStudies(std::string_view name, bool quick) {
  std::vector<Study> chosen = studies::AllStudies(quick);
  if (name == "all") return chosen;
  std::erase_if(chosen, [&](const Study& study) { return study.info.name != name; });
  if (chosen.empty()) {
    Reject("there is no study '{}'. The studies are {} and all", name, JoinNames(ListStudies()));
  }
  return chosen;
}

const StudyPairs& PairsOfStudy(const StudyData& data, const StudyInfo& study) {
  const auto found = data.find(study.data);
  const size_t count = found == data.end() ? 0 : found->second.pairs.size();
  if (count < study.pairs) {
    Reject("study {} needs {} pairs of the set {}, but there are {}. Give it more", study.name,
           study.pairs, study.data, count);
  }
  return found->second;
}

// In order of seed, like the runs of one plan.
std::vector<SharedRun> SharedRuns(const std::vector<Study>& chosen, const StudyData& data,
                                  const std::vector<uint64_t>& seeds) {
  std::vector<SharedRun> runs;
  std::map<std::tuple<std::string, std::string, std::string, size_t, uint64_t>, size_t> places;
  for (size_t study = 0; study < chosen.size(); ++study) {
    const StudyInfo& info = chosen[study].info;
    const Pairs& pairs = PairsOfStudy(data, info).pairs;
    for (const Study::Part& part : chosen[study].parts) {
      const RunUse use{study, ExpandAttacks(part.attacks)};
      const auto& own_memories = chosen[study].own_memories;
      for (const auto& [name, spec] : part.methods) {
        ComparedMethod compared = ParseMethod(spec);
        compared.name = name;
        if (own_memories.contains(name)) compared.own_memory = own_memories.at(name);
        for (Run& run : ExpandPlan(pairs, {{compared}, {part.pairs}, seeds, {part.attacks}})) {
          const auto [place, is_new] =
              places.try_emplace({info.data, name, spec, run.pairs, run.seed}, runs.size());
          if (is_new) runs.push_back({&pairs, std::move(run)});
          runs[place->second].uses.push_back(use);
        }
      }
    }
  }
  std::ranges::stable_sort(runs, {}, [&](const SharedRun& shared) {
    return std::ranges::find(seeds, shared.run.seed) - seeds.begin();
  });
  return runs;
}

std::vector<CompareRow> RowsOfUse(const std::vector<CompareRow>& scored, const RunUse& use,
                                  const Study& study) {
  std::vector<AttackPoint> points = use.points;
  for (const OwnAttack& own : study.own_attacks) points.push_back({own.name});
  std::vector<CompareRow> rows;
  for (const AttackPoint& point : points) {
    for (const CompareRow& row : scored) {
      if (row.attack != point.spec) continue;
      rows.push_back(row);
      rows.back().sweep = point.sweep;
      rows.back().strength = point.strength;
    }
  }
  return rows;
}

void DoSharedRun(const SharedRun& shared, const std::vector<Study>& chosen,
                 const ReproduceOptions& options, const Progress& progress,
                 std::vector<StudyResult>& results) {
  const Run& run = shared.run;
  std::set<std::string> attacks;
  ScoringOptions scoring;
  for (const RunUse& use : shared.uses) {
    for (const AttackPoint& point : use.points) attacks.insert(point.spec);
    std::ranges::copy(chosen[use.study].own_attacks, std::back_inserter(scoring.own_attacks));
  }
  scoring.attacks.assign(attacks.begin(), attacks.end());
  const RunModel trained = TrainRun(*shared.pairs, run, progress);
  const Model& model = *trained.model;
  const std::vector<CompareRow> scored = ScoreRun(run, trained, scoring, progress);
  for (const RunUse& use : shared.uses) {
    const Study& study = chosen[use.study];
    RunRecord record = RecordRun(run, model);
    if (study.probe) study.probe(model, record, progress);
    Comparison& comparison = results[use.study].comparison;
    if (run.seed == options.seeds.front()) {
      ScoringOptions pictured;
      for (const AttackPoint& point : use.points) {
        if (study.captions.contains(point.spec)) pictured.attacks.push_back(point.spec);
      }
      std::ranges::move(RecallExamples(run, model, pictured, progress),
                        std::back_inserter(comparison.examples));
    }
    const std::vector<CompareRow> rows = RowsOfUse(scored, use, study);
    comparison.rows.insert(comparison.rows.end(), rows.begin(), rows.end());
    comparison.runs.push_back(std::move(record));
    if (options.on_rows) options.on_rows(study.info.name, rows);
  }
}

// Shared runs come in the order of the first study to need them. This restores a study's own.
void SortComparison(const Study& study, const std::vector<uint64_t>& seeds,
                    Comparison& comparison) {
  std::map<std::pair<std::string, size_t>, size_t> ranks;
  for (const Study::Part& part : study.parts) {
    for (const auto& [name, spec] : part.methods)
      ranks.try_emplace({name, part.pairs}, ranks.size());
  }
  const auto rank = [&](const auto& item) { return ranks.at({item.name, item.pairs}); };
  const auto seed_then_rank = [&](const auto& item) {
    return std::pair(std::ranges::find(seeds, item.seed) - seeds.begin(), rank(item));
  };
  std::ranges::stable_sort(comparison.rows, {}, seed_then_rank);
  std::ranges::stable_sort(comparison.runs, {}, seed_then_rank);
  std::ranges::stable_sort(comparison.examples, {}, rank);
}

// A method may have changed course, as by lowering its lambdas, which bears on the verdicts.
void AddTrainingNotes(StudyResult& result) {
  std::map<std::pair<std::string, size_t>, std::vector<const RunRecord*>> noted;
  for (const RunRecord& run : result.comparison.runs) {
    if (!run.provenance.summary.notes.empty()) noted[{run.name, run.pairs}].push_back(&run);
  }
  for (const auto& [model, runs] : noted) {
    result.notes.push_back(
        fmt::format("Training {} on {} pairs left a note in {} of the seeds. In seed {}: {}",
                    model.first, model.second, runs.size(), runs.front()->seed,
                    Join(runs.front()->provenance.summary.notes, " ")));
  }
}

void Conclude(const Study& study, const std::vector<uint64_t>& seeds, StudyResult& result) {
  SortComparison(study, seeds, result.comparison);
  AddTrainingNotes(result);
  for (const studies::PrintedTable& table : study.tables) {
    result.tables.push_back(SetBeside(table, result.comparison));
  }
  size_t planned = 0;
  for (const Study::Part& part : study.parts) planned += part.methods.size() * seeds.size();
  result.complete = result.comparison.runs.size() == planned;
  if (!result.complete) return;
  for (const studies::Claim& claim : study.claims) {
    result.claims.push_back(JudgeClaim(claim, result.comparison));
  }
}

StudyResult EmptyResult(const Study& study, const StudyPairs& data, bool quick) {
  StudyResult result{.study = study.info,
                     .data = data.description,
                     .notes = study.notes,
                     .comparison = {data.pairs},
                     .captions = study.captions};
  if (data.stand_in) {
    result.notes.insert(result.notes.begin(),
                        "These pairs only stand in for the paper's kind of data, and the verdicts "
                        "are about them.");
  }
  const size_t full = FindStudies(study.info.name).front().pairs;
  if (quick && full == 5 * study.info.pairs) {
    result.notes.insert(result.notes.begin(),
                        "This quick run has a fifth of the paper's pairs, so its figures and "
                        "verdicts are no test of the paper.");
  }
  return result;
}

}  // namespace

std::vector<Study> studies::AllStudies(bool quick) {
  std::vector<Study> all = LinStudies(quick);
  all.insert(all.begin(), ShenCruzStudy());
  all.push_back(HopfieldStudy(quick ? 200 : 1000));
  return all;
}

std::vector<StudyInfo> ListStudies(bool quick) { return FindStudies("all", quick); }

std::vector<StudyInfo> FindStudies(std::string_view name, bool quick) {
  return Mapped(ChosenStudies(name, quick), &Study::info);
}

std::string_view VerdictName(Verdict verdict) {
  constexpr std::string_view kVerdictNames[] = {"holds", "holds only", "does not hold"};
  return kVerdictNames[static_cast<int>(verdict)];
}

std::vector<StudyResult> Reproduce(const StudyData& data, const ReproduceOptions& options,
                                   const Progress& progress) {
  std::vector<Study> chosen = ChosenStudies(options.study, options.quick);
  for (Study& study : chosen) {
    const auto found = data.find(study.info.data);
    if (study.for_pairs && found != data.end())
      study = study.for_pairs(std::min(study.info.pairs, found->second.pairs.size()));
  }
  const std::vector<SharedRun> runs = SharedRuns(chosen, data, options.seeds);
  std::vector<StudyResult> results = Mapped(chosen, [&](const Study& study) {
    return EmptyResult(study, PairsOfStudy(data, study.info), options.quick);
  });

  // A network's width grows with its pairs, so a run costs about their square.
  const auto cost = [](const SharedRun& shared) { return shared.run.pairs * shared.run.pairs; };
  double done = 0, total = 0;
  for (const SharedRun& shared : runs) total += cost(shared);
  try {
    for (const SharedRun& shared : runs) {
      const Progress within = WithinRun(progress, "reproducing", done, total);
      try {
        DoSharedRun(shared, chosen, options, within, results);
      } catch (const InputError& error) {
        for (const RunUse& use : shared.uses) results[use.study].failure = error.what();
      }
      done += cost(shared);
    }
  } catch (const Interrupted&) {
    // The results say which studies are complete.
  }
  for (size_t i = 0; i < chosen.size(); ++i) Conclude(chosen[i], options.seeds, results[i]);
  return results;
}

}  // namespace robam
