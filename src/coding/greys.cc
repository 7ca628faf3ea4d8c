#include "coding/greys.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "coding/codec.h"
#include "coding/framing.h"
#include "coding/sources.h"
#include "core/reject.h"
#include "core/visit_numbers.h"
#include "robam/cells.h"

namespace robam {
namespace {

// The ends that are usual for such values, or else their own, so that nothing is cut off.
Levels EndsOfNewGreys(const Source& values, const ValueRange& range) {
  for (const Levels ends : {kUnitLevels, kBipolar, kByteLevels, Levels{0, 65535}}) {
    const bool within = range.least >= ends.minus && range.most <= ends.plus;
    if (range.empty() || (within && (ends.plus == 1 || range.most > ends.plus / 2))) return ends;
  }
  if (std::isnormal(range.most - range.least)) return {range.least, range.most};
  Reject("{} holds values from {} to {}. Give the range of its levels, as in --coding 0..255",
         values.name, range.least, range.most);
}

// A dark picture has a range of its own, so only a range that the model's cannot be is refused.
// Noise may take a cue far past the ends, but a pattern to be stored would be cut off there.
void RefuseOtherScale(const Source& values, const ValueRange& range, const Encoder& encoder) {
  const Coding& coding = encoder.stored()->coding;
  const Levels own = Scale::Of(coding).levels;
  const auto [low, high] = std::minmax(own.minus, own.plus);
  const double span = high - low;
  const double slack = encoder.options().cues ? 8 * span : span / (coding.grey_levels - 1) / 2;
  // As 0..1 is beside 0..255, and that beside 0..65535.
  const double speck = std::max(1.0, span / 256);
  const bool tiny = span >= 32 && range.least >= -speck && range.most <= speck &&
                    (range.least < 0 || range.most > 0);
  if (!tiny && range.least >= low - slack && range.most <= high + slack) return;
  Reject(
      "{} holds values from {:g} to {:g}, but the model's levels run over {}. Give --coding {} if "
      "they are on that scale, or else their own range",
      values.name, range.least, range.most, LevelsText(own), LevelsText(own));
}

Levels EndsOfGreys(Source& values, const Encoder& encoder, const Progress& progress) {
  const std::optional<Levels>& given = encoder.options().levels;
  if (values.bits || (values.medium == Coding::Medium::kPicture && !given)) {
    ValueRange unused;
    return ChooseLevels(values, encoder, unused, progress);
  }
  const ValueRange range = RangeOf(values, progress);
  if (given) values.options_used.emplace("coding");
  if (given || values.levels) return given ? *given : *values.levels;
  if (encoder.stored() == nullptr) return EndsOfNewGreys(values, range);
  RefuseOtherScale(values, range, encoder);
  return Scale::Of(encoder.stored()->coding).levels;
}

// Each value as a level from 0 to `top`, which need not be whole.
std::vector<double> LevelsOfRow(const Numbers& row, Levels ends, int top) {
  // A float that was meant for a whole level misses it by its own rounding.
  const double factor = top / (ends.plus - ends.minus), slack = top * 0x1p-22;
  std::vector<double> levels(row.size);
  VisitNumbers(row, [&](auto values) {
    std::ranges::transform(values, levels.begin(), [&](double value) {
      const double level = std::clamp<double>((value - ends.minus) * factor, 0, top);
      const double whole = std::floor(level + 0.5);
      return std::abs(level - whole) <= slack ? whole : static_cast<float>(level);
    });
  });
  return levels;
}

double ValueOfLevel(Levels ends, double level, int levels) {
  return std::lerp(ends.minus, ends.plus, level / (levels - 1));
}

}  // namespace

int GreyLevelsFor(Source& values, const Encoder& encoder) {
  if (const Patterns* stored = encoder.stored()) {
    const int kept = stored->coding.grey_levels;
    if (encoder.options().grey_levels == kept) values.options_used.emplace("levels");
    return kept;
  }
  const std::optional<int> given = encoder.options().grey_levels;
  if (!given || values.bits) return 2;
  // One number for both sides is meant for the side that has more than two values.
  if (*given > 2 && encoder.options().shared.contains("levels") && !RangeOf(values, {}).greys)
    return 2;
  values.options_used.emplace("levels");
  return *given;
}

Encoded EncodeGreys(Source& values, const Encoder& encoder, int levels, const Progress& progress) {
  const Levels ends = EndsOfGreys(values, encoder, progress);
  Encoded encoded{FramedPatterns(values, encoder, {ends}, progress)};
  Coding& coding = encoded.patterns.coding;
  coding.grey_levels = levels;
  coding.fixed_greys = values.medium == Coding::Medium::kPicture;
  const Cells cells(coding);
  SymbolTable table = RoomForCells(values.rows, values.width(), cells, values.name);

  // By the hash of a row's whole levels: the first such row, and the hash of its true ones.
  std::unordered_map<size_t, std::pair<size_t, size_t>> firsts;
  const auto hash = [](const std::vector<double>& row) {
    return std::hash<std::string_view>()(Numbers::In(row).bytes());
  };
  const std::string stage = "reading " + values.name;
  for (size_t row = 0; row < values.rows; ++row) {
    if (row % 16 == 0 || values.folder) progress.Step(stage, row, values.rows);
    std::vector<double> pixels = LevelsOfRow(values.numbers(row), ends, levels - 1);
    const size_t unrounded = hash(pixels);
    for (size_t k = 0; k < pixels.size(); ++k) {
      if (std::isnan(pixels[k])) {
        Reject("{}: the value is unknown, but a pattern to be stored needs every one. Fill it in",
               values.Place(row, k));
      }
      pixels[k] = std::floor(pixels[k] + 0.5);
    }
    table.SetRow(row, Numbers::In(pixels));
    const auto [first, its_hash] = firsts.try_emplace(hash(pixels), row, unrounded).first->second;
    if (its_hash != unrounded) encoded.merged.emplace_back(first, row);
  }
  encoded.patterns.bits = {std::move(table), cells};
  if (!encoded.merged.empty()) {
    const auto [first, second] = encoded.merged.front();
    values.warnings.push_back(Message("{} levels make {} and {} equal. Give more --levels", levels,
                                      values.Place(first), values.Place(second)));
  }
  return encoded;
}

Source GreyCues(Source& values, const Encoder& encoder, const Progress& progress) {
  const Levels ends = EndsOfGreys(values, encoder, progress);
  FramePictures(values, encoder, {ends}, progress);
  const int top = encoder.stored()->coding.grey_levels - 1;
  std::vector<uint8_t> bytes(256);
  std::iota(bytes.begin(), bytes.end(), 0);
  const std::vector<double> levels = LevelsOfRow(Numbers::In(bytes), ends, top);
  return SymbolRows(
      values, CappedSize(encoder.stored()->shape),
      [read = values.numbers, ends, top, marks = values.bits,
       of_byte = std::vector<float>(levels.begin(), levels.end())](size_t row,
                                                                   std::span<float> cue) {
        const Numbers numbers = read(row);
        if (numbers.type == ElementType::Of<uint8_t>()) {
          const std::span given(static_cast<const uint8_t*>(numbers.data), numbers.size);
          std::ranges::transform(given, cue.begin(), [&](uint8_t byte) { return of_byte[byte]; });
        } else {
          std::ranges::copy(LevelsOfRow(numbers, ends, top), cue.begin());
        }
        for (size_t k = 0; marks && k < cue.size(); ++k) cue[k] = numbers[k] == 0 ? NAN : cue[k];
      });
}

// Results take the type of the training data, rounded if that is whole, unless a pixel is unknown.
Source DecodeGreys(const Source& states, const Encoder& encoder) {
  const Coding& coding = encoder.stored()->coding;
  const Levels ends = Scale::Of(coding).levels;
  const bool crisp = states.dtype == "int8" || states.symbols;
  const ElementType own = ElementType::Named(coding.dtype);
  const bool whole = crisp && (own.kind == 'i' || own.kind == 'u') && own.Holds(ends.minus) &&
                     own.Holds(ends.plus) && std::abs(ends.plus - ends.minus) > 1;
  ElementType type = own.kind == 'f' && crisp ? own : ElementType::Of<double>();
  if (whole) type = !HasUnknownBit(states) ? own : own.bytes > 2 ? type : ElementType::Of<float>();
  // No number type here is narrower than a float's values.
  if (type.kind == 'f' && type.bytes < 4) type = ElementType::Of<float>();

  const auto read =
      [=, cells = Cells(coding), levels = coding.grey_levels,
       typed = std::vector<double>(CappedSize(encoder.stored()->shape))](size_t row) mutable {
        std::vector<double> pixels = SymbolsAt(states, row, cells);
        for (double& pixel : pixels) {
          pixel = crisp && pixel != std::floor(pixel) ? NAN : ValueOfLevel(ends, pixel, levels);
          if (whole) pixel = std::round(pixel);
        }
        Numbers::In(pixels).CopyAs(type, typed.data());
        return Numbers{type, typed.data(), pixels.size()};
      };
  return {.rows = states.rows,
          .shape = encoder.stored()->shape,
          .dtype = type.name(),
          .numbers = read,
          .levels = ends};
}

double GreyOfLevel(const Coding& coding, double level) {
  const Levels greys = coding.fixed_greys    ? Scale::Of(coding).levels
                       : HasLightInk(coding) ? kByteLevels
                                             : Levels{255, 0};
  return ValueOfLevel(greys, level, coding.grey_levels);
}

}  // namespace robam
