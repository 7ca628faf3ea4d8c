// Repeats the experiments of three papers, and judges their claims by the results:
//   D. Shen and J. B. Cruz, "Encoding strategy for maximum noise tolerance bidirectional
//   associative memory" (2003);
//   Lin, Yeap, Kiringa and Zhang, arXiv 2511.11902 (2025);
//   Millidge, Salvatori, Song, Lukasiewicz and Bogacz, "Universal Hopfield Networks" (2022).
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "robam/compare.h"

namespace robam {

struct StudyInfo {
  std::string name, summary;
  std::string data;  // The set of pairs that it runs on: shen-cruz, letters, mnist, script or grey.
  size_t pairs = 0;  // How many of them it needs.
  double seconds = 0;  // Roughly, for a full run of it alone on two cores.
};

// Less than the sum, because studies share their models.
inline constexpr double kAllStudiesSeconds = 1480;

// A quick study has a fifth of the script pairs and grey images.
std::vector<StudyInfo> ListStudies(bool quick = false);
// The study of that name, or every one for "all". Throws InputError for any other name.
std::vector<StudyInfo> FindStudies(std::string_view name, bool quick = false);

struct StudyPairs {
  Pairs pairs;
  std::string description;
  bool stand_in = false;  // Not of the kind that the paper used.
};
inline constexpr int kStudyGreyLevels = 16;
// By StudyInfo::data. robam/media/study_data.h reads it.
using StudyData = std::map<std::string, StudyPairs>;

// One of a paper's tables, with our figure beside each of its own.
struct PaperTable {
  struct Cell {
    double paper = 0;
    std::optional<Statistic> ours;  // None if the run did not get that far.
  };
  struct Line {
    std::string attack;  // Empty in a table of the models' own figures.
    std::string name;
    size_t pairs = 0;
    std::vector<Cell> cells;
  };
  std::string title, note;
  std::vector<std::string> columns;
  std::vector<Line> lines;
};

enum class Verdict { kHolds, kHoldsOnlyIf, kDoesNotHold };
std::string_view VerdictName(Verdict verdict);  // "holds", "holds only", "does not hold"

struct JudgedClaim {
  struct Check {
    std::string rule;             // "sra at 50 pairs: MSE under mask:fraction=0.5 is at most 0.05"
    std::optional<double> value;  // The mean over seeds. A missing figure fails its check.
    std::optional<double> other;  // The figure that it is compared with, if any.
    bool passed = false;
  };
  struct Case {
    std::string condition;  // Empty for the claim as the paper states it, which comes first.
    std::vector<Check> checks;
  };
  std::string source, statement;
  // It holds if every check of the first case passes, and otherwise only under the condition of the
  // first case whose checks all do.
  Verdict verdict = Verdict::kDoesNotHold;
  std::string condition;
  std::vector<Case> cases;
};

struct StudyResult {
  StudyInfo study;
  std::string data;                // Describes the pairs.
  std::vector<std::string> notes;  // Where the study departs from the paper, and why.
  Comparison comparison;
  // For each pictured attack, the paper's figure that it repeats.
  std::map<std::string, std::string> captions;
  std::vector<PaperTable> tables;
  bool complete = false;
  std::string failure;              // Why a run could not be done, if one could not.
  std::vector<JudgedClaim> claims;  // Empty unless it is complete.
};

struct ReproduceOptions {
  std::string study = "all";
  bool quick = false;
  std::vector<uint64_t> seeds = {0, 1, 2, 3, 4};
  // If set, receives a study's rows of each run as it ends.
  std::function<void(const std::string& study, const std::vector<CompareRow>& rows)> on_rows;
};

// A model that several studies need is trained once, and a study's results do not depend on which
// others run. If stopped, it returns what was finished. A run that fails leaves only its own
// studies incomplete. Throws InputError, before any training, for an unknown study or too few
// pairs.
std::vector<StudyResult> Reproduce(const StudyData& data, const ReproduceOptions& options = {},
                                   const Progress& progress = {});

}  // namespace robam
