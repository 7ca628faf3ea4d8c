#include "report/results/figures_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "robam/cells.h"
#include "robam/support/text.h"

namespace robam::report {

std::string DecimalText(double value) {
  if (value > 0 && value < 0.0005) return "<0.001";
  return std::abs(value) >= 100 ? fmt::format("{:.0f}", value) : fmt::format("{:.3f}", value);
}

std::string SpreadText(const Statistic& value, size_t samples) {
  const int decimals = std::abs(value.mean) >= 100 ? 0 : 3;
  return DecimalText(value.mean) +
         (samples > 1 ? fmt::format(" ±{:.{}f}", value.spread, decimals) : "");
}

std::string PercentText(double fraction) {
  if (fraction > 0 && fraction < 0.0005) return "<0.1%";
  return fmt::format("{:.1f}%", fraction < 1 ? std::min(100 * fraction, 99.9) : 100);
}

std::string PercentSpreadText(const Statistic& fraction, size_t samples) {
  return PercentText(fraction.mean) +
         (samples > 1 ? fmt::format(" ±{:4.1f}", 100 * fraction.spread) : "");
}

std::string PoseText(const Record& moved) {
  const List& shift = moved["shift"].items();
  const int64_t turns = moved["turns"].integer(), down = shift[0].integer(),
                right = shift[1].integer();
  std::vector<std::string> parts;
  if (turns != 0) parts.push_back(Counted(turns, "turn"));
  if (down != 0) parts.push_back(fmt::format("{} {}", std::abs(down), down > 0 ? "down" : "up"));
  if (right != 0)
    parts.push_back(fmt::format("{} {}", std::abs(right), right > 0 ? "right" : "left"));
  return Join(parts);
}

std::string PosesText(PoseRange poses) {
  std::vector<std::string> parts;
  if (poses.turns) parts.emplace_back("any quarter turn");
  if (poses.shifts > 0) parts.push_back("any shift of up to " + Counted(poses.shifts, "pixel"));
  return parts.empty() ? "" : ", after " + Join(parts, " and ");
}

std::string RadiusText(double radius) {
  if (radius == std::trunc(radius)) return NumberText(radius);
  const double digit = std::pow(10, std::floor(std::log10(std::abs(radius))) - 3);
  return fmt::format("{:.4g}", std::floor(radius / digit) * digit);
}

std::string DamageText(const Pairs& pairs, Side side, double amount) {
  const Cells::Words& words = Cells(pairs, side).words();
  return fmt::format("{} {}{}{}", RadiusText(amount), words.damage, amount == 1 ? "" : "s",
                     words.of_what);
}

std::string UnitsText(const Pairs& pairs) {
  const std::string_view a = Cells(pairs, Side::kA).words().distances,
                         b = Cells(pairs, Side::kB).words().distances;
  const auto line = [&](std::string_view counted, std::string_view side) {
    return counted.empty() ? "" : fmt::format("Distances{} count {}.\n", side, counted);
  };
  return a == b ? line(a, "") : line(a, " on A") + line(b, " on B");
}

std::string DuplicatesText(const Pairs& pairs) {
  std::vector<std::string> sets;
  for (const std::vector<size_t>& equal : Duplicates(pairs, Side::kA)) {
    std::vector<std::string> names;
    for (const size_t pair : equal) {
      const bool namesake = pairs.Label(pair) == pairs.Label(equal[pair == equal.front()]);
      names.push_back(namesake ? fmt::format("{} (#{})", pairs.Label(pair), pair)
                               : pairs.Label(pair));
    }
    sets.push_back(Join(names, " = "));
  }
  return Join(sets, "; ");
}

Value NumberValue(double value) {
  const bool whole = value == std::trunc(value) && std::abs(value) <= 0x1p53;
  return whole ? Value(static_cast<int64_t>(value)) : Value(value);
}

List NumberList(std::span<const double> values) {
  List list;
  for (const double value : values) list.push_back(NumberValue(value));
  return list;
}

}  // namespace robam::report
