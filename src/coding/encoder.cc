#include "robam/encoder.h"

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <unordered_set>

#include "coding/codec.h"
#include "coding/framing.h"
#include "coding/greys.h"
#include "coding/levels.h"
#include "coding/sources.h"
#include "coding/vectors.h"
#include "core/printable.h"
#include "core/reject.h"
#include "kernels/bits/hamming.h"
#include "kernels/passes/cue_passes.h"
#include "patterns/pattern_keys.h"

namespace robam {
namespace {

// Headings tell columns apart only if each has its own.
std::vector<std::string> DistinctHeadings(const std::vector<std::string>& headings) {
  const std::unordered_set<std::string_view> distinct(headings.begin(), headings.end());
  if (distinct.size() < headings.size() || distinct.contains("")) return {};
  return headings;
}

// Where every stored pattern is mostly paper, one that is mostly ink is likely to be a negative.
void RefuseNegatives(const Source& values, const Patterns& more, const Encoder& encoder) {
  const Levels own = Scale::Of(more.coding).levels;
  const EncoderOptions& options = encoder.options();
  if (encoder.stored() == nullptr || options.levels || options.light_ink || own == kBipolar) return;
  const PatternBits& stored = encoder.stored()->bits;
  const auto ink = [](const PatternBits& bits, size_t row) {
    return 1.0 * bits.Ones(row) / bits.cols();
  };
  if (values.width() < 64) return;
  for (size_t row = 0; row < more.bits.rows(); ++row) {
    const double share = ink(more.bits, row);
    bool opposite = std::abs(share - 0.5) > 0.15;
    for (size_t pair = 0; opposite && pair < stored.rows(); ++pair) {
      opposite = (ink(stored, pair) - 0.5) * (share > 0.5 ? -1 : 1) > 0.05;
    }
    if (!opposite) continue;
    const auto option = [&](bool negative) {
      if (values.medium == Coding::Medium::kPicture)
        return Message("--ink {}", encoder.light_ink() != negative ? "light" : "dark");
      return Message("--coding {}", LevelsText(negative ? Levels{own.plus, own.minus} : own));
    };
    Reject(
        "{} is {:.0f}% ink, unlike every stored pattern. Give {} if it is a negative, or else {}",
        values.Place(row), 100 * share, option(true), option(false));
  }
}

// Whether values on the scale of -1..+1 need no copy: they have a type for cues, and no NaN.
bool IsReadyCue(const Numbers& row) {
  if (row.type != ElementType::Of<float>()) return row.type == ElementType::Of<int8_t>();
  return kernels::CountUnknown({static_cast<const float*>(row.data), row.size}, NAN) == 0;
}

// Cuts rows at the threshold, and notes what that loses.
class Cutter {
 public:
  Cutter(Source& values, Scale scale, bool zero_is_unknown)
      : values_(values),
        scaler_(scale, NAN),
        // A value right on the threshold counts as the higher level.
        tie_(zero_is_unknown                          ? 0
             : scale.levels.plus > scale.levels.minus ? 1
                                                      : -1),
        hashes_(values.rows) {}

  void Cut(size_t row, std::span<int8_t> bits) {
    const Numbers numbers = values_.numbers(row);
    if (values_.bits && numbers.type == ElementType::Of<int8_t>() &&
        std::memchr(numbers.data, 0, numbers.size) == nullptr) {
      return numbers.CopyAs(numbers.type, bits.data());
    }
    const std::span<const double> units = scaler_(numbers);
    size_t crisp = 0;
    for (size_t k = 0; k < bits.size(); ++k) {
      bits[k] = static_cast<int8_t>((units[k] > 0) - (units[k] < 0) + (units[k] == 0) * tie_);
      crisp += std::abs(units[k]) == 1;
    }
    if (crisp == bits.size()) return;  // Its hash stays 0: such rows are equal if their bits are.
    if (const size_t k = std::ranges::find(bits, 0) - bits.begin(); k < bits.size()) {
      const bool zero = units[k] == 0 && !values_.bits;
      Reject("{}: the value is {}, but a pattern to be stored needs every bit. Fill it in{}",
             values_.Place(row, k), zero ? "0 among -1 and +1" : "unknown",
             zero ? ", or give --threshold 0.5 to count 0 as -1" : "");
    }
    hashes_[row] = std::hash<std::string_view>()(Numbers::In(units).bytes());
    const auto varies = [](auto all) {
      return std::ranges::adjacent_find(all, std::not_equal_to()) != all.end();
    };
    if (varies(units) && !varies(bits)) blank_.push_back(row);
  }

  bool cut_any() const { return std::ranges::count(hashes_, 0) < std::ssize(hashes_); }

  // Warns, and returns the rows that became equal.
  std::vector<std::pair<size_t, size_t>> Finish(const PatternBits& bits) {
    std::vector<std::pair<size_t, size_t>> merged;
    if (!cut_any()) return merged;
    const PatternKeys keys(bits);
    for (size_t row = 0; row < bits.rows(); ++row) {
      const size_t first = keys.FirstEqual(row);
      if (hashes_[first] != hashes_[row]) merged.emplace_back(first, row);
    }
    const auto warn = [&](size_t count, const std::string& what) {
      values_.warnings.push_back(
          Message("thresholding {}{}. Choose another --threshold", what,
                  count > 1 ? fmt::format(" (and {} more like it)", count - 1) : ""));
    };
    if (!blank_.empty())
      warn(blank_.size(), fmt::format("leaves {} blank", values_.Place(blank_[0])));
    if (!merged.empty()) {
      warn(merged.size(), fmt::format("makes {} and {} equal", values_.Place(merged[0].first),
                                      values_.Place(merged[0].second)));
    }
    return merged;
  }

 private:
  Source& values_;
  RowScaler<double> scaler_;
  int tie_;
  std::vector<size_t> hashes_, blank_;
};

}  // namespace

Patterns FramedPatterns(Source& values, const Encoder& encoder, Scale scale,
                        const Progress& progress) {
  const auto [resized, paper] = FramePictures(values, encoder, scale, progress);
  return {
      .shape = Squeezed(values.shape),
      .coding = {.medium = values.medium,
                 .minus = scale.levels.minus,
                 .plus = scale.levels.plus,
                 .threshold = scale.threshold,
                 .dtype = values.dtype,
                 .columns = DistinctHeadings(values.columns),
                 .packed_shape = values.packed_shape,
                 .fixed_greys = values.medium == Coding::Medium::kPicture && !encoder.own_greys(),
                 .resized = resized,
                 .paper = paper},
      .source = values.name};
}

Encoded Encoder::Encode(Source& values, const Progress& progress) const {
  Arrange(values);
  if (!values.numbers) return CodecOf(values.medium).encode(values, *this);
  if (values.medium == Coding::Medium::kVector) return EncodeVectors(values, *this, progress);
  if (options_.needs_bits && AreVectorsByDefault(values, *this)) {
    values.warnings.push_back(
        Message("a method with weights needs bits, so the real values of {} are cut to two levels. "
                "Use --method lookup to keep them, or give --levels 2",
                values.name));
  }
  if (const int levels = GreyLevelsFor(values, *this); levels > 2) {
    Encoded greys = EncodeGreys(values, *this, levels, progress);
    RefuseNegatives(values, greys.patterns, *this);
    return greys;
  }
  ValueRange range;
  const Scale scale = ChooseScale(values, *this, range, progress);
  Encoded encoded{FramedPatterns(values, *this, scale, progress)};
  Cutter cutter(values, scale,
                values.bits || (range.trits() && scale.levels == kBipolar && !options_.threshold &&
                                values.medium != Coding::Medium::kPicture &&
                                !encoded.patterns.coding.resized));
  const std::string stage = "reading " + values.name;
  std::vector<int8_t> signs(values.width());
  Matrix<uint64_t> words(values.rows, kernels::WordsFor(signs.size()));
  for (size_t row = 0; row < values.rows; ++row) {
    if (row % 64 == 0 || values.folder) progress.Step(stage, row, values.rows);
    cutter.Cut(row, signs);
    kernels::PackSigns(signs, words.Row(row));
  }
  encoded.patterns.bits = {std::move(words), signs.size()};
  encoded.patterns.coding.greys_cut = cutter.cut_any() && !options_.grey_levels;
  RefuseNegatives(values, encoded.patterns, *this);
  encoded.merged = cutter.Finish(encoded.patterns.bits);
  return encoded;
}

Source Encoder::Cues(Source& values, const Progress& progress) const {
  Source cues = CellCues(values, progress);
  if (!std::exchange(cues.symbols, false)) return cues;
  const size_t length = cues.width();
  cues.shape = {stored()->bits.cols()};
  cues.numbers = [length, read = std::move(cues.numbers), cells = Cells(stored()->coding),
                  bits = std::vector<float>(cues.width())](size_t row) mutable {
    const Numbers symbols = read(row);
    cells.SpellRow({symbols.type, symbols.data, length}, std::span(bits));
    return Numbers::In(bits);
  };
  return cues;
}

Source Encoder::CellCues(Source& values, const Progress& progress) const {
  if (!pairs_) throw std::logic_error("cues need an Encoder that was made from pairs");
  if (!options_.cues) {
    Encoder of_cues = *this;
    of_cues.options_.cues = true;
    return of_cues.CellCues(values, progress);
  }
  Arrange(values);
  if (values.symbols) return values;
  if (values.medium == Coding::Medium::kVector) return VectorCues(values, *this);
  if (Cells(stored()->coding).grey()) return GreyCues(values, *this, progress);
  ValueRange range;
  const Scale scale = ChooseScale(values, *this, range, progress);
  FramePictures(values, *this, scale, progress);
  // In a row of only -1, 0 and +1, 0 is unknown wherever the model's threshold lies.
  const bool may_be_masked =
      scale.levels == kBipolar && scale.threshold != 0 && !options_.threshold;
  // Such as 0 and 1, or black and white.
  const bool two_bytes = !range.greys && range.least >= 0 && range.most <= 255 &&
                         range.least == std::min(scale.levels.minus, scale.levels.plus) &&
                         range.most == std::max(scale.levels.minus, scale.levels.plus);
  const auto plus = static_cast<uint8_t>(two_bytes ? scale.levels.plus : 0);
  Source cues = values;
  cues.dtype = "float32";
  cues.numbers = [=, read = std::move(cues.numbers), scaler = RowScaler<float>(scale, 0),
                  plain = RowScaler<float>({}, 0),
                  signs = std::vector<int8_t>()](size_t row) mutable {
    const Numbers numbers = read(row);
    if (scale.is_identity() && IsReadyCue(numbers)) return numbers;
    if (two_bytes && numbers.type.bytes == 1) {
      signs.resize(numbers.size);
      std::ranges::transform(numbers.bytes(), signs.data(),
                             [plus](uint8_t byte) -> int8_t { return byte == plus ? 1 : -1; });
      return Numbers::In(signs);
    }
    return Numbers::In((may_be_masked && RangeOfRow(numbers).trits() ? plain : scaler)(numbers));
  };
  return cues;
}

Source Encoder::Decode(const Source& states) const {
  if (!pairs_ ||
      states.width() < (states.symbols ? CappedSize(stored()->shape) : stored()->bits.cols())) {
    throw std::logic_error("Encoder::Decode needs states as wide as a side of its pairs");
  }
  const Cells cells(stored()->coding);
  if (cells.grey()) return DecodeGreys(states, *this);
  // No other coding of bits can hold real values.
  const bool own = states.dtype == "int8" || !cells.plain();
  return CodecOf(own ? stored()->coding.medium : Coding::Medium::kArray).decode(states, *this);
}

bool Encoder::ReadsBack(const Source& decoded) const {
  Source unstated = decoded;
  unstated.levels.reset();
  ValueRange range;
  try {
    if (Cells(stored()->coding).grey()) {
      CellCues(unstated);
      return true;
    }
    return ChooseScale(unstated, Encoder(*pairs_, side_, {.cues = true}), range, {}).levels ==
           decoded.levels;
  } catch (const InputError&) {
    return false;
  }
}

bool Encoder::own_greys() const {
  if (options_.levels || options_.threshold) return false;
  if ((pairs_ ? stored()->coding.medium : options_.medium) == Coding::Medium::kVector) return false;
  if (!pairs_) return options_.grey_levels.value_or(2) == 2;
  const Coding& coding = stored()->coding;
  if (coding.grey_levels > 2) return false;
  return coding.medium != Coding::Medium::kPicture ||
         (!coding.fixed_greys && coding.threshold == 0);
}

bool Encoder::light_ink() const {
  if (options_.levels) return options_.levels->plus > options_.levels->minus;
  return options_.light_ink.value_or(pairs_ && HasLightInk(stored()->coding));
}

void ParseCoding(std::string_view text, EncoderOptions& options) {
  options.dna = text == "dna";
  const Codec* codec = CodecNamed(options.dna ? "text" : text);
  if (codec != nullptr && codec->medium > Coding::Medium::kPicture) {
    options.medium = codec->medium;
  } else if (!(options.levels = ParseLevels(text))) {
    Reject(
        "--coding takes bipolar, labels, text, dna, vector, packed, hex, or the values for -1 and "
        "+1 as "
        "in 0..255, not {}",
        Quoted(text));
  }
}

Source StoredStates(const Patterns& patterns) {
  const SymbolTable& symbols = patterns.bits.symbols();
  if (symbols.empty()) return SourceOf(patterns.bits.signs().View());
  return {.rows = symbols.rows(),
          .shape = {symbols.cols()},
          .numbers = [bits = patterns.bits](size_t row) { return bits.symbols().Row(row); },
          .symbols = true};
}

std::optional<std::string> TextOfState(const Pairs& pairs, Side side, Numbers state) {
  if (Cells(pairs, side).ordered()) return std::nullopt;
  const Source one{.rows = 1, .shape = {state.size}, .numbers = [=](size_t) { return state; }};
  return Encoder(pairs, side).Decode(one).text(0);
}

bool IsShownAsValues(const Patterns& patterns) {
  const Cells cells(patterns.coding);
  return !cells.ordered() ||
         (cells.has_symbols() && patterns.shape.size() == 1 && patterns.shape[0] <= 16);
}

bool IsShownAsBits(const Patterns& patterns) {
  return patterns.bits.cols() <= 256 && patterns.coding.medium != Coding::Medium::kLabels &&
         Cells(patterns.coding).plain();
}

std::string DescribePatterns(const Patterns& patterns) {
  const Coding& coding = patterns.coding;
  const std::string shape = ShapeText(patterns.shape);
  const Cells cells(coding);
  const std::string size = patterns.shape.size() > 1 ? shape
                                                     : fmt::format("{} {}{}", shape, cells.name(),
                                                                   shape == "1" ? "" : "s");
  if (coding.dna) return fmt::format("DNA of {} bases", shape);
  if (!cells.ordered()) {
    return fmt::format("text of up to {}, from an alphabet of {}", size, coding.alphabet.size());
  }
  if (!cells.has_bits())
    return fmt::format("vectors of {}, {}, {}", size, coding.dtype, coding.distance);
  const std::string levels =
      cells.grey() ? fmt::format(", {} grey levels", coding.grey_levels) : "";
  if (coding.medium == Coding::Medium::kLabels) return "labels, as codes of " + size;
  if (coding.medium == Coding::Medium::kPicture) {
    return fmt::format("{} pictures, {} ink{}", size, coding.plus < coding.minus ? "dark" : "light",
                       levels);
  }
  if (coding.medium != Coding::Medium::kArray)
    return fmt::format("{}, {}", size, CodecOf(coding.medium).name);
  if (cells.grey())
    return fmt::format("{}{} from {:g} to {:g}", size, levels, coding.minus, coding.plus);
  return fmt::format("{}, coded {:g}/{:g}", size, coding.minus, coding.plus);
}

}  // namespace robam
