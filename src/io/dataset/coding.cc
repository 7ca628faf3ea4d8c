#include "io/dataset/coding.h"

#include <algorithm>

#include "core/reject.h"

namespace robam::formats {
namespace {

constexpr Levels kWordLevels = {0, 65535};

bool IsUnsignedType(std::string_view dtype) { return dtype.starts_with('u') || dtype == "bool"; }

Levels TrainingLevels(const SourceInfo& info, const Survey& survey, const Reading& reading) {
  if (info.kind == SourceKind::kBits) return kBipolar;
  if (info.kind == SourceKind::kPictures) return PictureLevels(reading.light_ink.value_or(false));
  if (info.levels) return *info.levels;
  if (reading.levels) {
    // One coding for both sides is not meant for a side whose two values it would make equal.
    const Scale given{*reading.levels};
    const bool merges = !survey.greys && survey.least < survey.most &&
                        given.ToUnit(survey.least) * given.ToUnit(survey.most) > 0;
    if (!merges || !reading.levels_shared) return *reading.levels;
  }
  if (survey.empty()) return kBipolar;
  if (survey.least == 1 && survey.most == 1 && !IsUnsignedType(info.dtype)) return kBipolar;
  if (survey.least >= 0 && survey.most <= 1) return kUnitLevels;
  if (!survey.greys && survey.least < survey.most && !(survey.least == -1 && survey.most == 0)) {
    return {survey.least, survey.most};
  }
  // Values lie round 0, unlike grey levels that noise or resampling took a little below it.
  const bool centred = survey.most < -3 * survey.least && -survey.least < 3 * survey.most;
  if (centred || survey.trits()) return kBipolar;
  // A standard range must be used beyond its middle, or every pattern would come out blank.
  for (const Levels levels : {kByteLevels, kWordLevels}) {
    const bool used = survey.most > levels.plus / 2 || (reading.threshold && info.dtype == "uint8");
    if (survey.least >= 0 && survey.most <= levels.plus && used) return levels;
  }
  if (reading.threshold && survey.least < survey.most) return {survey.least, survey.most};
  Reject(
      "{0} holds values from {1} to {2}, which is none of -1/+1, 0..1 and 0..255. Give the range, "
      "as in --coding {3}..{2}, or a --threshold",
      info.name, survey.least, survey.most, survey.least < survey.most ? survey.least : 0);
}

// Whether values that pass the middle of the model's range are in its coding, noise and all.
bool FitsModelRange(const Survey& survey, double low, double high) {
  const double range = high - low;
  if (survey.most <= low + range / 2) return false;
  if (survey.least >= low && survey.most <= high) return true;
  // Whole numbers that only pass the top are on a larger scale, as 16-bit levels are for 8.
  if (survey.integers && survey.least >= low) return false;
  // Noisy 0/1 and noisy -1/+1 look alike, but nothing else looks like noisy 0..255.
  const double slack = range >= 32 ? 16 * range : range / 2;
  return survey.least > low - slack && survey.most < high + slack;
}

}  // namespace

void Survey::Add(std::span<const double> values) {
  for (const double value : values) {
    if (value == least || value == most || std::isnan(value)) continue;
    greys = greys || least < most;
    integers = integers && value == std::floor(value);
    least = std::min(least, value);
    most = std::max(most, value);
  }
}

void ReadFinite(Source& source, size_t row, std::span<double> values) {
  source.Read(row, values);
  const auto found = std::ranges::find_if(values, [](double value) { return std::isinf(value); });
  if (found == values.end()) return;
  Reject("{}: the value is infinite. Use a finite number, or in a cue NaN for unknown",
         source.PlaceOfValue(row, found - values.begin()));
}

double Scale::ToUnit(double value) const {
  if (levels == kBipolar && threshold == 0) return value;
  const double unit = 2 * ((value - levels.minus) / (levels.plus - levels.minus)) - 1;
  return (unit - threshold) / (unit > threshold ? 1 - threshold : 1 + threshold);
}

double Scale::FromUnit(double unit) const {
  if (unit == 1 || unit == -1) return unit > 0 ? levels.plus : levels.minus;
  if (levels == kBipolar && threshold == 0) return unit;
  const double centred = threshold + unit * (unit > 0 ? 1 - threshold : 1 + threshold);
  return levels.minus + (centred + 1) / 2 * (levels.plus - levels.minus);
}

Scale ScaleOf(const Coding& coding) { return {{coding.minus, coding.plus}, coding.threshold}; }

Levels PictureLevels(bool light_ink) { return light_ink ? kByteLevels : Levels{255, 0}; }

Coding TrainingCoding(const SourceInfo& info, const Survey& survey, const Reading& reading) {
  // Where a cue would be in doubt, as 0 and 1 are for a -1/+1 model, pairs are not: no bit of
  // theirs is unknown.
  if (const auto& known = reading.known;
      known && !reading.threshold &&
      (info.kind != SourceKind::kNumbers || info.levels || reading.levels ||
       InferCueLevels(survey, info.dtype, *known))) {
    const auto [levels, threshold] = CueScale(info, survey, reading, *known);
    return {.minus = levels.minus, .plus = levels.plus, .threshold = threshold};
  }
  const Levels levels = TrainingLevels(info, survey, reading);
  if (!std::isnormal(levels.plus - levels.minus)) {
    Reject("{} holds values from {} to {}. Scale them to 0..1", info.name, levels.minus,
           levels.plus);
  }
  const bool picture = info.kind == SourceKind::kPictures;
  Coding coding{.medium = picture ? Coding::Medium::kPicture : Coding::Medium::kArray,
                .minus = levels.minus,
                .plus = levels.plus,
                .dtype = info.kind == SourceKind::kBits ? "int8" : info.dtype};
  // One threshold for both sides is meant for the side that has values between its levels.
  const auto on_level = [&](double value) { return value == levels.minus || value == levels.plus; };
  const bool crisp = !survey.greys && on_level(survey.least) && on_level(survey.most);
  if (!reading.threshold || (reading.threshold_shared && crisp)) return coding;
  coding.threshold = Scale{levels}.ToUnit(*reading.threshold);
  if (!(std::abs(coding.threshold) < 1)) {
    Reject(
        "--threshold {} is outside the scale of {}, which runs from {} to {}. Give a value "
        "between those, or one for each side: A,B",
        *reading.threshold, info.name, std::min(levels.minus, levels.plus),
        std::max(levels.minus, levels.plus));
  }
  return coding;
}

std::optional<Levels> InferCueLevels(const Survey& survey, std::string_view dtype,
                                     const Coding& model) {
  const Levels own = ScaleOf(model).levels;
  const double low = std::min(own.minus, own.plus), high = std::max(own.minus, own.plus);
  const bool uniform = survey.least == survey.most, no_negatives = survey.least >= 0;
  if (survey.empty()) return own;
  if (own == kBipolar) {
    if (!no_negatives) return own;
    if (IsUnsignedType(dtype) && survey.most <= 1) return kUnitLevels;
    if (uniform && survey.most < 32) return own;
    // Without a negative value, 0 may mean -1 or unknown.
    if (survey.most <= 1) return std::nullopt;
  } else {
    if (survey.trits() && !no_negatives) return kBipolar;
    if (FitsModelRange(survey, low, high)) return own;
    if (uniform && survey.least >= low && survey.most <= high && survey.most != 1) return own;
    if (no_negatives && survey.most <= 1) return kUnitLevels;
    if (survey.least >= -1 && survey.least <= -0.5 && survey.most <= 1) return kBipolar;
  }
  if (no_negatives && survey.most <= 255 && (survey.most >= 32 || dtype == "uint8")) {
    if (low == 0 && high == 255) return own;
    if (survey.most >= 128 || (survey.most >= 32 && high <= 1)) return kByteLevels;
  }
  if (dtype == "uint16" && survey.most > kWordLevels.plus / 2) return kWordLevels;
  return std::nullopt;
}

Scale CueScale(const SourceInfo& info, const Survey& survey, const Reading& reading,
               const Coding& model) {
  if (info.kind == SourceKind::kBits) return {};
  const bool from_pictures = model.medium == Coding::Medium::kPicture;
  if (info.kind == SourceKind::kPictures) {
    const bool light = reading.light_ink.value_or(from_pictures && model.plus > model.minus);
    return {PictureLevels(light), model.threshold};
  }
  std::optional<Levels> levels = info.levels ? info.levels : reading.levels;
  if (!levels) levels = InferCueLevels(survey, info.dtype, model);
  const Levels own = ScaleOf(model).levels;
  if (!levels) {
    const bool binary = !survey.greys && survey.least == 0 && survey.most == 1;
    Reject(
        "{} holds {}, but the model's coding is {}, so it can be read in two ways. Give --coding "
        "bipolar if 0 means unknown, or --coding {} for the values that mean -1 and +1",
        info.name,
        binary ? "only 0 and 1"
               : fmt::format("values from {:g} to {:g}", survey.least, survey.most),
        own == kBipolar ? "-1/+1" : LevelsText(own),
        LevelsText(own == kBipolar ? kUnitLevels : own));
  }
  // In a -1/+1 cue 0 stays unknown, unless it is one grey level among those of a -1/+1 model.
  const bool masked = levels == kBipolar && (own != kBipolar || survey.trits());
  return {*levels, masked ? 0 : model.threshold};
}

}  // namespace robam::formats
