#include "io/pictures/picture.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "coding/greys.h"
#include "coding/sources.h"
#include "core/text.h"
#include "io/pictures/decoders.h"
#include "io/pictures/own_greys.h"

namespace robam::io {
namespace {

void TurnUpright(Matrix<float>& grey, unsigned orientation) {
  const bool mirror = orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
  const bool invert = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  if (invert) std::ranges::reverse(grey.values());  // Which also mirrors it.
  for (size_t row = 0; mirror != invert && row < grey.rows(); ++row)
    std::ranges::reverse(grey.Row(row));
  if (orientation >= 5 && orientation <= 8) grey = grey.Transposed();
}

// Undoes the rounding in robam's own picture of grey levels. The middle grey is unknown if it
// stands for no level, or if there is no other.
void RestoreLevels(const Coding& coding, bool cue, std::span<float> greys) {
  std::map<double, double> exact;
  for (int level = 0; level < coding.grey_levels; ++level)
    exact[std::round(GreyOfLevel(coding, level))] = GreyOfLevel(coding, level);
  const bool blank = std::ranges::count(greys, kUnknownGrey) == std::ssize(greys);
  if (cue && (blank || !exact.contains(kUnknownGrey))) exact[kUnknownGrey] = NAN;
  if (!std::ranges::all_of(greys, [&](double grey) { return exact.contains(grey); })) return;
  for (float& grey : greys) grey = exact[grey];
}

// Lays the picture on paper. If all that shows is one colour, the drawing is in the alpha channel
// alone, and that colour is ink whatever it is.
Matrix<float> OnPaper(Picture picture, bool light_ink) {
  const std::span<float> grey = picture.grey.values(), opacity = picture.opacity.values();
  if (std::ranges::all_of(opacity, [](float alpha) { return alpha == 1; })) {
    return std::move(picture.grey);
  }
  float darkest = 255, lightest = 0;
  for (size_t k = 0; k < grey.size(); ++k) {
    if (opacity[k] == 0) continue;
    darkest = std::min(darkest, grey[k]);
    lightest = std::max(lightest, grey[k]);
  }
  const float paper = light_ink ? 0 : 255;
  for (size_t k = 0; k < grey.size(); ++k) {
    const float colour = darkest == lightest ? 255 - paper : grey[k];
    grey[k] = paper + opacity[k] * (colour - paper);
  }
  return std::move(picture.grey);
}

}  // namespace

bool HasPictureExtension(const std::filesystem::path& name) {
  constexpr std::string_view kExtensions[] = {".png", ".jpg", ".jpeg", ".jpe",  ".jfif", ".bmp",
                                              ".gif", ".tif", ".tiff", ".webp", ".pbm",  ".pgm",
                                              ".ppm", ".pnm", ".heic", ".avif"};
  return std::ranges::count(kExtensions, Lower(name.extension().string())) > 0;
}

Source OpenPicture(const ByteStore& file, const ReadOptions& options) {
  const Encoder encoder = options.encoder();
  const std::string start = file.Slice(0, 64);
  Picture picture = DecodePicture(file);
  const unsigned orientation = picture.orientation;
  Matrix<float> grey = OnPaper(std::move(picture), encoder.light_ink());
  TurnUpright(grey, orientation);

  const bool grey_side =
      options.values.grey_levels > 2 || (options.model && options.stored()->coding.grey_levels > 2);
  if (!grey_side && options.values.cues) MarkMask(grey, IsOwnResult(start));
  if (encoder.own_greys() && !IsOwnResult(start)) StretchToOwnGreys(grey);
  if (options.values.cues && !grey_side) std::ranges::replace(grey.values(), kMaskedGrey, NAN);
  if (grey_side && IsOwnResult(start))
    RestoreLevels(options.stored()->coding, options.values.cues, grey.values());
  Source source{.name = file.name(), .rows = 1, .shape = {grey.rows(), grey.cols()}};
  source.picture = [held = std::make_shared<const Matrix<float>>(std::move(grey))](size_t /*row*/) {
    return Source::Picture{Numbers::In(held->values()), {held->rows(), held->cols()}};
  };
  // A picture may be larger than a pattern, until it is resized.
  source.numbers = [source](size_t row) {
    RequirePatternSize(source.shape, source.name);
    return source.picture(row).values;
  };
  source.dtype = "uint8";
  source.medium = Coding::Medium::kPicture;
  if (!options.values.levels) source.options_used.emplace("ink");
  return source;
}

}  // namespace robam::io
