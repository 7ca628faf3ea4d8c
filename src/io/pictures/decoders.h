// Picture files to grey levels. Each decoder throws InputError for a file that it cannot read.
// libpng and libjpeg need an error handler that does not return, and ours throws through them.
#pragma once

#include <string>

#include "io/byte_store.h"
#include "robam/matrix.h"

namespace robam::io {

struct Picture {
  // Sets pixel `k`, counted along the rows. Each sample is from 0 to 255.
  void Set(size_t k, double red, double green, double blue, float alpha = 255) {
    // ITU-R BT.601, as in JPEG. Whole weights keep a grey exact.
    grey.data()[k] = static_cast<float>((299 * red + 587 * green + 114 * blue) / 1000);
    opacity.data()[k] = alpha / 255;
  }

  Matrix<float> grey;        // From 0 for black to 255 for white.
  Matrix<float> opacity;     // From 0 to 1.
  unsigned orientation = 1;  // How a camera was held, as in Exif: from 1 for upright to 8.
};

// A file that is being decoded, and the ways to refuse it.
struct PictureFile {
  // Wholly transparent. Throws InputError unless it is within the limits and fits in memory.
  Picture Blank(size_t height, size_t width) const;
  // The little-endian number in `count` bytes. Throws InputError if the file ends before them.
  uint32_t Number(size_t at, size_t count = 1) const;
  [[noreturn]] void RejectDamage(std::string_view problem) const;
  [[noreturn]] void RejectKind(std::string_view kind) const;
  [[noreturn]] void RejectSeveral() const;

  std::string name, format, bytes;
};

Picture DecodePicture(const ByteStore& file);  // Of any format that IsPicture knows.
Picture DecodeBmp(const PictureFile& file);
Picture DecodeGif(const PictureFile& file);
Picture DecodeJpeg(const PictureFile& file);
Picture DecodeNetpbm(const PictureFile& file);
Picture DecodePng(const PictureFile& file);
Picture DecodeTiff(const PictureFile& file);
Picture DecodeWebp(const PictureFile& file);
unsigned ExifOrientation(std::string_view exif);
// Moves up to `count` bytes from the front of `rest` to `out`, and returns how many.
inline size_t TakeBytes(std::string_view& rest, void* out, size_t count) {
  count = rest.copy(static_cast<char*>(out), count);
  rest.remove_prefix(count);
  return count;
}

}  // namespace robam::io
