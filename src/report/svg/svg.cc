#include "report/svg/svg.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/printable.h"

namespace robam::report {

std::string Escaped(std::string_view text) {
  std::string escaped;
  // XML has no way to write most control characters, so they are spelt out.
  for (const char c : Printable(text)) {
    const bool special = std::string_view("&<>\"'").find(c) != std::string_view::npos;
    escaped += special ? fmt::format("&#{};", int{c}) : std::string(1, c);
  }
  return escaped;
}

void Svg::Text(double x, double y, std::string_view text, Anchor anchor,
               std::string_view attributes) {
  constexpr const char* kAnchorNames[] = {"start", "middle", "end"};
  constexpr double kMiddleToBaseline = 4;
  Add(fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}" {}>{}</text>)", x,
                  y + kMiddleToBaseline, kAnchorNames[anchor], attributes, Escaped(text)));
}

void Svg::Line(double x1, double y1, double x2, double y2, std::string_view attributes) {
  Add(fmt::format(R"(<path d="M{:.1f} {:.1f}L{:.1f} {:.1f}" {}/>)", x1, y1, x2, y2, attributes));
}

void Svg::Box(double x, double y, double width, double height, std::string_view attributes) {
  Add(fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" {}/>)", x, y, width,
                  height, attributes));
}

std::string Svg::Finish(std::string_view title, double width, double height) const {
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" )"
      R"(width="{0:.0f}" height="{1:.0f}" viewBox="0 0 {0:.0f} {1:.0f}" role="img" )"
      R"(font-family="Helvetica, Arial, sans-serif" font-size="12" fill="#1a1a1a">)"
      R"(<title>{2}</title><rect width="100%" height="100%" fill="#fff"/>)"
      R"(<text x="8" y="17" font-weight="bold">{2}</text>)"
      "\n{3}</svg>\n",
      std::max(width, 16 + TextWidth(title)), height, Escaped(title), body_);
}

double Svg::TextWidth(std::string_view text) { return 6.8 * DisplayWidth(Printable(text)); }

}  // namespace robam::report
