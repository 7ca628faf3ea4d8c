// What a study keeps of its runs once their models are gone.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "robam/compare.h"

namespace robam {

struct RunRecord {
  std::string name;
  size_t pairs = 0;
  uint64_t seed = 0;
  Provenance provenance;
  // The numbers among the training's facts, "stored", and whatever else a study measured.
  std::map<std::string, double> measures;
};
RunRecord RecordRun(const Run& run, const Model& model);

// The first few pairs' damaged cues, and the far sides recalled from them.
struct Example {
  std::string name;
  size_t pairs = 0;
  std::string attack;
  Side from = Side::kA;
  Matrix<float> cues;
  Matrix<int8_t> recalled;
};

inline constexpr size_t kExamplePairs = 6;
// Larger patterns would swamp a page.
inline constexpr size_t kMaxExampleBits = size_t{1} << 16;

// The cues are those of ScoreModel()'s first trial. Sweeps and faults in weights give no examples.
std::vector<Example> RecallExamples(const Run& run, const Model& model,
                                    const ScoringOptions& options, const Progress& progress = {});

struct Findings {
  Pairs pairs;
  std::vector<CompareRow> rows;
  std::vector<RunRecord> runs;
  std::vector<Example> examples;  // Of the first seed.
};

}  // namespace robam
