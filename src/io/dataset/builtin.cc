#include "robam/media/builtin.h"

#include "core/reject.h"
#include "io/embedded_files.h"
#include "io/lines.h"
#include "io/open.h"
#include "io/pictures/decoders.h"

namespace robam {

std::span<const BuiltinPairs> ListBuiltinPairs() {
  static constexpr BuiltinPairs kAll[] = {
      {"letters", "26 capital letters to small letters, 28x28"},
      {"hanzi", "200 common Chinese characters, brush style 53x40 to sans-serif 40x40"},
      {"shen-cruz", "3 pairs of 5x5 patterns, after the example of Shen and Cruz (2003)"},
  };
  return kAll;
}

namespace io {
namespace {

// No bytes if there is no such file.
ByteStore EmbeddedFile(const std::string& file, std::string_view name) {
  return ByteStore(std::string(name), std::string(EmbeddedBytes(file)));
}

}  // namespace

std::optional<Source> OpenBuiltin(std::string_view name, Side side) {
  const std::string stem = fmt::format("{}-{}", name, side == Side::kA ? 'a' : 'b');
  if (const ByteStore art = EmbeddedFile(stem + ".txt", name); art.size() > 0)
    return OpenTextArt(art, {});
  const ByteStore strip = EmbeddedFile(stem + ".png", name);
  if (strip.size() == 0) return std::nullopt;

  // The glyphs stand one below another, in the order of the lines of NAME.txt.
  const ByteStore list = EmbeddedFile(fmt::format("{}.txt", name), name);
  std::vector<std::string> labels;
  LineReader lines(list);
  for (std::string line; lines.Next(line);) labels.push_back(line);
  const Matrix<float> grey = DecodePicture(strip).grey;
  std::vector<std::string> marks(labels.size());
  const size_t size = grey.size() / labels.size();
  for (size_t k = 0; k < grey.size(); ++k) marks[k / size] += grey.data()[k] == 0 ? '#' : '.';
  Source source = SourceOf(std::move(marks), std::string(name));
  source.shape = {size / grey.cols(), grey.cols()};
  source.bits = true;
  source.names = SourceOf(std::move(labels), "").text;
  return source;
}

}  // namespace io
}  // namespace robam
