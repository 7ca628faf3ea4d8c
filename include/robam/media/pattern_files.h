// Reads and writes patterns in the forms that people keep them. Link robam::media.
//
// A source is a file, a folder, "-" for standard input, or bit strings typed in its place.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "robam/answers.h"
#include "robam/cells.h"
#include "robam/cue_set.h"
#include "robam/encoder.h"
#include "robam/options.h"

namespace robam {

// A source's name, a file that is already in memory, or the rows of an array.
struct PatternSource {
  PatternSource(std::string text) : name(std::move(text)) {}
  PatternSource(const char* text) : name(text) {}
  PatternSource(std::string name_in_messages, std::string_view bytes)
      : name(std::move(name_in_messages)), contents(bytes) {}
  PatternSource(Source rows) : name(rows.name), values(std::move(rows)) {}
  // Each is one picture, of any size: a file, or an array of rows and columns.
  PatternSource(std::string name_in_messages, std::vector<PatternSource> each)
      : name(std::move(name_in_messages)), pictures(std::move(each)) {}

  bool is_only_a_name() const { return !contents && !values && pictures.empty(); }

  std::string name;
  std::optional<std::string_view> contents;  // Must outlive the call that is given them.
  std::optional<Source> values;
  std::vector<PatternSource> pictures;
};

// The options that settle how training data, and how cues, are read.
const std::vector<OptionSpec>& PairReadingOptions();
const std::vector<OptionSpec>& CueReadingOptions();

struct PairsRead {
  Pairs pairs;
  std::vector<std::string> warnings;
};

// Without `b`, `a` names built-in pairs or is paired with itself. A `b` of "names" pairs each
// pattern with the name of its file or row. docs/formats.md gives the rules. `needs_bits` is as in
// EncoderOptions.
PairsRead ReadPairs(const PatternSource& a, const std::optional<PatternSource>& b,
                    const Settings& settings = {}, const Progress& progress = {},
                    bool needs_bits = false);

// Pairs that are to join `known`. Their values are read as cues for `known` would be, so that the
// same picture gives the same bits.
PairsRead ReadMorePairs(const Pairs& known, const PatternSource& a,
                        const std::optional<PatternSource>& b, const Settings& settings = {},
                        const Progress& progress = {});

// Whether `file` is `source`, or the archive that holds it, or a pattern in the folder `source`.
bool SourceReads(const std::string& source, const std::filesystem::path& file);

// One table of numbers exactly as written, with NaN for an empty cell.
Matrix<double> ReadTable(const std::string& source);

struct CueBatch {
  Matrix<float> cues;              // On the scale of -1..+1, with 0 for unknown.
  std::vector<std::string> names;  // Empty if the source gives none.
};

struct CompactCueBatch {
  CueSet cues;
  std::vector<std::string> names;
};

// Streams cues in bounded memory.
class CueReader {
 public:
  // Reads `source` in the terms of one side of `pairs`. Throws InputError if it does not fit them.
  CueReader(PatternSource source, const Pairs& pairs, Side side, const Settings& settings = {},
            const Progress& progress = {});

  size_t count() const { return cues_.rows; }
  const std::vector<std::string>& warnings() const { return cues_.warnings; }
  // The next cues, at most `most`; none after the last.
  CueBatch Next(size_t most);
  // The same in far less memory, and with the outlines of pictures that have another size.
  CompactCueBatch NextCompactly(size_t most, const Progress& progress = {});

 private:
  std::vector<std::string> PassOver(size_t rows);  // Gives their names.

  CueReader(Source cues, Cells cells) : cues_(std::move(cues)), cells_(cells) {}
  friend PerSide<std::optional<CueReader>> OpenCues(const PerSide<std::optional<PatternSource>>&,
                                                    const Pairs&, const Settings&, const Progress&,
                                                    std::optional<Side>);
  Source cues_;
  Cells cells_{Coding()};
  size_t next_ = 0;
};

// Readers for either side or both, with equally many cues. A setting need suit only one of them.
// Rows that have names on both sides pair as in training. If one side is the `answers` of a test
// set, a label there that the model lacks is unknown.
PerSide<std::optional<CueReader>> OpenCues(const PerSide<std::optional<PatternSource>>& sources,
                                           const Pairs& pairs, const Settings& settings,
                                           const Progress& progress, std::optional<Side> answers);

// Streams recalled patterns out in the coding and shape of one side of `pairs`. Nothing at `path`
// changes before Commit().
class PatternWriter {
 public:
  // `count` patterns will follow. The name's extension picks the format; a name without one is a
  // folder of PNGs, in which only earlier results are ever replaced.
  PatternWriter(const std::filesystem::path& path, const Pairs& pairs, Side side, size_t count);
  ~PatternWriter();

  // `bits` holds -1, +1, and 0 for unknown. `names` are those of the cues, or empty.
  void Append(MatrixView<const int8_t> bits, const std::vector<std::string>& names);
  // The same from a level, character or value for each cell, with NaN for unknown.
  void AppendSymbols(MatrixView<const float> symbols, const std::vector<std::string>& names);
  void Append(const Answers& answers, const std::vector<std::string>& names);
  void Commit();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Saves real-valued cues as .npy, .csv or .tsv in the coding and shape of one side of `pairs`, so
// that CueReader gives them back: exactly for a -1/+1 side, and otherwise to a float's precision.
void WriteCues(const std::filesystem::path& path, MatrixView<const float> cues, const Pairs& pairs,
               Side side);

// The bytes of a PNG file. A pixel is one sample of grey, or in `colour` red, green and blue.
std::string EncodePng(MatrixView<const uint8_t> samples, bool colour = false);

}  // namespace robam
