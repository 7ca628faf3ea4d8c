// Grids of patterns. Each is a small PNG, since as vectors a page of noisy cues takes megabytes.
#include <fmt/core.h>
#include <png.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>

#include "report/svg/svg.h"

namespace robam::report {
namespace {

// The palette is the greys from paper to ink, and then the marks. Added ink is the darker mark, so
// that the two differ in grey print too.
int PaletteGreys(const PictureGrid::Row& row) { return row.grey ? 128 : 9; }
struct BitMark {
  const char* name;
  std::array<uint8_t, 3> colour;
};
constexpr BitMark kBitMarks[] = {{"ink added", {0xd5, 0x5e, 0x00}},
                                 {"ink missing", {0x8c, 0xcd, 0xf2}},
                                 {"unknown", {0xf0, 0xe4, 0x42}}};

std::string Base64(std::span<const uint8_t> bytes) {
  constexpr char kDigits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (size_t at = 0; at < bytes.size(); at += 3) {
    const size_t count = std::min<size_t>(3, bytes.size() - at);
    uint32_t group = 0;
    for (size_t i = 0; i < count; ++i) group |= bytes[at + i] << (16 - 8 * i);
    for (size_t i = 0; i < 4; ++i) text += i <= count ? kDigits[group >> (18 - 6 * i) & 63] : '=';
  }
  return text;
}

std::string PaletteImageUrl(const Matrix<uint8_t>& pixels, int greys) {
  std::vector<uint8_t> palette;
  for (int grey = 0; grey < greys; ++grey) {
    palette.insert(palette.end(), 3, 255 - 255 * grey / (greys - 1));
  }
  for (const BitMark& mark : kBitMarks) {
    palette.insert(palette.end(), mark.colour.begin(), mark.colour.end());
  }
  png_image image{.version = PNG_IMAGE_VERSION,
                  .width = static_cast<png_uint_32>(pixels.cols()),
                  .height = static_cast<png_uint_32>(pixels.rows()),
                  .format = PNG_FORMAT_RGB_COLORMAP,
                  .colormap_entries = static_cast<png_uint_32>(palette.size() / 3)};
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::vector<uint8_t> bytes(size);
  if (png_image_write_to_memory(&image, bytes.data(), &size, 0, pixels.data(), 0, palette.data()) ==
      0) {
    throw std::runtime_error(fmt::format("cannot draw a pattern: {}", image.message));
  }
  return "data:image/png;base64," + Base64(std::span(bytes).first(size));
}

// A flat pattern is folded into a square.
std::pair<size_t, size_t> TilePixels(const PictureGrid::Row& row) {
  const size_t bits = row.values.cols();
  const size_t columns =
      row.shape.size() < 2 ? static_cast<size_t>(std::ceil(std::sqrt(bits))) : row.shape.back();
  return {(bits + columns - 1) / columns, columns};
}

struct Tile {
  Matrix<uint8_t> pixels;
  size_t wrong_bits = 0;
};

Tile DrawTile(const PictureGrid::Row& row, size_t column) {
  const auto [height, width] = TilePixels(row);
  Tile tile{{height, width}};
  for (size_t bit = 0; bit < row.values.cols(); ++bit) {
    const float value = std::clamp(row.values(column, bit), -1.0f, 1.0f);
    const bool wrong = std::isnan(value) || (!row.truth.empty() && value != row.truth(column, bit));
    const int mark = value > 0 ? 0 : value < 0 ? 1 : 2;
    tile.wrong_bits += wrong;
    tile.pixels.data()[bit] =
        wrong ? PaletteGreys(row) + mark : std::lround((value + 1) / 2 * (PaletteGreys(row) - 1));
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
          x, y, width, height, PaletteImageUrl(tile.pixels, PaletteGreys(row))));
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
