// The options and files that `compare` and `reproduce` share.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "command.h"
#include "robam/media/report.h"
#include "robam/support/atomic_file.h"

namespace robam::cli {

// `options` followed by --seeds, --seed, --csv, --report and --figures.
std::vector<OptionSpec> WithStudyOptions(std::vector<OptionSpec> options, std::string seeds_help);
std::vector<uint64_t> GivenSeeds(const Options& options, size_t by_default);

class StudyFiles {
 public:
  // Throws InputError if a file cannot be written or is one of `inputs`. Changes nothing yet.
  StudyFiles(const Options& options, const std::vector<std::string>& inputs);

  // The rows reach the CSV file at once, so that they outlive a process that is killed.
  void AddRows(const std::vector<CompareRow>& rows, const std::optional<std::string>& study = {});
  // Prints `text` and writes the report. If one fails, the other is still tried.
  void Finish(const Report& report, std::string_view text) const;

 private:
  const Options& options_;
  std::optional<AtomicFile> csv_;
};

}  // namespace robam::cli
