// Pictures as grey levels.
#pragma once

#include <cstdint>
#include <string>

#include "io/open.h"

namespace robam::io {

// How an unknown bit is drawn. In a cue that is otherwise black and white it is read as unknown.
inline constexpr uint8_t kUnknownGrey = 128;

// Each takes the first 64 bytes of a file.
inline bool IsPng(std::string_view start) { return start.starts_with("\x89PNG"); }
bool IsNetpbm(std::string_view start);

bool IsPicture(const ByteStore& file);
bool HasPictureExtension(const std::filesystem::path& name);
// One row: the picture upright, and on opaque paper.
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
