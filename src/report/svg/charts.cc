#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "report/svg/svg.h"

namespace robam::report {
namespace {

constexpr double kChartWidth = 480, kPlotLeft = 66, kPlotRight = kChartWidth - 20;
constexpr double kPlotHeight = 200;
constexpr const char* kGridLine = R"(stroke="#e2e2e2")";
constexpr const char* kLimitLine = R"(stroke="#555" stroke-width="1.5" stroke-dasharray="3 3")";

// Okabe and Ito's colours for colour-blind readers, less the yellow, which fades on white paper.
const char* StyleColour(size_t style) {
  constexpr const char* kColours[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                      "#e69f00", "#56b4e9", "#000000"};
  return kColours[style % std::size(kColours)];
}

std::string StyleStroke(std::optional<size_t> style) {
  constexpr const char* kDashes[] = {"none", "7 3", "2 2", "8 3 2 3"};
  if (!style) return kLimitLine;
  return fmt::format(R"(stroke="{}" stroke-width="1.6" stroke-dasharray="{}")", StyleColour(*style),
                     kDashes[*style % std::size(kDashes)]);
}

// Open shapes, so that series which coincide can all be seen.
void DrawMarker(Svg& svg, double x, double y, size_t style) {
  constexpr const char* kShapes[] = {"m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
                                     "m-3.5-3.5h7v7h-7z",
                                     "m0-5l4.5 8h-9z",
                                     "m0-5l5 5l-5 5l-5-5z",
                                     "m0 5l4.5-8h-9z",
                                     "m-4-4l8 8m0-8l-8 8",
                                     "m-5 0h10m-5-5v10",
                                     "m5 0l-8 4.5v-9z"};
  svg.Add(fmt::format(R"(<path d="M{:.1f} {:.1f}{}" fill="none" stroke="{}" stroke-width="1.4"/>)",
                      x, y, kShapes[style % std::size(kShapes)], StyleColour(style)));
}

struct Extent {
  double least = std::numeric_limits<double>::infinity(), most = -least;
  bool whole = true;

  void Add(double value) {
    least = std::min(least, value);
    most = std::max(most, value);
    whole = whole && value == std::trunc(value);
  }
};

// Maps values to coordinates, over a range that ends on round numbers.
class Axis {
 public:
  Axis(Extent extent, bool log, double begin, double end) : log_(log), begin_(begin), end_(end) {
    least_ = Warped(extent.least);
    most_ = Warped(extent.most);
    if (most_ - least_ <= 1e-9 * std::abs(most_)) most_ += std::max(1.0, 0.1 * std::abs(most_));
    const double rough = (most_ - least_) / 6, power = std::pow(10, std::floor(std::log10(rough)));
    step_ = power * (rough > 5 * power ? 10 : rough > 2 * power ? 5 : rough > power ? 2 : 1);
    if (log || extent.whole) step_ = std::max(step_, 1.0);
    constexpr double kSlack = 1e-9;
    least_ = step_ * std::floor(least_ / step_ + kSlack);
    most_ = step_ * std::ceil(most_ / step_ - kSlack);
  }

  double operator()(double value) const { return Place(Warped(value)); }

  std::vector<std::pair<double, std::string>> Ticks() const {
    std::vector<std::pair<double, std::string>> ticks;
    for (int64_t i = std::llround(least_ / step_); i <= std::llround(most_ / step_); ++i) {
      const double at = i * step_;
      ticks.emplace_back(Place(at), fmt::format("{:.5g}", log_ ? std::pow(10, at) : at));
    }
    return ticks;
  }

 private:
  // A fitness can reach the end of a double's range, where the ticks would overflow.
  double Warped(double value) const {
    const double bounded = std::clamp(value, -1e200, 1e200);
    return log_ ? std::log10(bounded) : bounded;
  }
  double Place(double at) const {
    return begin_ + (end_ - begin_) * (at - least_) / (most_ - least_);
  }

  bool log_;
  double begin_, end_, least_, most_, step_;
};

void DrawBottomAxis(Svg& svg, const Axis& x, double bottom, std::string_view label) {
  const auto ticks = x.Ticks();
  for (const auto& [at, text] : ticks) {
    svg.Line(at, Svg::kTop, at, bottom, kGridLine);
    svg.Text(at, bottom + 12, text, Svg::kMiddle);
  }
  svg.Text((ticks.front().first + ticks.back().first) / 2, bottom + 29, label, Svg::kMiddle);
}

void DrawSeries(Svg& svg, const Chart::Series& series, const Axis& x, const Axis& y) {
  const auto path = [&](const auto& points, double Chart::Point::*height) {
    std::string text;
    for (const Chart::Point& point : points) {
      text += fmt::format("{:.1f},{:.1f} ", x(point.x), y(point.*height));
    }
    return text;
  };
  const std::vector<Chart::Point>& points = series.points;
  if (series.style) {
    svg.Add(fmt::format(R"(<polygon points="{}{}" fill="{}" fill-opacity="0.15"/>)",
                        path(points, &Chart::Point::high),
                        path(std::vector(points.rbegin(), points.rend()), &Chart::Point::low),
                        StyleColour(*series.style)));
  }
  svg.Add(fmt::format(R"(<polyline points="{}" fill="none" {}/>)", path(points, &Chart::Point::y),
                      StyleStroke(series.style)));
  constexpr size_t kMostMarkers = 12;
  const size_t stride = (points.size() + kMostMarkers - 1) / kMostMarkers;
  for (size_t i = 0; series.style && i < points.size(); i += stride) {
    DrawMarker(svg, x(points[i].x), y(points[i].y), *series.style);
  }
}

// Returns the corner below and to the right of it.
std::pair<double, double> DrawLegend(Svg& svg, const std::vector<Chart::Series>& all, double top) {
  constexpr double kLeft = 12, kSample = 30;
  double x = kLeft, y = top, right = kChartWidth;
  for (const Chart::Series& series : all) {
    const double width = kSample + 17 + Svg::TextWidth(series.name);
    if (x > kLeft && x + width > kChartWidth) {
      x = kLeft;
      y += Svg::kLineHeight;
    }
    svg.Line(x, y, x + kSample, y, StyleStroke(series.style));
    if (series.style) DrawMarker(svg, x + kSample / 2, y, *series.style);
    svg.Text(x + kSample + 5, y, series.name);
    x += width;
    right = std::max(right, x);
  }
  return {right, y + Svg::kLineHeight};
}

}  // namespace

std::string ChartSvg(const Chart& chart) {
  Extent across, up;
  for (const Chart::Series& series : chart.series) {
    for (const Chart::Point& point : series.points) {
      across.Add(point.x);
      for (const double value : {point.low, point.high}) up.Add(value);
    }
  }
  if (across.least > across.most) across = up = {0, 1};
  if (chart.scale == Chart::Scale::kPercent) up.Add(100);
  if (chart.scale != Chart::Scale::kLogIfWide) up.Add(0);
  const bool log = up.least > 0 && up.most / 100 >= up.least;

  const double bottom = Svg::kTop + kPlotHeight;
  const Axis x(across, false, kPlotLeft, kPlotRight), y(up, log, bottom, Svg::kTop);
  Svg svg;
  DrawBottomAxis(svg, x, bottom, chart.x_label);
  for (const auto& [at, text] : y.Ticks()) {
    svg.Line(kPlotLeft, at, kPlotRight, at, kGridLine);
    svg.Text(kPlotLeft - 6, at, text, Svg::kEnd);
  }
  svg.Text(-(Svg::kTop + kPlotHeight / 2), 10, chart.y_label + (log ? " (log scale)" : ""),
           Svg::kMiddle, R"svg(transform="rotate(-90)")svg");
  for (const Chart::Series& series : chart.series) DrawSeries(svg, series, x, y);
  const auto [width, height] = DrawLegend(svg, chart.series, bottom + 52);
  return svg.Finish(chart.title, width, height);
}

std::string BarChartSvg(const BarChart& chart) {
  constexpr double kBarPitch = 24, kBarsWidth = 300;
  Extent extent;
  for (const double value : {0.0, chart.limit}) extent.Add(value);
  double left = 0, texts = 0;
  for (const BarChart::Bar& bar : chart.bars) {
    extent.Add(bar.value);
    left = std::max(left, 16 + Svg::TextWidth(bar.name));
    texts = std::max(texts, 16 + Svg::TextWidth(bar.text));
  }
  const double bottom = Svg::kTop + kBarPitch * (chart.bars.size() + 1);
  const Axis x(extent, false, left, left + kBarsWidth);
  Svg svg;
  DrawBottomAxis(svg, x, bottom, chart.label);
  double y = Svg::kTop + kBarPitch / 2;
  svg.Text(left - 6, y, chart.limit_name, Svg::kEnd);
  svg.Text(left + kBarsWidth + 8, y, fmt::format("{}", chart.limit));
  svg.Box(left, y - 8, x(chart.limit) - left, 16, R"(fill="#ccc")");
  for (const BarChart::Bar& bar : chart.bars) {
    y += kBarPitch;
    svg.Text(left - 6, y, bar.name, Svg::kEnd);
    svg.Box(left, y - 8, x(bar.value) - left, 16,
            fmt::format(R"(fill="{}")", StyleColour(bar.style)));
    svg.Text(left + kBarsWidth + 8, y, bar.text);
  }
  svg.Line(x(chart.limit), Svg::kTop, x(chart.limit), bottom, kLimitLine);
  return svg.Finish(chart.title, left + kBarsWidth + texts, bottom + 42);
}

}  // namespace robam::report
