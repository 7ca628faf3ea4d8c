#include "robam/media/builtin.h"

#include <algorithm>

#include "core/reject.h"
#include "io/pictures/picture.h"
#include "io/text.h"

namespace robam {

std::span<const BuiltinPairs> ListBuiltinPairs() {
  static constexpr BuiltinPairs kAll[] = {
      {"letters", "26 capital letters to small letters, 28x28"},
      {"hanzi", "200 common Chinese characters, brush style 53x40 to sans-serif 40x40"},
      {"shen-cruz", "3 pairs of 5x5 patterns, after the example of Shen and Cruz (2003)"},
  };
  return kAll;
}

namespace formats {
namespace {

constexpr std::pair<std::string_view, std::string_view> kEmbeddedFiles[] = {
#include "builtin_data.inc"
};

// No bytes if there is no such file.
Blob EmbeddedFile(const std::string& file, std::string_view name) {
  for (const auto& [embedded, bytes] : kEmbeddedFiles) {
    if (embedded == file) return Blob(std::string(name), std::string(bytes));
  }
  return Blob("");
}

}  // namespace

SourcePointer OpenBuiltin(std::string_view name, Side side) {
  const std::string stem = fmt::format("{}-{}", name, side == Side::kA ? 'a' : 'b');
  if (Blob art = EmbeddedFile(stem + ".txt", name); art.size() > 0) return OpenTextArt(art, {});
  const Blob strip = EmbeddedFile(stem + ".png", name);
  if (strip.size() == 0) return nullptr;

  // The glyphs stand one below another, in the order of the lines of NAME.txt.
  const Blob list = EmbeddedFile(fmt::format("{}.txt", name), name);
  std::vector<std::string> labels;
  LineReader lines(list);
  for (std::string line; lines.Next(line);) labels.push_back(line);
  const Matrix<float> grey = DecodePng(strip).grey;
  std::vector<double> bits(grey.size());
  std::ranges::transform(grey.values(), bits.begin(), [](float v) { return v == 0 ? 1.0 : -1.0; });
  SourceInfo info{.name = std::string(name),
                  .kind = SourceKind::kBits,
                  .rows = labels.size(),
                  .shape = {grey.rows() / labels.size(), grey.cols()}};
  return HoldRows(std::move(info), std::move(bits), std::move(labels));
}

}  // namespace formats
}  // namespace robam
