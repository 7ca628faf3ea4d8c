// Recall step by step, for a student or to follow a witness.
#pragma once

#include <string>
#include <vector>

#include "robam/record.h"
#include "robam/settle.h"

namespace robam::report {

// With the keys "start" and "trace".
Record TraceRecord(const StartState& start, const std::vector<HalfStep>& trace);
// From a record that has those keys.
std::string TraceText(const Record& cue, const Pairs& pairs);

}  // namespace robam::report
