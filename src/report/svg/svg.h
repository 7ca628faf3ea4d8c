// Figures as SVG. Each stands alone, and tells its series apart by shape as well as by colour.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "robam/media/picture_grid.h"

namespace robam::report {

// As text in HTML or SVG, within an element or a quoted attribute.
std::string Escaped(std::string_view text);

// The channels of a colour picture: 3 or 4 along the last of three axes, or 3 along the first.
// It is 0 for any other shape.
size_t ColourChannels(const Shape& shape);

class Svg {
 public:
  enum Anchor { kStart, kMiddle, kEnd };

  void Add(std::string_view markup) { body_.append(markup).append("\n"); }
  // `y` is the middle of the line.
  void Text(double x, double y, std::string_view text, Anchor anchor = kStart,
            std::string_view attributes = "");
  void Line(double x1, double y1, double x2, double y2, std::string_view attributes);
  void Box(double x, double y, double width, double height, std::string_view attributes);
  // Puts the title above everything, which begins at kTop. Widens to fit the title.
  std::string Finish(std::string_view title, double width, double height) const;

  // A generous estimate, since the font is the viewer's.
  static double TextWidth(std::string_view text);
  static constexpr double kTop = 30, kLineHeight = 17;

 private:
  std::string body_;
};

struct Chart {
  struct Point {
    double x, y, low, high;
    bool lower_bound = false;  // The true value may be higher.
  };
  struct Series {
    std::string name;
    std::optional<size_t> style;  // None for a limit, which is drawn in grey.
    std::vector<Point> points;    // In order of x.
  };
  // Of y. Any axis but one of percent is logarithmic where its values span decades.
  enum class Scale { kPercent, kFromZero, kFitted };

  std::string title, x_label, y_label;
  Scale scale = Scale::kFromZero;
  std::vector<Series> series;
  std::vector<std::string> x_names;  // If there are any, x is an index into them.
};
std::string ChartSvg(const Chart& chart);

struct BarChart {
  struct Bar {
    std::string name;
    size_t style;
    double value;
    std::string text;
    bool lower_bound = false;
  };
  std::string title, label;
  double ceiling = 0;
  std::vector<Bar> bars;
};
std::string BarChartSvg(const BarChart& chart);

}  // namespace robam::report
