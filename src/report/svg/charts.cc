#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <span>

#include "core/text.h"
#include "report/svg/svg.h"

namespace robam::report {
namespace {

constexpr double kChartWidth = 480, kPlotLeft = 66, kPlotRight = kChartWidth - 20;
constexpr double kPlotHeight = 200;
constexpr const char* kGridLine = R"(stroke="#e2e2e2")";
constexpr const char* kLimitLine = R"(stroke="#555" stroke-width="1.5" stroke-dasharray="3 3")";

// Okabe and Ito's colours for colour-blind readers, less the yellow, which fades on white paper;
// then darker ones. Their number shares no factor with that of the markers or dashes.
const char* StyleColour(size_t style) {
  constexpr const char* kColours[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00",
                                      "#56b4e9", "#000000", "#882255", "#999933", "#332288",
                                      "#8c510a", "#44aa99", "#aa4499", "#117733", "#cc3344",
                                      "#778899", "#9467ee"};
  return kColours[style % std::size(kColours)];
}

std::string StyleStroke(std::optional<size_t> style) {
  constexpr const char* kDashes[] = {"none", "7 3", "2 2", "8 3 2 3"};
  if (!style) return kLimitLine;
  return fmt::format(R"(stroke="{}" stroke-width="1.6" stroke-dasharray="{}")", StyleColour(*style),
                     kDashes[*style % std::size(kDashes)]);
}

constexpr const char* kLowerBoundKey = "lower bound: the true value may be higher";

// It points up, or with `turn` 90 to the right.
void DrawArrow(Svg& svg, double x, double y, const char* colour, int turn = 0) {
  svg.Add(fmt::format(
      R"svg(<path class="lower-bound" d="M0 0v-12m-3.5 4l3.5-4l3.5 4" fill="none" )svg"
      R"svg(stroke="{}" stroke-width="1.4" transform="translate({:.1f} {:.1f}) rotate({})"/>)svg",
      colour, x, y, turn));
}

// Open shapes, so that series which cross can all be seen.
void DrawMarker(Svg& svg, double x, double y, size_t style, double size = 1) {
  constexpr const char* kShapes[] = {"m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
                                     "m-3.5-3.5h7v7h-7z",
                                     "m0-5l4.5 8h-9z",
                                     "m0-5l5 5l-5 5l-5-5z",
                                     "m0 5l4.5-8h-9z",
                                     "m-4-4l8 8m0-8l-8 8",
                                     "m-5 0h10m-5-5v10",
                                     "m5 0l-8 4.5v-9z"};
  svg.Add(fmt::format(R"svg(<path d="M0 0{}" fill="none" stroke="{}" stroke-width="{:.2f}" )svg"
                      R"svg(transform="translate({:.1f} {:.1f}) scale({:.2f})"/>)svg",
                      kShapes[style % std::size(kShapes)], StyleColour(style), 1.4 / size, x, y,
                      size));
}

// Whether the values span two decades, and a third of them would crowd the first tenth of a linear
// axis. Evenly spaced values never do, however many they are.
bool NeedsLogAxis(const std::vector<double>& values) {
  const auto [least, most] = std::ranges::minmax(values);
  const auto count_up_to = [&](double top) {
    return std::ranges::count_if(values, [&](double value) { return value > 0 && value <= top; });
  };
  return least >= 0 && count_up_to(most / 100) > 0 &&
         3 * count_up_to(most / 10) >= count_up_to(most);
}

// Maps values to coordinates, over a range that ends on round numbers.
class Axis {
 public:
  // On a log axis, 0 has a tick of its own below the others.
  Axis(const std::vector<double>& values, bool log, double begin, double end)
      : log_(log), begin_(begin), end_(end) {
    bool whole = true;
    for (const double value : values) {
      whole = whole && value == std::trunc(value);
      log_zero_ = log_zero_ || (log && value == 0);
      if (log && value == 0) continue;
      least_ = std::min(least_, Warped(value));
      most_ = std::max(most_, Warped(value));
    }
    if (most_ - least_ <= 1e-9 * std::abs(most_)) most_ += std::max(1.0, 0.1 * std::abs(most_));
    const double rough = (most_ - least_) / 6, power = std::pow(10, std::floor(std::log10(rough)));
    step_ = power * (rough > 5 * power ? 10 : rough > 2 * power ? 5 : rough > power ? 2 : 1);
    if (log || whole) step_ = std::max(step_, 1.0);
    constexpr double kSlack = 1e-9;
    least_ = step_ * (std::floor(least_ / step_ + kSlack) - log_zero_);
    most_ = step_ * std::ceil(most_ / step_ - kSlack);
  }

  double operator()(double value) const {
    return log_ && value == 0 ? begin_ : Place(Warped(value));
  }

  std::vector<std::pair<double, std::string>> Ticks() const {
    std::vector<std::pair<double, std::string>> ticks;
    for (int64_t i = std::llround(least_ / step_); i <= std::llround(most_ / step_); ++i) {
      const double at = i * step_;
      ticks.emplace_back(Place(at), fmt::format("{:.5g}", log_ ? std::pow(10, at) : at));
    }
    if (log_zero_) ticks.front().second = "0";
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

  bool log_, log_zero_ = false;
  double begin_, end_, least_ = std::numeric_limits<double>::infinity(), most_ = -least_, step_;
};

using AxisTicks = std::vector<std::pair<double, std::string>>;

// Returns the middle of the label's last line.
double DrawBottomAxis(Svg& svg, const AxisTicks& ticks, double bottom, std::string_view label) {
  for (const auto& [at, text] : ticks) {
    svg.Line(at, Svg::kTop, at, bottom, kGridLine);
    svg.Text(at, bottom + 16, text, Svg::kMiddle);
  }
  const double middle = (ticks.front().first + ticks.back().first) / 2;
  constexpr size_t kLabelColumns = 62;
  const std::string lines = Wrapped(label, kLabelColumns);
  double y = bottom + 19;
  for (const std::string_view line : SplitTrimmed(lines, '\n')) {
    svg.Text(middle, y += 14, line, Svg::kMiddle);
  }
  return y;
}

// Series often coincide, above all at 100%. There they take turns along the line, and their markers
// lie one around another.
class SeriesPainter {
 public:
  SeriesPainter(Svg& svg, const Axis& x, const Axis& y) : svg_(svg), x_(x), y_(y) {}

  // Returns whether any markers share a point.
  bool Draw(const std::vector<Chart::Series>& all) && {
    for (const Chart::Series& series : all) DrawBand(series);
    for (const Chart::Series& series : all) DrawLine(series);
    for (const auto& [path, styles] : segments_) {
      constexpr size_t kDash = 7;
      for (size_t turn = 0; styles.size() > 1 && turn < styles.size(); ++turn) {
        svg_.Add(fmt::format(
            R"(<path d="M{}" stroke="{}" stroke-width="2.4" stroke-dasharray="0 {} {} {}"/>)", path,
            StyleColour(styles[turn]), kDash * turn, kDash, kDash * (styles.size() - 1 - turn)));
      }
    }
    for (const auto& [pixel, marks] : marks_) {
      const double growth = std::min(0.7, 2.4 / marks.size());
      for (size_t turn = 0; turn < marks.size(); ++turn) {
        const auto& [point, style] = marks[turn];
        const double size = 1 + growth * turn;
        DrawMarker(svg_, x_(point.x), y_(point.y), style, size);
        if (point.lower_bound)
          DrawArrow(svg_, x_(point.x), y_(point.y) - 4 * size, StyleColour(style));
      }
    }
    return std::ranges::any_of(marks_, [](const auto& entry) { return entry.second.size() > 1; });
  }

  // The room that this needs on either side of the axis.
  static constexpr double kInset = 24;

 private:
  std::string Path(std::span<const Chart::Point> points, double Chart::Point::*height) const {
    std::string text;
    for (const Chart::Point& point : points) {
      text += fmt::format("{:.1f},{:.1f} ", x_(point.x), y_(point.*height));
    }
    return text;
  }

  void DrawBand(const Chart::Series& series) {
    const std::vector<Chart::Point>& points = series.points;
    if (!series.style) return;
    svg_.Add(fmt::format(R"(<polygon points="{}{}" fill="{}" fill-opacity="0.15"/>)",
                         Path(points, &Chart::Point::high),
                         Path(std::vector(points.rbegin(), points.rend()), &Chart::Point::low),
                         StyleColour(*series.style)));
  }

  void DrawLine(const Chart::Series& series) {
    const std::span points = series.points;
    svg_.Add(fmt::format(R"(<polyline points="{}" fill="none" {}/>)",
                         Path(points, &Chart::Point::y), StyleStroke(series.style)));
    constexpr size_t kMostMarkers = 12;
    const size_t stride = (points.size() + kMostMarkers - 1) / kMostMarkers;
    for (size_t i = 0; series.style && i < points.size(); ++i) {
      if (i > 0)
        segments_[Path(points.subspan(i - 1, 2), &Chart::Point::y)].push_back(*series.style);
      if (i % stride != 0) continue;
      marks_[{std::lround(x_(points[i].x)), std::lround(y_(points[i].y) / 2)}].emplace_back(
          points[i], *series.style);
    }
  }

  Svg& svg_;
  const Axis &x_, &y_;
  std::map<std::string, std::vector<size_t>> segments_;
  std::map<std::pair<int64_t, int64_t>, std::vector<std::pair<Chart::Point, size_t>>> marks_;
};

// Returns the corner below and to the right of it.
std::pair<double, double> DrawLegend(Svg& svg, const std::vector<Chart::Series>& all, double top) {
  constexpr double kLeft = 12, kSample = 30;
  double x = kLeft, y = top, right = kChartWidth;
  bool any_bound = false;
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
    any_bound = any_bound || std::ranges::any_of(series.points, &Chart::Point::lower_bound);
  }
  if (any_bound) {
    y += Svg::kLineHeight;
    DrawArrow(svg, kLeft + kSample / 2, y + 6, "#555");
    svg.Text(kLeft + kSample + 5, y, kLowerBoundKey);
  }
  return {right, y + Svg::kLineHeight};
}

}  // namespace

std::string ChartSvg(const Chart& chart) {
  std::vector<double> across, up;
  for (const Chart::Series& series : chart.series) {
    for (const Chart::Point& point : series.points) {
      across.push_back(point.x);
      up.insert(up.end(), {point.low, point.y, point.high});
    }
  }
  if (across.empty()) across = up = {0, 1};
  const bool x_log = chart.x_names.empty() && NeedsLogAxis(across);
  const bool y_log = chart.scale != Chart::Scale::kPercent && NeedsLogAxis(up);
  if (chart.scale == Chart::Scale::kPercent) up.push_back(100);
  if (chart.scale != Chart::Scale::kFitted && !y_log) up.push_back(0);
  const auto scaled = [](const std::string& label, bool log) {
    return label + (log ? " (log scale)" : "");
  };

  constexpr double kHeadroom = 14, kInset = SeriesPainter::kInset;
  const double bottom = Svg::kTop + kHeadroom + kPlotHeight;
  const Axis x(across, x_log, kPlotLeft + kInset, kPlotRight - kInset);
  const Axis y(up, y_log, bottom, Svg::kTop + kHeadroom);
  AxisTicks ticks = chart.x_names.empty() ? x.Ticks() : AxisTicks();
  for (const std::string& name : chart.x_names) ticks.emplace_back(x(ticks.size()), name);
  Svg svg;
  const double label = DrawBottomAxis(svg, ticks, bottom, scaled(chart.x_label, x_log));
  for (const auto& [at, text] : y.Ticks()) {
    svg.Line(kPlotLeft, at, kPlotRight, at, kGridLine);
    svg.Text(kPlotLeft - 6, at, text, Svg::kEnd);
  }
  svg.Text(-(bottom - kPlotHeight / 2), 10, scaled(chart.y_label, y_log), Svg::kMiddle,
           R"svg(transform="rotate(-90)")svg");
  const bool crowded = SeriesPainter(svg, x, y).Draw(chart.series);
  const auto [width, height] = DrawLegend(svg, chart.series, label + 23);
  if (!crowded) return svg.Finish(chart.title, width, height);
  svg.Text(12, height, "Markers that lie one around another share one point.", Svg::kStart,
           R"(fill="#555")");
  return svg.Finish(chart.title, width, height + Svg::kLineHeight);
}

std::string BarChartSvg(const BarChart& chart) {
  constexpr double kBarPitch = 24, kBarsWidth = 300;
  std::vector<double> lengths = {0, chart.ceiling};
  double left = 0, texts = 0;
  for (const BarChart::Bar& bar : chart.bars) {
    lengths.push_back(bar.value);
    left = std::max(left, 16 + Svg::TextWidth(bar.name));
    texts = std::max(texts, 24 + Svg::TextWidth(bar.text));
  }
  const double bottom = Svg::kTop + kBarPitch * (chart.bars.size() + 1);
  const Axis x(lengths, false, left, left + kBarsWidth);
  Svg svg;
  double last_line = DrawBottomAxis(svg, x.Ticks(), bottom, chart.label);
  double y = Svg::kTop + kBarPitch / 2;
  svg.Text(left - 6, y, "ceiling", Svg::kEnd);
  svg.Text(left + kBarsWidth + 16, y, fmt::format("{}", chart.ceiling));
  svg.Box(left, y - 8, x(chart.ceiling) - left, 16, R"(fill="#ccc")");
  for (const BarChart::Bar& bar : chart.bars) {
    y += kBarPitch;
    svg.Text(left - 6, y, bar.name, Svg::kEnd);
    const char* colour = StyleColour(bar.style);
    svg.Box(left, y - 8, x(bar.value) - left, 16,
            fmt::format(R"(fill="{0}" stroke="{0}" fill-opacity="{1}")", colour,
                        bar.lower_bound ? 0.2 : 1));
    if (bar.lower_bound) DrawArrow(svg, x(bar.value), y, colour, 90);
    svg.Text(left + kBarsWidth + 16, y, bar.text);
  }
  svg.Line(x(chart.ceiling), Svg::kTop, x(chart.ceiling), bottom, kLimitLine);
  if (std::ranges::any_of(chart.bars, &BarChart::Bar::lower_bound)) {
    last_line += Svg::kLineHeight + 3;
    svg.Box(left, last_line - 5, 14, 10, R"(fill="#555" stroke="#555" fill-opacity="0.2")");
    DrawArrow(svg, left + 14, last_line, "#555", 90);
    svg.Text(left + 32, last_line, kLowerBoundKey);
  }
  return svg.Finish(chart.title, left + kBarsWidth + std::max(texts, 48.0), last_line + 13);
}

}  // namespace robam::report
