// Finds the pair weights that survive the most flips, by cutting planes.
//
// "Every cue within t flips gives the right signs" is a linear programme with one row for each such
// cue and output bit. That is far too many to write down, but the worst row for given weights is
// cheap to find. So we solve with the rows seen so far, add those that the solution breaks, and
// repeat. When a solution survives t flips, t rises, and the old rows still apply. It ends when the
// rows alone leave no positive margin, and the dual solution then proves it.
#pragma once

#include <optional>
#include <vector>

#include "robam/train.h"
#include "train/budget.h"
#include "train/shen_cruz/programme.h"

namespace robam::tolerance {

// `options` followed by those that every search takes: its limits, its start and the thresholds.
std::vector<OptionSpec> WithSearchOptions(std::vector<OptionSpec> options);

class WeightSearch {
 public:
  // What the weights given to Finish were chosen for.
  enum class Aim { kStorage, kBestRadius, kOwnSearch };

  explicit WeightSearch(const TrainingJob& job);

  // Searches until the weights survive `goal` flips, more flips are ruled out, or a limit is met.
  void Raise(int goal);

  // The flips that the best real weights so far survive; -1 if they do not store every pair.
  int reached() const { return reached_; }
  // The flips that no non-negative weights survive, once that is proved.
  std::optional<int> ruled_out() const { return ruled_out_; }

  // Small whole weights that survive reached() flips, or as many as thresholds let whole ones.
  // Equal weights if none were found that store every pair.
  std::vector<double> WholeWeights();

  // The memory for `weights`, with a summary of how the search ended. If no weights store the
  // pairs, it names those that conflict.
  Trained Finish(std::vector<double> weights, Aim aim);

  // The weights that start-from gives; empty without it.
  const std::vector<double>& inherited() const { return inherited_; }
  const WeightJudge& judge() const { return judge_; }
  const PerSide<std::vector<double>>& thresholds() const { return thresholds_; }
  TimeBudget& budget() { return budget_; }

 private:
  // Adds the cuts that `last` breaks and solves again. Nothing if no more can be done.
  std::optional<Programme::Solution> Tighten(Programme& programme, const Programme::Solution& last,
                                             int flips, std::string_view stage);
  Weighting Centre(int flips, Programme& programme);
  std::vector<std::string> ConflictingPairs();

  const TrainingJob& job_;
  PerSide<std::vector<double>> thresholds_;
  double largest_threshold_ = 0;
  WeightJudge judge_;
  TimeBudget budget_;
  Programme programme_;
  int64_t rounds_ = 0, max_rounds_;

  std::vector<double> inherited_;
  Weighting best_;
  int reached_ = -1;
  std::optional<int> ruled_out_;
  std::vector<Cut> proof_;
  std::string stop_reason_;
};

}  // namespace robam::tolerance
