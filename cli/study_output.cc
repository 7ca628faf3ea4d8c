#include "study_output.h"

#include <filesystem>
#include <numeric>
#include <system_error>

#include "console.h"
#include "robam/media/pattern_files.h"
#include "robam/media/results.h"
#include "robam/support/atomic_file.h"
#include "shared_options.h"

namespace robam::cli {
namespace {

namespace fs = std::filesystem;

void WriteWholeFile(const fs::path& path, std::string_view text) {
  AtomicFile file(path);
  file.Write(text);
  file.Commit();
}

// Whether writing `output` would replace `other`, which need not exist yet.
bool SamePlace(const std::string& output, const std::string& other) {
  std::error_code absent;
  return !other.empty() &&
         (SourceReads(other, output) || fs::weakly_canonical(fs::absolute(output), absent) ==
                                            fs::weakly_canonical(fs::absolute(other), absent));
}

}  // namespace

std::vector<OptionSpec> WithStudyOptions(std::vector<OptionSpec> options, std::string seeds_help) {
  options.insert(
      options.end(),
      {{"seeds", OptionType::kInteger, std::move(seeds_help), "", 1, 1e4},
       {"seed", OptionType::kInteger, "the first of them", "0", 0},
       {"csv", OptionType::kText, "a file for the rows, begun afresh and written as each run ends"},
       {"report", OptionType::kText, "an HTML file for the tables, curves and pictures"},
       {"figures", OptionType::kText, "a folder for the report's figures, as SVG"}});
  return options;
}

std::vector<uint64_t> GivenSeeds(const Options& options, size_t by_default) {
  std::vector<uint64_t> seeds(options.Has("seeds") ? options.Integer("seeds") : by_default);
  std::iota(seeds.begin(), seeds.end(), static_cast<uint64_t>(options.Integer("seed")));
  return seeds;
}

StudyFiles::StudyFiles(const Options& options, const std::vector<std::string>& inputs)
    : options_(options) {
  std::vector<std::string> taken = inputs;
  if (options.Has("figures")) {
    RequireWritableFolder(options.Text("figures"));
    taken.push_back(options.Text("figures"));
  }
  for (const char* name : {"csv", "report"}) {
    if (!options.Has(name)) continue;
    const std::string& path = options.Text(name);
    RequireWritable(path);
    for (const std::string& other : taken) {
      if (SamePlace(path, other)) {
        Refuse("--{} {} would overwrite {}. Choose another name", name, path, other);
      }
    }
    taken.push_back(path);
  }
}

void StudyFiles::AddRows(const std::vector<CompareRow>& rows,
                         const std::optional<std::string>& study) {
  if (!options_.Has("csv") || rows.empty()) return;
  std::string text;
  for (const CompareRow& row : rows) {
    Record line;
    if (study) line.Set("study", *study);
    line.SetAll(RowRecord(row));
    if (!csv_) {
      csv_.emplace(options_.Text("csv"));
      text = CsvHeader(line);
    }
    text += CsvLine(line);
  }
  csv_->Write(text);
  csv_->Commit();
}

void StudyFiles::Finish(const Report& report, std::string_view text) const {
  try {
    if (options_.Has("report")) WriteWholeFile(options_.Text("report"), ReportHtml(report));
    if (options_.Has("figures")) {
      const fs::path folder = options_.Text("figures");
      create_directories(folder);
      for (const Report::Figure& figure : ReportFigures(report))
        WriteWholeFile(folder / (figure.name + ".svg"), figure.svg);
    }
  } catch (const std::exception&) {
    PrintText(text);
    throw;
  }
  PrintText(text);
}

}  // namespace robam::cli
