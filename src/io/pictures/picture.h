// PNG, JPEG, PBM and PGM pictures as grey levels.
#pragma once

#include <cstdint>
#include <string>

#include "io/source.h"
#include "robam/matrix.h"

namespace robam::formats {

// How an unknown bit is drawn. In a cue that is otherwise black and white it is read as unknown.
inline constexpr uint8_t kUnknownGrey = 128;

struct Picture {
  Matrix<float> grey;     // From 0 for black to 255 for white.
  Matrix<float> opacity;  // From 0 to 1; empty if the file has none.
};

// The decoders throw InputError for a file that is cut, damaged or over the limit.
Picture DecodePng(const Blob& blob);
Picture DecodeJpeg(const Blob& blob);
Picture DecodeNetpbm(const Blob& blob);
bool IsNetpbm(const Blob& blob);
// Throws InputError unless a picture of this size is within the limits and fits in memory.
void RequirePictureSize(size_t height, size_t width, std::string_view name);
float Luma(float red, float green, float blue);

bool IsPicture(const Blob& blob);
// One row: the picture on opaque paper, resized if `reading` asks. `name` may be empty.
SourcePointer OpenPicture(const Blob& blob, const std::string& name, const Reading& reading);

std::string EncodePng(MatrixView<const uint8_t> grey);
std::string EncodePgm(MatrixView<const uint8_t> grey);
std::string EncodePbm(MatrixView<const uint8_t> grey);  // Any grey but 0 is white.

}  // namespace robam::formats
