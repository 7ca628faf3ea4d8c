#include "report/results/terminal_pictures.h"

#include <algorithm>
#include <cmath>

#include "core/printable.h"
#include "robam/cells.h"

namespace robam {
namespace {

const char* Shade(double ink) {
  constexpr const char* kShades[] = {" ", "░", "▒", "▓", "█"};
  return std::isnan(ink) ? "?" : kShades[std::lround(4 * ink)];
}

}  // namespace

bool IsDrawable(const Patterns& patterns) {
  const Shape& shape = patterns.shape;
  return shape.size() == 2 && shape[0] <= 64 && shape[1] <= 64 && Cells(patterns.coding).has_bits();
}

// Up to 16 rows get a character a pixel, as in a textbook; taller
// pictures get two pixels a character, which also makes the pixels square.
Panel PanelOf(std::string_view title, const std::vector<float>& bits, const Pairs& pairs,
              Side side) {
  const Cells cells(pairs, side);
  const size_t top_level = cells.grey() ? cells.bits() : 0;
  const std::vector<double> values =
      top_level > 0 ? cells.Read<float>(bits) : std::vector<double>(bits.begin(), bits.end());
  const size_t columns = pairs.patterns(side).shape.back(), rows = values.size() / columns;
  const auto at = [&](size_t row, size_t column) {
    return row < rows ? values[row * columns + column] : -1;
  };
  const bool tall = rows > 16;
  Panel lines = {Printable(title)};
  for (size_t row = 0; row < rows; row += tall ? 2 : 1) {
    std::string& line = lines.emplace_back();
    for (size_t column = 0; column < columns; ++column) {
      const float top = at(row, column), bottom = at(row + 1, column);
      if (top_level > 0) {
        line += Shade((tall && row + 1 < rows ? (top + bottom) / 2 : top) / top_level);
      } else if (!tall) {
        line += top > 0 ? '#' : top < 0 ? '.' : '?';
      } else if (top > 0) {
        line += bottom > 0 ? "█" : "▀";
      } else {
        line += bottom > 0 ? "▄" : top == 0 || bottom == 0 ? "░" : " ";
      }
    }
  }
  return lines;
}

std::string DrawPanels(const std::vector<Panel>& panels, size_t columns) {
  constexpr size_t kGap = 3;
  std::string text;
  std::vector<std::string> band;
  size_t band_width = 0;
  const auto finish_band = [&] {
    for (const std::string& line : band)
      text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
    band.clear();
    band_width = 0;
  };
  for (const Panel& lines : panels) {
    const size_t width = std::max(DisplayWidth(lines.front()), DisplayWidth(lines.back()));
    if (band_width + width > columns) finish_band();
    band.resize(std::max(band.size(), lines.size()));
    for (size_t i = 0; i < lines.size(); ++i) {
      band[i] += std::string(band_width - DisplayWidth(band[i]), ' ') + lines[i];
    }
    band_width += width + kGap;
  }
  finish_band();
  return text;
}

std::string Sparkline(std::span<const double> curve) {
  constexpr const char* kBars[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  if (curve.empty()) return "";
  const auto [low, high] = std::ranges::minmax(curve);
  const size_t count = std::min<size_t>(curve.size(), 40);
  std::string line;
  for (size_t i = 0; i < count; ++i) {
    const double value = curve[count == 1 ? 0 : i * (curve.size() - 1) / (count - 1)];
    const double height = (value - low) / (high - low);
    line += kBars[height > 0 && height <= 1 ? std::lround(7 * height) : 0];
  }
  return line;
}

}  // namespace robam
