#include "io/pictures/picture.h"

#include <algorithm>

#include "core/reject.h"
#include "robam/limits.h"
#include "robam/media/limits.h"

namespace robam::formats {
namespace {

bool IsPng(const Blob& blob) { return blob.Slice(0, 4) == "\x89PNG"; }
bool IsJpeg(const Blob& blob) { return blob.Slice(0, 2) == "\xff\xd8"; }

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

bool IsPicture(const Blob& blob) { return IsPng(blob) || IsJpeg(blob) || IsNetpbm(blob); }

SourcePointer OpenPicture(const Blob& blob, const std::string& name, const Reading& reading) {
  Matrix<float> grey = OnPaper(IsPng(blob)    ? DecodePng(blob)
                               : IsJpeg(blob) ? DecodeJpeg(blob)
                                              : DecodeNetpbm(blob),
                               reading.light_ink.value_or(false));
  if (!reading.size.empty()) grey = Resized(grey, reading.size[0], reading.size[1]);
  const Shape shape = {grey.rows(), grey.cols()};
  RequirePatternSize(shape, blob.name());
  std::vector<std::string> names;
  if (!name.empty() && name != "-") names.push_back(name);
  return HoldRows({.name = blob.name(),
                   .kind = SourceKind::kPictures,
                   .rows = 1,
                   .shape = shape,
                   .dtype = "uint8"},
                  {grey.values().begin(), grey.values().end()}, std::move(names));
}

}  // namespace robam::formats
