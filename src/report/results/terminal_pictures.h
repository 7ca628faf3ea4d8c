// Patterns and curves drawn with characters.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "robam/pairs.h"

namespace robam {

// A title, and then the lines of a picture.
using Panel = std::vector<std::string>;

// Whether patterns of this shape are pictures small enough to draw.
bool IsDrawable(const Patterns& patterns);

// A cue or state of one side, by its signs with 0 for unknown, or in grey if the side has levels.
Panel PanelOf(std::string_view title, const std::vector<float>& bits, const Pairs& pairs,
              Side side);

// Side by side, going on below where `columns` runs out.
std::string DrawPanels(const std::vector<Panel>& panels, size_t columns);

// "01?000"
template <typename T>
std::string BitString(std::span<T> values) {
  std::string text(values.size(), '?');
  for (size_t k = 0; k < text.size(); ++k) text[k] = "0?1"[1 + (values[k] > 0) - (values[k] < 0)];
  return text;
}

// A curve in one line of at most 40 bars.
std::string Sparkline(std::span<const double> curve);

}  // namespace robam
