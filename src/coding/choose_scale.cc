// Works out which two levels some numbers lie between. The range of the values suggests an answer,
// and a look at how they are spread may then overturn it. docs/formats.md has the tables.
#include <algorithm>
#include <bit>
#include <bitset>

#include "coding/levels.h"
#include "core/reject.h"
#include "core/visit_numbers.h"
#include "kernels/bits/bit_counts.h"
#include "robam/limits.h"

namespace robam {
namespace {

constexpr Levels kWordLevels = {0, 65535};

bool IsUnsignedType(std::string_view dtype) { return dtype.starts_with('u') || dtype == "bool"; }

// The known values of the first rows.
std::vector<double> FirstValues(const Source& values) {
  std::vector<double> sample;
  for (size_t row = 0; row < values.rows && row * values.width() < 1 << 15; ++row) {
    VisitNumbers(values.numbers(row), [&](auto numbers) {
      std::ranges::copy_if(numbers, std::back_inserter(sample),
                           [](auto x) { return !std::isnan(x); });
    });
  }
  return sample;
}

template <typename Values, typename Term>
double MeanOver(const Values& values, const Term& term) {
  double sum = 0;
  for (const double value : values) sum += term(value);
  return sum / std::max<size_t>(values.size(), 1);
}

// The mean bit of the first stored patterns: near -1 if they are mostly paper.
double MeanBit(const Patterns& stored) {
  const size_t width = stored.bits.cols();
  const size_t rows = std::min(stored.bits.rows(), 1 + (size_t{1} << 14) / width);
  const Matrix<uint64_t>& words = stored.bits.words();
  return 2.0 * kernels::CountOnes(words.values().first(rows * words.cols())) / (rows * width) - 1;
}

std::string PlaceOfValue(const Source& values, size_t row, double value) {
  const Numbers numbers = values.numbers(row);
  size_t index = 0;
  while (index + 1 < numbers.size && numbers[index] != value) ++index;
  return values.Place(row, index);
}

// One large value must not turn a row of 0 and 1 into grey levels that are all but black.
void RefuseStrayValue(const Source& values, const ValueRange& range, Levels levels) {
  if (!range.greys || std::abs(levels.plus - levels.minus) < 255) return;
  const Numbers row = values.numbers(range.most_row);
  int lead = 0;
  for (size_t k = 0; k < row.size; ++k) lead += row[k] > 1 ? -1 : row[k] > 0;
  if (lead <= 0) return;
  Reject("{}: the value is {:g}, but most others lie within 0..1. Correct it, or give --coding {}",
         PlaceOfValue(values, range.most_row, range.most), range.most, LevelsText(levels));
}

// Whether a value says next to nothing about the one after it, as in a hash and unlike a picture.
bool NeighboursAreUnrelated(const std::vector<double>& sample) {
  const double mean = MeanOver(sample, std::identity());
  double shared = 0, own = 0;
  for (size_t k = 1; k < sample.size(); ++k) {
    shared += (sample[k] - mean) * (sample[k - 1] - mean);
    own += (sample[k] - mean) * (sample[k] - mean);
  }
  return shared < own * (0.2 + 1 / std::sqrt(sample.size()));
}

// Words of random bits jump about, and the bytes of packed drawings hold long runs of equal bits.
// Grey levels do neither.
void RefusePackedWords(const Source& values, const ValueRange& range) {
  if (!range.whole || !range.greys || values.shape.size() > 2 || values.width() < 4) return;
  const std::vector<double> sample = FirstValues(values);
  const bool jumps = values.shape.size() == 1 && NeighboursAreUnrelated(sample);
  double inner = 0, middling = 0, changes = 0;
  std::bitset<256> seen;
  const bool bytes = range.least >= -128 && range.most <= 255;
  for (size_t k = 0; bytes && k < sample.size(); ++k) {
    const unsigned byte = static_cast<int>(sample[k]) & 255;
    if (byte < 6 || byte > 249) continue;
    ++inner;
    middling += byte >= 32 && byte < 224;
    seen.set(byte);
    changes += std::popcount((byte ^ byte >> 1) & 127);  // 3.5 in the mean over all bytes.
  }
  const bool runs = inner >= 32 && changes < 2.7 * inner;
  const int word_bits = 8 * static_cast<int>(ElementType::Named(values.dtype).bytes);
  if (bytes ? seen.count() < 6 || !(runs || (jumps && 8 * middling > sample.size()))
            : !jumps || range.most - range.least < std::ldexp(0.5, word_bits))
    return;
  Reject(
      "{} holds {} that may be packed bits or grey levels. Give --coding packed, or their range "
      "as in --coding {}",
      values.name, bytes ? "bytes" : "words",
      LevelsText(bytes ? kByteLevels : Levels{range.least, range.most}));
}

Levels LevelsOfNewPatterns(const Source& values, const ValueRange& range, bool threshold_given) {
  if (range.empty()) return kBipolar;
  if (range.least == 1 && range.most == 1 && !IsUnsignedType(values.dtype)) return kBipolar;
  if (range.least >= 0 && range.most <= 1) return kUnitLevels;
  if (values.dtype.ends_with("int64") && std::max(-range.least, range.most) > 0x1p32) {
    Reject("{} holds numbers as large as {:g}. If each is a word of 64 bits, give --coding packed",
           values.name, std::max(-range.least, range.most));
  }
  if (!range.greys && range.least < range.most && !(range.least == -1 && range.most == 0)) {
    return {range.least, range.most};
  }
  if (!threshold_given && !range.trits()) RefusePackedWords(values, range);
  // Values lie round 0, unlike grey levels that noise or resampling took a little below it.
  const bool centred = range.most < -3 * range.least && -range.least < 3 * range.most;
  if (centred || range.trits()) return kBipolar;
  // A standard range must be used beyond its middle, or every pattern would come out blank.
  for (const Levels levels : {kByteLevels, kWordLevels}) {
    const bool used = range.most > levels.plus / 2 || (threshold_given && values.dtype == "uint8");
    if (range.least < 0 || range.most > levels.plus || !used) continue;
    if (!threshold_given) RefuseStrayValue(values, range, levels);
    return levels;
  }
  if (threshold_given && range.least < range.most) return {range.least, range.most};
  Reject(
      "{0} holds values from {1} to {2}, which is none of -1/+1, 0..1 and 0..255. Give the range, "
      "as in --coding {3}..{2}, or a --threshold",
      values.name, range.least, range.most, range.least < range.most ? range.least : 0);
}

// Whether values that pass the middle of the model's range are in its coding, noise and all.
bool FitsModelRange(const ValueRange& range, double low, double high) {
  const double span = high - low;
  if (range.most <= low + span / 2) return false;
  if (range.least >= low && range.most <= high) return true;
  // Whole numbers that only pass the top are on a larger scale, as 16-bit levels are for 8.
  if (range.whole && range.least >= low) return false;
  // Noisy 0/1 and noisy -1/+1 look alike, but nothing else looks like noisy 0..255.
  const double slack = span >= 32 ? 16 * span : span / 2;
  return range.least > low - slack && range.most < high + slack;
}

// What the range alone says of values for a model with the levels `own`; nothing if it is in doubt.
std::optional<Levels> LevelsByRange(const ValueRange& range, std::string_view dtype, Levels own) {
  const double low = std::min(own.minus, own.plus), high = std::max(own.minus, own.plus);
  const bool uniform = range.least == range.most, no_negatives = range.least >= 0;
  if (range.empty()) return own;
  if (own == kBipolar) {
    if (!no_negatives) return own;
    if (IsUnsignedType(dtype) && range.most <= 1) return kUnitLevels;
    if (uniform && range.most < 32) return own;
    // Without a negative value, 0 may mean -1 or unknown.
    if (range.most <= 1) return std::nullopt;
  } else {
    if (range.trits() && !no_negatives) return kBipolar;
    if (FitsModelRange(range, low, high)) return own;
    if (uniform && range.least >= low && range.most <= high && range.most != 1) return own;
    if (no_negatives && range.most <= 1) return kUnitLevels;
    if (range.least >= -1 && range.least <= -0.5 && range.most <= 1) return kBipolar;
  }
  if (no_negatives && range.most <= 255 && (range.most >= 32 || dtype == "uint8")) {
    if (low == 0 && high == 255) return own;
    if (range.most >= 128 || (range.most >= 32 && high <= 1)) return kByteLevels;
  }
  if (dtype == "uint16" && range.most > kWordLevels.plus / 2) return kWordLevels;
  return std::nullopt;
}

// Noise takes 0/1 values below zero too, but less far, and leaves their mean higher than that of
// damaged -1/+1 patterns, which lies between the stored patterns' mean and 0.
bool LooksLikeNoisyBinary(const Source& values, const ValueRange& range, const Patterns& stored) {
  if (range.trits() || range.most < 0.5) return false;
  if (range.least > -0.5 && range.most > -3 * range.least) return true;
  const std::vector<double> sample = FirstValues(values);
  const auto power = [&](double sign) {
    return MeanOver(sample, [=](double x) { return sign * x > 0 ? x * x : 0; }) /
           MeanOver(sample, [=](double x) { return sign * x > 0; });
  };
  const double mean = MeanOver(sample, std::identity());
  const double variance = MeanOver(sample, [=](double x) { return (x - mean) * (x - mean); });
  return power(-1) < 0.8 * power(1) &&
         mean > std::max(MeanBit(stored), 0.0) + 4 * std::sqrt(variance / sample.size());
}

// Values on another scale than the model's do not say which end is ink, so their share of it must
// agree with the stored patterns'. Pixels divided by 255 are the usual slip.
void RefuseNegative(const Source& values, const ValueRange& range, Levels levels,
                    const Patterns& stored) {
  const Levels own = Scale::Of(stored.coding).levels;
  const bool dark_ink = own.plus < own.minus;
  if (levels == own || range.least >= range.most || (levels == kBipolar && !dark_ink)) return;
  const std::vector<double> sample = FirstValues(values);
  const double theirs = MeanBit(stored);
  const double ours = MeanOver(sample, [&](double x) { return Scale{levels}.ToUnit(x); });
  const bool telling = std::abs(theirs) > 0.2 && std::abs(ours) * std::sqrt(sample.size()) > 3;
  if (telling ? ours * theirs > 0 : !dark_ink || levels == kBipolar || values.dtype == "bool")
    return;
  Reject(
      "{} is on another scale than the model's {}, and may have its ink at either end. Give "
      "--coding {} if {} is ink, as in a picture's pixels, or else --coding {}",
      values.name, LevelsText(own), LevelsText({levels.plus, levels.minus}), levels.minus,
      LevelsText(levels));
}

Levels LevelsForModel(const Source& values, const Encoder& encoder, ValueRange& range,
                      const Progress& progress) {
  const Patterns& stored = *encoder.stored();
  const Levels own = Scale::Of(stored.coding).levels;
  // Each reading that a row would get by itself, and the values of those rows.
  using Reading = std::pair<Levels, ValueRange>;
  std::vector<Reading> alone;
  range = RangeOf(values, progress, [&](const ValueRange& row) {
    // No bit of a new pair is unknown, so a blank one leaves no doubt.
    if (row.empty() || (row.least == row.most && !encoder.options().cues)) return;
    const auto levels = LevelsByRange(row, values.dtype, own);
    if (!levels) return;
    const auto same = std::ranges::find(alone, *levels, &Reading::first);
    if (same == alone.end()) return alone.push_back({*levels, row});
    same->second.Add(row);
  });
  std::optional<Levels> levels =
      values.dtype == "bool" ? kUnitLevels : LevelsByRange(range, values.dtype, own);
  if (levels == kBipolar && LooksLikeNoisyBinary(values, range, stored)) levels.reset();
  // No bit of a new pair is unknown, so there 0 and 1 leave no doubt.
  if (!levels && !encoder.options().cues)
    levels = LevelsOfNewPatterns(values, range, encoder.options().threshold.has_value());
  if (!levels) {
    Reject(
        "{} holds {}, but the model's coding is {}, so it can be read in two ways. Give --coding "
        "bipolar if 0 means unknown, or --coding {} for the values that mean -1 and +1",
        values.name,
        range.trits() ? "only 0 and 1"
                      : fmt::format("values from {:g} to {:g}", range.least, range.most),
        own == kBipolar ? "-1/+1" : LevelsText(own),
        LevelsText(own == kBipolar ? kUnitLevels : own));
  }
  for (const Reading& rows : alone) {
    const Levels reading = rows.first;
    const auto agree = [&](double x) {
      return Scale{reading}.ToUnit(x) == Scale{*levels}.ToUnit(x);
    };
    if ((agree(rows.second.least) && agree(rows.second.most)) || values.dtype == "bool") continue;
    const size_t row = agree(rows.second.least) ? rows.second.most_row : rows.second.least_row;
    const bool high = range.most > std::max(reading.minus, reading.plus);
    const double value = high ? range.most : range.least;
    Reject(
        "{}: the value is {:g}, which makes the coding {}, but {} is in the coding {}. Correct it, "
        "or give one --coding for all",
        PlaceOfValue(values, high ? range.most_row : range.least_row, value), value,
        LevelsText(*levels), values.Place(row), LevelsText(reading));
  }
  RefuseStrayValue(values, range, *levels);
  RefuseNegative(values, range, *levels, stored);
  return *levels;
}

}  // namespace

Levels ChooseLevels(Source& values, const Encoder& encoder, ValueRange& range,
                    const Progress& progress) {
  const EncoderOptions& options = encoder.options();
  const Patterns* stored = encoder.stored();
  if (values.bits) {  // These two only say what is so already.
    if (options.levels == kBipolar || options.levels == kUnitLevels)
      values.options_used.emplace("coding");
    return kBipolar;
  }
  const bool picture = values.medium == Coding::Medium::kPicture;
  if (picture && !options.levels) {
    const bool fixed = stored != nullptr && stored->coding.fixed_greys;
    const Levels greys = fixed ? Scale::Of(stored->coding).levels : kByteLevels;
    return (greys.plus > greys.minus) == encoder.light_ink() ? greys
                                                             : Levels{greys.plus, greys.minus};
  }
  const bool stated = values.levels && values.dtype != "bool";
  if (stored != nullptr && !options.levels && !stated)
    return LevelsForModel(values, encoder, range, progress);
  if (!picture) range = RangeOf(values, progress);
  if (options.levels) {
    // One coding for both sides is not meant for a side whose two values it would make equal.
    const Scale given{*options.levels};
    const bool merges = !options.cues && !range.greys && range.least < range.most &&
                        given.ToUnit(range.least) * given.ToUnit(range.most) > 0;
    if (!merges || !options.shared.contains("coding")) {
      values.options_used.emplace("coding");
      return given.levels;
    }
  }
  return values.levels ? *values.levels
                       : LevelsOfNewPatterns(values, range, options.threshold.has_value());
}

Scale ChooseScale(Source& values, const Encoder& encoder, ValueRange& range,
                  const Progress& progress) {
  const EncoderOptions& options = encoder.options();
  Scale scale{ChooseLevels(values, encoder, range, progress)};
  if (!std::isnormal(scale.levels.plus - scale.levels.minus)) {
    Reject("{} holds values from {} to {}. Scale them to 0..1", values.name, scale.levels.minus,
           scale.levels.plus);
  }
  if (const Patterns* stored = encoder.stored(); stored != nullptr && !values.bits) {
    // Among -1 and +1, 0 stays unknown unless the model's own grey levels lie between them.
    const bool masked = scale.levels == kBipolar && Scale::Of(stored->coding).levels != kBipolar;
    if (!masked) scale.threshold = stored->coding.threshold;
  }
  if (options.threshold) {
    const bool shared = options.shared.contains("threshold");
    if (shared && values.medium == Coding::Medium::kPicture) range = RangeOf(values, progress);
    const auto on_level = [&](double x) {
      return x == scale.levels.minus || x == scale.levels.plus;
    };
    // One threshold for both sides is meant for the side that has values between its levels.
    const bool crisp =
        values.bits || (shared && !range.greys && on_level(range.least) && on_level(range.most));
    const double unit = Scale{scale.levels}.ToUnit(*options.threshold);
    if (std::abs(unit) < 1) {
      values.options_used.emplace("threshold");
      if (!crisp) scale.threshold = unit;
    } else if (!crisp) {
      Reject(
          "--threshold {} is outside the scale of {}, which runs from {} to {}. Give a value "
          "between those, or one for each side: A,B",
          *options.threshold, values.name, std::min(scale.levels.minus, scale.levels.plus),
          std::max(scale.levels.minus, scale.levels.plus));
    }
  }
  for (const double extreme : {range.least, range.most}) {
    if (!options.cues || range.empty() || std::abs(scale.ToUnit(extreme)) <= kMaxCueValue) continue;
    Reject("{} holds the value {:g}, over the limit of {:g} on the scale of -1..+1. Scale it down",
           values.name, extreme, kMaxCueValue);
  }
  return scale;
}

}  // namespace robam
