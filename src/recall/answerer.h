// What a memory makes of a batch of cues, before anything is said about believing it. A memory of
// weights settles; a lookup only searches.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "robam/recall.h"
#include "space/space.h"

namespace robam {

// A batch of cues for one side, compared with the stored patterns.
struct SearchedCues {
  const Space& space;
  CueSet cues;
  std::unique_ptr<Search> search;
  std::vector<Shortlist> standings;  // For each cue the nearest pair, and then its rivals.
};

// Where a batch's results go.
struct Outputs {
  std::span<RecallResult> results;
  std::span<std::vector<int8_t>> other_states;  // As in CompactlyRecalled.

  void SetStates(size_t row, std::span<const int8_t> a, std::span<const int8_t> b) const;
};

struct SettledAmongPairs : Settled {
  // For each cue, any stored pair that it was seen to reach. No pass leaves one.
  std::vector<std::optional<size_t>> reached;
};

// The defaults are those of a memory that settles.
class Answerer {
 public:
  // Both must outlive it.
  Answerer(const Model& model, const RecallOptions& options) : model_(model), options_(options) {}
  virtual ~Answerer() = default;

  // Makes the proofs that would otherwise be made on a thread that cannot report progress.
  virtual void PrepareProofs(bool both_sides, const Progress& progress) const;
  // The most cues for one batch, and the bytes that each one's state is likely to take.
  virtual size_t CuesAtOnce() const { return CuesPerBatch(model_.pairs()); }
  virtual size_t StateBytes() const;

  // Sets each result's outcome, index, rounds and trace. `sides` has those that were given cues.
  virtual void Answer(std::span<const SearchedCues> sides, const Outputs& outputs) const;
  // Whether its answer gives way to a pattern that explains the cue better.
  virtual bool Repairs(const Space& /*space*/) const { return false; }
  // Whether its answer to a lone cue holds only if that is accepted. If not, Finish() finds
  // another.
  virtual bool IsProvisional(const SearchedCues& /*side*/, size_t /*row*/) const { return false; }
  // Once the cues have been judged, fills in any state that was not worth making before.
  virtual void Finish(std::span<const SearchedCues> /*sides*/, const Outputs& /*outputs*/) const {}

  virtual Answers Predict(const CueSet& cues, const Progress& progress) const;

 protected:
  const Model& model() const { return model_; }
  const RecallOptions& options() const { return options_; }
  // The pair whose partner one pass from a state is sure to give, which saves most of the passes.
  virtual std::optional<size_t> PairKnownToHold(Side from, std::span<const int8_t> state,
                                                bool is_cue_side) const;
  Answers PredictByRecall(const CueSet& cues, RecallOptions options,
                          const Progress& progress) const;

 private:
  SettledAmongPairs SettleFrom(Side first, const PerSide<MatrixView<const float>>& start) const;

  const Model& model_;
  const RecallOptions& options_;
};

std::unique_ptr<Answerer> AnswererOf(const Model& model, const RecallOptions& options);

// Whether Predict gives a stored pattern of that side whatever happens.
bool PredictsStored(const Pairs& pairs, Side side);
// What Predict makes of a recall that kept its refused states.
Answers PredictionsIn(const CompactlyRecalled& recalled, const Pairs& pairs, Side side,
                      std::optional<double> max_distance);

}  // namespace robam
