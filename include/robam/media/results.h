// The Record of each result, and its text for a terminal. The command prints these, and Python
// returns the same. docs/recall.md, certificates.md, evaluation.md and studies.md list the keys.
#pragma once

#include <array>
#include <string>
#include <utility>
#include <vector>

#include "robam/certify.h"
#include "robam/record.h"
#include "robam/reproduce.h"
#include "robam/support/text.h"

namespace robam {

// What a method found out while training.
Record TrainingRecord(const Summary& summary);
// That, after the method, the counts and the guarantee. A partial model is not proved for it.
Record ModelRecord(const Model& model);
std::string ModelText(const Model& model);
// The part of it that tells how many strangers the model accepts.
Record StrangersRecord(const Model& model, const Progress& progress = {});
// Those, and then the labels, options and weights, as `robam info` has them.
Record InfoRecord(const Model& model);
std::string InfoText(const Model& model);
// Names the pairs that are not stored, and says what to try. Empty if all are.
std::string StorageWarning(const Model& model, const std::string& model_file = "MODEL");

// What Recall gave for a batch of cues.
struct RecalledBatch {
  Pairs pairs;
  CompactlyRecalled recalled;
  Side answer = Side::kB;          // The side that was asked for: B, unless it alone was given.
  bool with_neighbours = false;    // Whether they were asked for.
  std::vector<std::string> names;  // Of the cues, if they have any.

  size_t size() const { return recalled.results.size(); }
  Record RecordOf(size_t cue) const;
  List NeighboursOf(size_t cue) const;  // That part of it alone.
  // The cue, the answer and the stored pattern side by side; empty if none can be drawn.
  std::string Pictures(const Cues& cues, size_t cue, size_t columns) const;
};
RecalledBatch RecallBatch(const Model& model, const Cues& cues, const RecallOptions& options = {},
                          std::vector<std::string> names = {}, const Progress& progress = {});
// Enough cues to keep the threads busy, and few enough that each batch reuses the memory of the
// last.
size_t CuesAtOnce(const Pairs& pairs, const RecallOptions& options);
// For reading and recalling a batch that follows `done` of `count` cues. It refers to `whole`.
Progress ProgressOfBatch(const Progress& whole, size_t done, size_t count);

class CueReader;
// Predict() for all the cues of a new reader of side A, of which it holds only a batch at a time.
Answers PredictInBatches(const Model& model, CueReader& reader, const RecallOptions& options,
                         const Progress& progress = {});

// A row for each cue's record, streamed.
class RecallTable {
 public:
  explicit RecallTable(const Pairs& pairs, bool with_neighbours = false);

  // A cue that has no name is called by its number. Its trace, `pictures` and members go above the
  // rows.
  void Add(const Record& cue, const std::string& pictures = "");
  // What was added since the last call.
  std::string Take() { return std::exchange(details_, "") + table_.Take(); }
  // Whether the side appears as bits, a picture, text or a label.
  bool Shows(Side side) const;
  // What the distances count, unless it is bits.
  std::string Footnote() const;

 private:
  Pairs pairs_;
  bool with_neighbours_;
  TextTable table_;
  std::string details_;
  size_t count_ = 0;
};
// "24 stored, 2 no-match", from a count for each Outcome.
std::string OutcomesText(const std::array<size_t, kOutcomeCount>& counts);

// What Certify gives for settings among CertifyOptionSpecs().
// With `witness`, "witness" is null if none was found.
Record CertificateRecord(const Model& model, const Settings& settings = {},
                         const Progress& progress = {});
// `witness_advice` says how to see the witness, if there is one.
std::string CertificateText(const Record& certificate, const Pairs& pairs,
                            const std::string& witness_advice = "");
std::string WhyNoWitness(const Record& certificate);

List EvaluationRecords(const std::vector<EvaluationRow>& rows);
std::string EvaluationText(const List& rows);

Record RowRecord(const CompareRow& row);
// The reverse. Throws InputError if a key is missing.
CompareRow RowOfRecord(const Record& record);
// With "rows", their "summary" over the seeds, and "runs".
Record ComparisonRecord(const Comparison& comparison);
Record StudyRecord(const StudyResult& result);

// Lines of tidy CSV, for a record that holds no list or record.
std::string CsvHeader(const Record& row);
std::string CsvLine(const Record& row);

}  // namespace robam
