#include "io/pictures/picture.h"

#include <algorithm>

#include <cmath>
#include <map>

#include "coding/greys.h"
#include "coding/sources.h"
#include "core/reject.h"
#include "core/text.h"
#include "io/pictures/own_greys.h"
#include "robam/limits.h"
#include "robam/media/limits.h"

namespace robam::io {
namespace {

// Null for what is no picture.
auto DecoderFor(std::string_view start) {
  return IsPng(start)                    ? DecodePng
         : start.starts_with("\xff\xd8") ? DecodeJpeg
         : IsNetpbm(start)               ? DecodeNetpbm
         : IsOtherPicture(start)         ? DecodeOtherPicture
                                         : nullptr;
}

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
void RestoreLevels(const Coding& coding, bool cue, std::span<double> greys) {
  std::map<double, double> exact;
  for (int level = 0; level < coding.grey_levels; ++level)
    exact[std::round(GreyOfLevel(coding, level))] = GreyOfLevel(coding, level);
  const bool blank = std::ranges::count(greys, kUnknownGrey) == std::ssize(greys);
  if (cue && (blank || !exact.contains(kUnknownGrey))) exact[kUnknownGrey] = NAN;
  if (!std::ranges::all_of(greys, [&](double grey) { return exact.contains(grey); })) return;
  for (double& grey : greys) grey = exact[grey];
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

// Gives `from` a new number of columns, each the mean over the stretch it covers, and transposes
// it. Positions count in units of 1 / `length` of a pixel, so the weights are exact.
Matrix<float> ResampleAndTranspose(const Matrix<float>& from, size_t length) {
  Matrix<float> to(length, from.rows());
  for (size_t row = 0; row < from.rows(); ++row) {
    for (size_t k = 0; k < length; ++k) {
      const size_t begin = k * from.cols(), end = begin + from.cols();
      double sum = 0;
      for (size_t col = begin / length; col * length < end; ++col) {
        const size_t overlap = std::min(end, (col + 1) * length) - std::max(begin, col * length);
        sum += static_cast<double>(overlap) * from(row, col);
      }
      to(k, row) = static_cast<float>(sum / from.cols());
    }
  }
  return to;
}

Matrix<float> Resized(const Matrix<float>& grey, size_t height, size_t width) {
  // Of the two orders, take the one with the smaller picture in between.
  if (grey.rows() * width > grey.cols() * height) {
    return Resized(grey.Transposed(), width, height).Transposed();
  }
  return ResampleAndTranspose(ResampleAndTranspose(grey, width), height);
}

}  // namespace

void RequirePictureSize(size_t height, size_t width, std::string_view name) {
  if (height == 0 || width == 0) Reject("{} has no pixels. Save it again", name);
  if (height > kMaxPixels / width) {
    Reject("{} is {}x{} pixels, over the limit of {}. Shrink it first", name, height, width,
           kMaxPixels);
  }
  // Four 16-bit samples, the grey level and the opacity.
  if (height * width > (size_t{1} << 20)) {
    RequireMemory(16.0 * height * width, fmt::format("the {}x{} picture {}", height, width, name));
  }
}

float Luma(float red, float green, float blue) {
  // ITU-R BT.601, as in JPEG. Whole weights keep a grey exact.
  return static_cast<float>((299.0 * red + 587.0 * green + 114.0 * blue) / 1000);
}

unsigned TakeOrientation(std::span<char> exif) {
  if (std::string_view(exif.data(), exif.size()).starts_with({"Exif\0\0", 6}))
    exif = exif.subspan(6);
  const auto number = [&](size_t at, size_t bytes) {
    unsigned value = 0;
    for (size_t k = 0; k < bytes && at + bytes <= exif.size(); ++k) {
      value = value << 8 | static_cast<uint8_t>(exif[at + (exif[0] == 'M' ? k : bytes - 1 - k)]);
    }
    return value;
  };
  const size_t directory = number(4, 4);
  for (size_t k = 0; k < number(directory, 2); ++k) {
    const size_t entry = directory + 2 + 12 * k;
    const unsigned orientation = number(entry + 8, 2);
    if (number(entry, 2) != 0x0112 || orientation == 0) continue;
    exif[entry + 8 + (exif[0] == 'M')] = 1;
    return orientation;
  }
  return 1;
}

bool IsPicture(const ByteStore& file) { return DecoderFor(file.Slice(0, 64)) != nullptr; }

bool HasPictureExtension(const std::filesystem::path& name) {
  constexpr std::string_view kExtensions[] = {".png", ".jpg", ".jpeg", ".jpe",  ".jfif", ".bmp",
                                              ".gif", ".tif", ".tiff", ".webp", ".pbm",  ".pgm",
                                              ".ppm", ".pnm", ".heic", ".avif"};
  return std::ranges::count(kExtensions, Lower(name.extension().string())) > 0;
}

Source OpenPicture(const ByteStore& file, const ReadOptions& options) {
  const Encoder encoder = options.encoder();
  const std::string start = file.Slice(0, 64);
  Picture picture = DecoderFor(start)(file);
  const unsigned orientation = picture.orientation;
  Matrix<float> grey = OnPaper(std::move(picture), encoder.light_ink());
  TurnUpright(grey, orientation);

  const bool grey_side =
      options.values.grey_levels > 2 || (options.model && options.stored()->coding.grey_levels > 2);
  if (!grey_side && options.values.cues) MarkMask(grey, IsOwnResult(start));
  if (encoder.own_greys() && !IsOwnResult(start)) StretchToOwnGreys(grey, encoder.light_ink());
  const bool masked =
      std::ranges::count(grey.values(), kMaskedGrey) > 0 && options.values.cues && !grey_side;
  const Shape& size = options.values.size;
  if (!size.empty()) grey = Resized(grey, size[0], size[1]);
  std::vector<double> values(grey.values().begin(), grey.values().end());
  if (masked) std::ranges::replace(values, kMaskedGrey, NAN);
  if (grey_side && IsOwnResult(start))
    RestoreLevels(options.stored()->coding, options.values.cues, values);
  Source source = HeldNumbers(std::move(values), {1, grey.rows(), grey.cols()}, file.name());
  source.dtype = "uint8";
  source.medium = Coding::Medium::kPicture;
  source.options_used = {"size"};
  if (!options.values.levels) source.options_used.emplace("ink");
  return source;
}

}  // namespace robam::io
