// Sweeps whose values are given apart from their subject, as Python's `sweep` gives them. A value
// is text as a spec has it, or else any name for what the caller will put in its place.
#pragma once

#include <string>
#include <vector>

#include "robam/compare.h"

namespace robam {

// One method for each value, named as by SweepMethod.
// Throws InputError for a ready model, and for a method that is swept already.
std::vector<ComparedMethod> SweepMethodOver(const ComparedMethod& compared,
                                            const std::string& option,
                                            const std::vector<std::string>& values);

// The spec that sweeps an attack, as in "noise:sigma=0.5,1,2".
std::string SweepAttack(const std::string& spec, const std::string& option,
                        const std::vector<std::string>& values);

// A copy of `attack` for each value, with the name, sweep and strength that a spec's would have.
// Throws InputError for a value that is not a number, "true" or "false".
std::vector<OwnAttack> SweepOwnAttack(const OwnAttack& attack, const std::string& option,
                                      const std::vector<std::string>& values);

}  // namespace robam
