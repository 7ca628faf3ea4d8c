// Grids of patterns. Each is a small PNG, since as vectors a page of noisy cues takes megabytes.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "report/svg/svg.h"
#include "robam/media/pattern_files.h"

namespace robam::report {
namespace {

// Added ink is the darker mark, so that the two differ in grey print too.
struct BitMark {
  const char* name;
  std::array<uint8_t, 3> colour;
};
constexpr BitMark kBitMarks[] = {{"ink added", {0xd5, 0x5e, 0x00}},
                                 {"ink missing", {0x8c, 0xcd, 0xf2}},
                                 {"unknown", {0xf0, 0xe4, 0x42}}};

std::string Base64(std::string_view bytes) {
  constexpr char kDigits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (size_t at = 0; at < bytes.size(); at += 3) {
    const size_t count = std::min<size_t>(3, bytes.size() - at);
    uint32_t group = 0;
    for (size_t i = 0; i < count; ++i) group |= static_cast<uint8_t>(bytes[at + i]) << (16 - 8 * i);
    for (size_t i = 0; i < 4; ++i) text += i <= count ? kDigits[group >> (18 - 6 * i) & 63] : '=';
  }
  return text;
}

// A flat pattern is folded into a square, and one of many axes as nearly as they allow.
std::pair<size_t, size_t> TilePixels(const PictureGrid::Row& row) {
  const Shape& shape = row.shape;
  if (const size_t channels = ColourChannels(shape)) {
    return shape[2] == channels ? std::pair(shape[0], shape[1]) : std::pair(shape[1], shape[2]);
  }
  const size_t bits = row.values.cols();
  size_t columns =
      shape.size() < 2 ? static_cast<size_t>(std::ceil(std::sqrt(bits))) : shape.back();
  for (size_t axis = shape.size(); axis > 2 && columns * columns * shape[axis - 2] < bits; --axis) {
    columns *= shape[axis - 2];
  }
  return {(bits + columns - 1) / columns, columns};
}

struct Tile {
  Matrix<uint8_t> pixels;  // Red, green and blue for each.
  size_t wrong_bits = 0;
};

// From 0 for black, which is +1, to 1 for white. Unknown is halfway.
float Lightness(float value) {
  return std::isnan(value) ? 0.5F : (1 - std::clamp(value, -1.0F, 1.0F)) / 2;
}

Tile DrawTile(const PictureGrid::Row& row, size_t column) {
  const auto [height, width] = TilePixels(row);
  const std::span<const float> values = row.values.Row(column);
  const size_t channels = ColourChannels(row.shape), area = height * width;
  Tile tile{{height, 3 * width, 255}};
  for (size_t k = 0; k < std::min(area, values.size()); ++k) {
    uint8_t* pixel = tile.pixels.data() + 3 * k;
    if (channels > 0) {
      const auto part = [&](size_t n) {
        return Lightness(values[row.shape[2] == channels ? k * channels + n : n * area + k]);
      };
      const float alpha = channels == 4 ? part(3) : 1;
      for (size_t n = 0; n < 3; ++n) pixel[n] = std::lround(255 * (1 - alpha * (1 - part(n))));
      continue;
    }
    const float value = std::clamp(values[k], -1.0F, 1.0F);
    if (std::isnan(value) || (!row.truth.empty() && value != row.truth(column, k))) {
      std::ranges::copy(kBitMarks[value > 0 ? 0 : value < 0 ? 1 : 2].colour, pixel);
      ++tile.wrong_bits;
    } else {
      const float steps = row.grey ? 255 : 8;  // Few shades of noise make a small file.
      std::fill_n(pixel, 3, std::lround(std::round(steps * Lightness(value)) * 255 / steps));
    }
  }
  return tile;
}

// Returns where it ends.
double DrawMarkKey(Svg& svg, double y) {
  double x = 8;
  for (const auto& [name, colour] : kBitMarks) {
    svg.Box(x, y - 5, 10, 10,
            fmt::format(R"(fill="#{:02x}{:02x}{:02x}")", colour[0], colour[1], colour[2]));
    svg.Text(x + 14, y, name);
    x += 18 + Svg::TextWidth(name);
  }
  return x;
}

}  // namespace

size_t ColourChannels(const Shape& shape) {
  if (shape.size() != 3) return 0;
  return shape[2] == 3 || shape[2] == 4 ? shape[2] : shape[0] == 3 ? 3 : 0;
}

std::string PictureGridSvg(const PictureGrid& grid) {
  constexpr double kTileWidth = 56, kTallestTile = 84, kTileGap = 6;
  double left = 0, pitch = kTileWidth + kTileGap;
  for (const PictureGrid::Row& row : grid.rows)
    left = std::max(left, 16 + Svg::TextWidth(row.name));
  for (const std::string& label : grid.labels) pitch = std::max(pitch, Svg::TextWidth(label) + 4);

  Svg svg;
  const auto centre = [&](size_t column) { return left + pitch * (column + 0.5); };
  for (size_t column = 0; column < grid.labels.size(); ++column) {
    svg.Text(centre(column), Svg::kTop + 4, grid.labels[column], Svg::kMiddle);
  }
  double y = Svg::kTop + Svg::kLineHeight;
  for (const PictureGrid::Row& row : grid.rows) {
    const auto [rows, columns] = TilePixels(row);
    const double scale = std::min(kTileWidth / columns, kTallestTile / rows);
    const double width = scale * columns, height = scale * rows;
    const bool has_notes = !row.truth.empty() || !row.notes.empty();
    svg.Text(left - 6, y + height / 2, row.name, Svg::kEnd);
    for (size_t column = 0; column < grid.labels.size(); ++column) {
      const Tile tile = DrawTile(row, column);
      const double x = centre(column) - width / 2;
      // Editors know only the attribute's value, and browsers only the style's.
      svg.Add(fmt::format(
          R"(<image x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" )"
          R"(image-rendering="optimizeSpeed" style="image-rendering:pixelated" xlink:href="{}"/>)",
          x, y, width, height, "data:image/png;base64," + Base64(EncodePng(tile.pixels, true))));
      svg.Box(x, y, width, height, R"(fill="none" stroke="#bbb" stroke-width="0.6")");
      if (!has_notes) continue;
      svg.Text(centre(column), y + height + 6,
               row.truth.empty()      ? row.notes[column]
               : tile.wrong_bits == 0 ? "exact"
                                      : fmt::format("{} wrong", tile.wrong_bits),
               Svg::kMiddle, R"(font-size="10")");
    }
    y += std::max(height, Svg::kLineHeight) + kTileGap + (has_notes ? 11 : 0);
  }
  double right = left + pitch * grid.labels.size();
  if (std::ranges::all_of(grid.rows, [](const auto& row) { return row.truth.empty(); })) {
    return svg.Finish(grid.title, right + 6, y);
  }
  right = std::max(right, DrawMarkKey(svg, y + 6));
  return svg.Finish(grid.title, right + 6, y + 20);
}

}  // namespace robam::report
