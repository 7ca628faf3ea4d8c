// Turns the user's values into bits or cues, and results back. Files and Python's arrays all pass
// through it, so the same values mean the same wherever they come from.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "robam/runtime.h"
#include "robam/source.h"

namespace robam {

// What the user has said about one side's values. The rest is worked out, or else refused.
struct EncoderOptions {
  std::optional<Coding::Medium> medium;  // Labels, packed, hex, text or vectors.
  std::optional<Levels> levels;
  std::optional<double> threshold;  // On the data's own scale.
  std::optional<bool> light_ink;
  std::optional<int> grey_levels;  // How many to keep, from 2 to kMaxGreyLevels.
  Shape size;                      // Flat values are cut into patterns of this height and width.
  std::string columns;             // As in "2-5+8".
  bool dna = false;                // Text is bases.
  std::string distance;            // As --distance names it. Empty for the side's default.

  // The options that were given once for both sides, and so pass over a side that they do not suit.
  std::set<std::string, std::less<>> shared;
  // For side B of pairs, how many patterns side A has. Only such a side can be labels.
  size_t partners = 0;
  bool cues = false;  // Bits may be unknown.
  // For a method with weights: real values are cut, and not kept as vectors by default.
  bool needs_bits = false;
};

struct Encoded {
  Patterns patterns;
  std::vector<std::string> labels;                // If the side is labels, or short text.
  std::vector<std::pair<size_t, size_t>> merged;  // Different rows that were made equal.
};

// Every function throws InputError, naming the option that settles it, if values can be read in two
// ways. Each adds to the source's `options_used` and `warnings`.
class Encoder {
 public:
  // For new patterns, whose coding, threshold, shape and headings Encode() fits.
  explicit Encoder(EncoderOptions options = {}) : options_(std::move(options)) {}
  // For one side of `pairs`, in its coding, threshold, shape and headings.
  Encoder(Pairs pairs, Side side, EncoderOptions options = {})
      : options_(std::move(options)), pairs_(std::move(pairs)), side_(side) {}

  // Makes each row one pattern or label, so that the rows can be counted, paired and selected. The
  // next two call it if the caller has not.
  void Arrange(Source& values) const;
  // Patterns to store: cut at the threshold, rounded to grey levels, or kept as vectors. Nothing is
  // unknown.
  Encoded Encode(Source& values, const Progress& progress = {}) const;
  // Rows of float or int8_t on the scale of -1..+1, one for each bit, with 0 for unknown. How a row
  // is read never depends on the others: rows that disagree about their coding are refused.
  Source Cues(Source& values, const Progress& progress = {}) const;
  // The same, but for grey levels, text and vectors their symbols, which a CueSet needs. A row of
  // text may then be longer than the side.
  Source CellCues(Source& values, const Progress& progress = {}) const;
  // Rows on that scale, or of symbols, in the terms of the training data. An unknown bit is 0 among
  // -1 and +1, and otherwise NaN, which makes the rows floats; in text it is '?'.
  Source Decode(const Source& states) const;
  // Whether Cues() would take the result of Decode() rightly without being told its levels.
  bool ReadsBack(const Source& decoded) const;

  // Whether a picture is scaled by its own paper and ink, and whether light pixels are ink.
  bool own_greys() const;
  bool light_ink() const;

  const EncoderOptions& options() const { return options_; }
  // Both are null for new patterns.
  const Pairs* pairs() const { return pairs_ ? &*pairs_ : nullptr; }
  const Patterns* stored() const { return pairs_ ? &pairs_->patterns(side_) : nullptr; }
  Side side() const { return side_; }

 private:
  EncoderOptions options_;
  std::optional<Pairs> pairs_;
  Side side_ = Side::kA;
};

// Puts the value of --coding into `options`. Throws InputError if it names no coding.
void ParseCoding(std::string_view text, EncoderOptions& options);
std::string LevelsText(Levels levels);  // As --coding takes it: "0..255".
// A coding as the text that a model file keeps. Reading throws if it is not valid.
std::string CodingToJson(const Coding& coding);
Coding CodingFromJson(std::string_view text);
// For a side B of labels, what Decode() makes of each pair's code.
Source LabelsAsGiven(const Pairs& pairs);
// The patterns of a side as Decode() takes them.
Source StoredStates(const Patterns& patterns);
// One state as its line, if the side is text.
std::optional<std::string> TextOfState(const Pairs& pairs, Side side, Numbers state);
// Whether a result spells out a side's state in the user's terms: text, and a few grey values.
bool IsShownAsValues(const Patterns& patterns);
// Or as a string of bits, which can be typed as a cue. A label's code means nothing to a user.
bool IsShownAsBits(const Patterns& patterns);
// One side in words: "28x28 pictures, dark ink".
std::string DescribePatterns(const Patterns& patterns);

}  // namespace robam
