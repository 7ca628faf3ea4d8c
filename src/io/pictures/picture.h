// Pictures as grey levels.
#pragma once

#include <cstdint>
#include <string>

#include "io/open.h"

namespace robam::io {

// How an unknown bit is drawn. In a cue that is otherwise black and white it is read as unknown.
inline constexpr uint8_t kUnknownGrey = 128;

struct Picture {
  Matrix<float> grey;     // From 0 for black to 255 for white.
  Matrix<float> opacity;  // From 0 to 1; empty if the file has none.
  unsigned orientation = 1;
};

// Each takes the first 64 bytes of a file.
inline bool IsPng(std::string_view start) { return start.starts_with("\x89PNG"); }
bool IsNetpbm(std::string_view start);
bool IsOtherPicture(std::string_view start);  // BMP, GIF, TIFF or WebP.

// The decoders throw InputError for a file that is cut, damaged or over the limit.
Picture DecodePng(const ByteStore& file);
Picture DecodeJpeg(const ByteStore& file);
Picture DecodeNetpbm(const ByteStore& file);
Picture DecodeOtherPicture(const ByteStore& file);
// Throws InputError unless a picture of this size is within the limits and fits in memory.
void RequirePictureSize(size_t height, size_t width, std::string_view name);
// Exif tag 0x0112 says how a camera was held, from 1 for upright to 8. Leaves it at 1.
unsigned TakeOrientation(std::span<char> exif);
float Luma(float red, float green, float blue);

bool IsPicture(const ByteStore& file);
bool HasPictureExtension(const std::filesystem::path& name);
// One row: the picture upright, on opaque paper, and resized if `options` ask.
Source OpenPicture(const ByteStore& file, const ReadOptions& options);

std::string EncodePgm(MatrixView<const uint8_t> grey);
std::string EncodePbm(MatrixView<const uint8_t> grey);  // Any grey but 0 is white.

// What robam draws carries a mark: its greys are exact, and a later run may replace it. In a PNG
// that is an empty chunk, whose letters' case tells an editor to drop it.
inline constexpr std::string_view kPngResultMark("\0\0\0\0roBM\x69\xdb\x2b\xbc", 12);
inline constexpr size_t kPngHeaderBytes = 33;  // The signature and IHDR.
inline constexpr std::string_view kPgmResultMark = "P5\n# robam\n";
inline bool IsOwnResult(std::string_view start) {
  return start.starts_with(kPgmResultMark) || start.find(kPngResultMark) == kPngHeaderBytes;
}

}  // namespace robam::io
