// The warm start of a method that searches for one matrix.
#pragma once

#include "core/reject.h"
#include "robam/train.h"

namespace robam {

inline OptionSpec MatrixStartOption() {
  return OptionSpec{"start-from", OptionType::kModel,
                    "a matrix model whose weights the search starts from; by default zeros"}
      .As(OptionRole::kWarmStart);
}

// Null if the option is not given. Throws InputError unless it is one matrix that fits the pairs.
inline const Memory* MatrixToStartFrom(const Options& options, const Pairs& pairs) {
  if (!options.Has("start-from")) return nullptr;
  const Memory& memory = options.GivenModel("start-from").memory();
  if (!IsTiedMatrix(memory) || memory.width(Side::kA) != pairs.width(Side::kA) ||
      memory.width(Side::kB) != pairs.width(Side::kB)) {
    Reject("start-from must be a model of one {} x {} matrix. Give one, or leave the option out",
           pairs.width(Side::kA), pairs.width(Side::kB));
  }
  return &memory;
}

}  // namespace robam
