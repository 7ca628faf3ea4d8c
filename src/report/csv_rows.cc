#include <fmt/core.h>

#include "io/tables/cells.h"
#include "robam/media/report.h"

namespace robam {

std::string CsvHeader(bool with_study) {
  return std::string(with_study ? "study," : "") +
         "name,method,pairs,seed,stored,flips,exact,ceiling,seconds,weight_bytes,attack,sweep,"
         "strength,from,input_mse,output_mse,recalled\n";
}

std::string CsvLines(const std::vector<CompareRow>& rows, const std::optional<std::string>& study) {
  using io::TextCell;
  std::string text;
  for (const CompareRow& row : rows) {
    if (study) text += TextCell(*study) + ',';
    text += fmt::format(
        "{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{}\n", TextCell(row.name),
        TextCell(row.method), row.pairs, row.seed, row.stored, row.flips, row.exact, row.ceiling,
        row.seconds ? fmt::format("{:.6f}", *row.seconds) : "", row.weight_bytes,
        TextCell(row.attack), row.sweep.empty() ? "" : TextCell(row.sweep),
        row.sweep.empty() ? "" : fmt::format("{}", row.strength), row.from == Side::kA ? 'a' : 'b',
        row.input_mse, row.output_mse, row.recalled);
  }
  return text;
}

}  // namespace robam
