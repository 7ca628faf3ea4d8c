#include "coding/levels.h"

#include <algorithm>

#include "coding/codec.h"
#include "core/reject.h"
#include "core/text.h"
#include "core/visit_numbers.h"
#include "kernels/passes/cue_passes.h"

namespace robam {
namespace {

// The type of the training data, or else the narrowest float that holds every value.
ElementType DecodedType(const Source& states, const Coding& coding,
                        const std::function<double(double)>& value_of) {
  std::vector<ElementType> types = {
      ElementType::Of<double>(), ElementType::Of<float>(),
      ElementType::Named(coding.medium > Coding::Medium::kPicture ? "int8" : coding.dtype)};
  const auto widen_for = [&](double unit) {
    while (!types.back().Holds(value_of(unit))) types.pop_back();
  };
  widen_for(-1);
  widen_for(1);
  if (HasUnknownBit(states)) widen_for(0);
  for (size_t row = 0; states.dtype != "int8" && row < states.rows; ++row) {
    VisitNumbers(states.numbers(row), [&](auto units) { std::ranges::for_each(units, widen_for); });
  }
  return types.back();
}

// Gives each of -1, 0 and +1 the bytes of its value.
template <typename Word>
void SpellStates(std::span<const int8_t> state, const void* values, void* out) {
  const auto* three = static_cast<const Word*>(values);
  const Word minus = three[0], unknown = three[1], plus = three[2];
  std::ranges::transform(state, static_cast<Word*>(out), [=](int8_t bit) {
    return bit > 0 ? plus : bit < 0 ? minus : unknown;
  });
}

Source DecodeLevels(const Source& states, const Encoder& encoder) {
  const Patterns& stored = *encoder.stored();
  const Scale scale = Scale::Of(stored.coding);
  const auto value_of = [scale](double unit) {
    return unit != 0 && !std::isnan(unit) ? scale.FromUnit(unit) : scale.is_identity() ? 0 : NAN;
  };
  const ElementType type = DecodedType(states, stored.coding, value_of);
  const std::vector<double> three = {value_of(-1), type.Holds(value_of(0)) ? value_of(0) : 0,
                                     value_of(1)};
  std::vector<double> spelled(3), values(states.width());
  Numbers::In(three).CopyAs(type, spelled.data());
  const auto read = [=](size_t row) mutable -> Numbers {
    const Numbers state = states.numbers(row);
    if (state.type != ElementType::Of<int8_t>()) {
      VisitNumbers(state,
                   [&](auto units) { std::ranges::transform(units, values.begin(), value_of); });
      return Numbers::In(values);
    }
    (type.bytes == 1   ? SpellStates<uint8_t>
     : type.bytes == 2 ? SpellStates<uint16_t>
     : type.bytes == 4
         ? SpellStates<uint32_t>
         : SpellStates<uint64_t>)({static_cast<const int8_t*>(state.data), state.size},
                                  spelled.data(), values.data());
    return {type, values.data(), state.size};
  };
  return {.rows = states.rows,
          .shape = stored.shape,
          .dtype = type.name(),
          .numbers = read,
          .levels = scale.levels};
}

}  // namespace

Codec LevelCodec(Coding::Medium medium, std::string_view name) {
  return {medium, name,
          [](const Source& values, const Encoder&, Asked) { return values.numbers != nullptr; },
          [](const Source& values, const Encoder&) { return values; }, DecodeLevels};
}

std::string LevelsText(Levels levels) {
  return levels == kBipolar ? "bipolar" : fmt::format("{}..{}", levels.minus, levels.plus);
}

std::optional<Levels> ParseLevels(std::string_view text) {
  if (text == "bipolar") return kBipolar;
  if (text == "binary") return kUnitLevels;
  for (const std::string_view between : {"..", "/", ":", "-"}) {
    const size_t at = text.find(between, 1);
    if (at == std::string_view::npos) continue;
    const auto minus = ParseNumber<double>(text.substr(0, at));
    const auto plus = ParseNumber<double>(text.substr(at + between.size()));
    if (minus && plus && std::isnormal(*plus - *minus)) return Levels{*minus, *plus};
  }
  return std::nullopt;
}

double Scale::ToUnit(double value) const {
  if (is_identity()) return value;
  const double unit = 2 * ((value - levels.minus) / (levels.plus - levels.minus)) - 1;
  if (threshold == 0) return unit;
  return (unit - threshold) / (unit > threshold ? 1 - threshold : 1 + threshold);
}

double Scale::FromUnit(double unit) const {
  if (unit == 1 || unit == -1) return unit > 0 ? levels.plus : levels.minus;
  if (is_identity()) return unit;
  const double centred = threshold + unit * (unit > 0 ? 1 - threshold : 1 + threshold);
  return levels.minus + (centred + 1) / 2 * (levels.plus - levels.minus);
}

template <typename Unit>
std::span<const Unit> RowScaler<Unit>::operator()(const Numbers& row) {
  units_.resize(row.size);
  const auto fill = [&](auto values, auto unit_of) {
    std::ranges::transform(values, units_.begin(), [&, unknown = unknown_](auto value) {
      return std::isnan(value) ? unknown : static_cast<Unit>(unit_of(value));
    });
  };
  VisitNumbers(row, [&]<typename T>(std::span<const T> values) {
    if (scale_.is_identity()) return fill(values, std::identity());
    if constexpr (sizeof(T) == 1) {
      while (of_bytes_.size() < 384) of_bytes_.push_back(scale_.ToUnit(of_bytes_.size() - 128.0));
      fill(values, [table = &of_bytes_[128]](int value) { return table[value]; });
    } else {
      fill(values, [scale = scale_](double value) { return scale.ToUnit(value); });
    }
  });
  return units_;
}
template class RowScaler<float>;
template class RowScaler<double>;

void ValueRange::Add(const ValueRange& other) {
  if (other.empty()) return;
  const double low = std::min(least, other.least), high = std::max(most, other.most);
  for (const double value : {least, most, other.least, other.most}) {
    greys = greys || other.greys || (low < value && value < high);
  }
  whole = whole && other.whole;
  if (other.least < least) least_row = other.least_row;
  if (other.most > most) most_row = other.most_row;
  least = low;
  most = high;
}

ValueRange RangeOfRow(const Numbers& row) {
  return VisitNumbers(row, []<typename T>(std::span<const T> values) {
    const auto [low, high, between] = kernels::ExtremesOf(values);
    ValueRange range{.least = low, .most = high, .greys = between};
    const auto is_whole = [](double value) { return !(value > std::floor(value)); };
    range.whole = is_whole(low) && is_whole(high);
    if (sizeof(T) > 1 && range.whole && range.greys)
      range.whole = std::ranges::all_of(values, is_whole);
    return range;
  });
}

ValueRange RangeOf(const Source& values, const Progress& progress,
                   const std::function<void(const ValueRange&)>& visit) {
  ValueRange all;
  const std::string stage = "checking " + values.name;
  for (size_t row = 0; row < values.rows; ++row) {
    if (row % 256 == 0 || values.folder) progress.Step(stage, row, values.rows);
    const Numbers numbers = values.numbers(row);
    ValueRange range = RangeOfRow(numbers);
    for (size_t k = 0; range.least == -HUGE_VAL || range.most == HUGE_VAL; ++k) {
      if (!std::isinf(numbers[k])) continue;
      Reject("{}: the value is infinite. Use a finite number, or in a cue NaN for unknown",
             values.Place(row, k));
    }
    range.least_row = range.most_row = row;
    if (visit) visit(range);
    all.Add(range);
  }
  return all;
}

bool HasUnknownBit(const Source& states) {
  for (size_t row = 0; row < states.rows; ++row) {
    const bool found = VisitNumbers(states.numbers(row), [&](auto units) {
      if (states.symbols)
        return std::ranges::any_of(units,
                                   [](double symbol) { return symbol != std::floor(symbol); });
      uint8_t zero = 0;
      for (const auto unit : units) zero |= unit == 0;
      return zero != 0;
    });
    if (found) return true;
  }
  return false;
}

}  // namespace robam
