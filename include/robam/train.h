// Turns pairs into a model.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "robam/model.h"
#include "robam/options.h"

namespace robam {

struct TrainOptions {
  std::string method = "lookup";
  Settings settings;  // The method's own options.
  uint64_t seed = 0;
};

// A method can fail to store some pairs, which is no error: see Model::certificate().
// The same seed gives the same model on one machine, whatever the number of threads.
// Throws InputError for an unknown method, a bad option or a job that cannot fit in memory.
Model Train(const Pairs& pairs, const TrainOptions& options = {}, const Progress& progress = {});

// What a method is given.
struct TrainingJob {
  const Pairs& pairs;
  const Options& options;
  uint64_t seed;
  const Progress& progress;
};

struct Trained {
  std::shared_ptr<const Memory> memory;
  Summary summary;
};

struct Method {
  std::string name;
  MemoryKind kind;
  std::string help;  // One line.
  // Methods that share an option's name give it the same type.
  std::vector<OptionSpec> options;
  Trained (*train)(const TrainingJob& job);

  // The name of its option in that role; empty if it has none.
  std::string OptionIn(OptionRole role) const;
};

const std::vector<Method>& Methods();
// Throws InputError, listing the methods, if there is none of that name.
const Method& FindMethod(std::string_view name);

// Runs a method that is not in the table.
Model Train(const Pairs& given, const Method& method, Settings settings, uint64_t seed = 0,
            const Progress& progress = {});

}  // namespace robam
