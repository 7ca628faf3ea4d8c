// What `recall` and `demo` say about one cue.
#pragma once

#include <string>
#include <vector>

#include "command.h"
#include "robam/recall.h"

namespace robam::cli {

// One row of a batch.
struct CueReport {
  const Model& model;
  const Cues& cues;
  const Recalled& recalled;
  size_t row;
  std::string name;  // Empty if the cue has none.
  bool with_neighbours = false;

  const RecallResult& result() const { return recalled.results[row]; }
};

// The side that was asked for: B, unless it alone was given.
inline Side AnswerSide(const Cues& cues) { return cues.a.empty() ? Side::kA : Side::kB; }

// "1 turn, 2 down, 1 left"; "-" for none.
std::string PoseText(Pose pose);
// ", after any shift of up to 2 pixels"; empty for none.
std::string PosesText(PoseRange poses);

Json RecallJson(const CueReport& report);

// As bits, as a picture or as a label.
bool CanShowSide(const Pairs& pairs, Side side);
std::vector<std::string> RecallHeadings(const Pairs& pairs, bool with_neighbours = false);
std::vector<std::string> RecallCells(const CueReport& report, size_t number);

// The cue, the answer and the stored pattern side by side; empty if none can be drawn.
std::string RecallPictures(const CueReport& report);
// The members of a label that was given as the cue; empty in any other case.
std::string MembersText(const CueReport& report);
std::string TraceText(const RecallResult& result);

}  // namespace robam::cli
