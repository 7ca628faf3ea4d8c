// Patterns and curves drawn with characters.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "robam/pairs.h"

namespace robam {

struct Panel {
  template <typename T>
  Panel(std::string panel_title, std::span<T> panel_values, Shape panel_shape)
      : title(std::move(panel_title)),
        values(panel_values.begin(), panel_values.end()),
        shape(std::move(panel_shape)) {}

  std::string title;
  std::vector<float> values;  // Drawn by sign; 0 is unknown.
  Shape shape;
  size_t top_level = 0;  // If set, the values are grey levels up to it, and NaN is unknown.
};

// Whether patterns of this shape are pictures small enough to draw.
bool IsDrawable(const Patterns& patterns);

// A cue or state of one side, in grey if the side has levels.
Panel PanelOf(std::string title, const std::vector<float>& bits, const Pairs& pairs, Side side);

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
