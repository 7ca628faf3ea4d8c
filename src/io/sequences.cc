// The files in which laboratories keep DNA: FASTA, FASTQ and Illumina's sample sheets.
#include <algorithm>

#include "core/reject.h"
#include "core/text.h"
#include "io/lines.h"
#include "io/open.h"

namespace robam::io {
namespace {

bool NextFilled(LineReader& lines, std::string& line) {
  while (lines.Next(line) && Trim(line).empty()) continue;
  line = Trim(line);
  return !line.empty();
}

// "[data]" for "[Data],,,", and nothing for a line that starts no section.
std::string SectionOf(const std::string& line) {
  const size_t open = line.starts_with('"');
  if (line.find('[') != open || line.find(']') == line.npos) return "";
  return Lower(line.substr(open, line.find(']') + 1 - open));
}
bool IsDataSection(std::string_view name) {
  return name == "[data]" || name == "[bclconvert_data]";
}

// The lines above it become empty, so that messages count lines as the file does.
Source OpenSampleSheet(const ByteStore& file, ReadOptions options) {
  ByteStore data(file.name());
  LineReader lines(file);
  bool within = false;
  for (std::string line; lines.Next(line) && !(within && !SectionOf(line).empty());) {
    data.Append(within ? line + '\n' : "\n");
    within = within || IsDataSection(SectionOf(line));
  }
  if (!within)
    Reject("{} has no [Data] or [BCLConvert_Data] section. Add the samples", file.name());
  options.header = options.header.value_or(true);
  return OpenTable(data, options);
}

// A record is named by the first word of its title. One of FASTQ is four lines.
Source OpenRecords(const ByteStore& file, char mark, const ReadOptions& options) {
  const auto held = std::make_shared<std::pair<ByteStore, std::vector<uint64_t>>>(
      ByteStore(file.name()), std::vector<uint64_t>{0});
  auto& [parts, ends] = *held;  // Each record's name, and then its bases.
  LineReader lines(file);
  std::string line, bases;
  for (bool more = NextFilled(lines, line); more;) {
    if (ends.size() % 2048 == 1) options.progress.Step("scanning", lines.offset(), file.size());
    const size_t title = lines.number();
    const std::string name(Trim(std::string_view(line).substr(1)));
    bool whole = line[0] == mark;
    if (mark == '@') {
      whole = whole && lines.Next(bases) && lines.Next(line) && line.starts_with('+') &&
              lines.Next(line) && Trim(line).size() == (bases = Trim(bases)).size();
      more = NextFilled(lines, line);
    } else {
      for (bases.clear(); (more = NextFilled(lines, line)) && line[0] != mark;) bases += line;
    }
    if (!whole) {
      Reject(
          "{}, line {}: a read is four lines: @name, bases, + and a quality for each base. "
          "Correct or remove it",
          file.name(), title);
    }
    for (const std::string& part : {name.substr(0, name.find_first_of(" \t")), bases}) {
      parts.Append(part);
      ends.push_back(parts.size());
    }
  }
  const auto part = [held](size_t k) {
    return held->first.Slice(held->second[k], held->second[k + 1] - held->second[k]);
  };
  return {.name = file.name(),
          .rows = ends.size() / 2,
          .dtype = "str",
          .text = [part](size_t row) { return part(2 * row + 1); },
          .names = [part](size_t row) { return part(2 * row); }};
}

}  // namespace

std::optional<Source> OpenSequences(const ByteStore& file, const ReadOptions& options) {
  const ByteStore start(file.name(), file.Slice(0, 4096));
  LineReader lines(start);
  std::string first, second;
  while (NextFilled(lines, first) && first == "sep=,") continue;
  NextFilled(lines, second);
  const bool sheet = SectionOf(first) == "[header]" || IsDataSection(SectionOf(first));
  // Other text may start with those marks too, but then no bases follow.
  const bool bases = second.size() > 3 && OnlyOf(Lower(second), "acgtun");
  const bool marked = first.starts_with('>') || first.starts_with('@');
  if (!sheet && !(marked && (bases || options.dna()))) return std::nullopt;
  if (!options.dna()) {
    Reject("{} is {}. {} --coding dna", file.name(),
           sheet             ? "an Illumina sample sheet"
           : first[0] == '>' ? "FASTA"
                             : "FASTQ",
           options.model ? "Train the model with" : "Give");
  }
  return sheet ? OpenSampleSheet(file, options) : OpenRecords(file, first[0], options);
}

}  // namespace robam::io
