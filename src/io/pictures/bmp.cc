// BMP. The small libraries that read it refuse run lengths, which ImageMagick writes by default.
#include <fmt/core.h>

#include <algorithm>

#include "io/pictures/decoders.h"

namespace robam::io {
namespace {

// Index `k` of those that are packed from byte `at` on, with the highest bits first.
uint32_t PackedIndex(const PictureFile& file, size_t at, size_t k, size_t bits) {
  return file.Number(at + k * bits / 8) >> (8 - bits - k * bits % 8) & ((1 << bits) - 1);
}

// A run is a count and a byte to repeat. After a count of 0, the byte ends the row (0), ends the
// picture (1), announces a jump (2), or counts the pixels that are spelt out next.
Matrix<uint8_t> UnpackRuns(const PictureFile& file, size_t at, size_t bits, const Picture& size) {
  Matrix<uint8_t> indices(size.grey.rows(), size.grey.cols());
  for (size_t row = 0, col = 0; row < indices.rows();) {
    const size_t count = file.Number(at++), code = file.Number(at++);
    if (count > 0 || code > 2) {
      for (size_t k = 0; k < (count > 0 ? count : code) && col < indices.cols(); ++k) {
        indices(row, col++) = count > 0 ? PackedIndex(file, at - 1, k % (8 / bits), bits)
                                        : PackedIndex(file, at, k, bits);
      }
      if (count == 0) at += (code * bits + 15) / 16 * 2;
    } else {
      col = code == 2 ? col + file.Number(at++) : 0;
      row += code == 2 ? file.Number(at++) : code == 0 ? 1 : indices.rows();
    }
  }
  return indices;
}

}  // namespace

Picture DecodeBmp(const PictureFile& file) {
  const size_t start = file.Number(10, 4), header = file.Number(14, 4);
  const bool os2 = header == 12;  // The oldest header, whose sizes take two bytes.
  const int64_t height = static_cast<int32_t>(os2 ? file.Number(20, 2) : file.Number(22, 4));
  const size_t width = file.Number(18, os2 ? 2 : 4), bits = file.Number(os2 ? 24 : 28, 2);
  const uint32_t method = header < 20 ? 0 : file.Number(30, 4);
  const bool runs = (method == 1 && bits == 8) || (method == 2 && bits == 4);
  const bool masked = (method == 3 || method == 6) && bits >= 16;
  if ((method != 0 && !runs && !masked) || bits == 0 || (32 % bits != 0 && bits != 24)) {
    file.RejectKind(fmt::format("compression {} with {} bits a pixel", method, bits));
  }
  uint32_t masks[] = {0xff0000, 0xff00, 0xff, 0xff000000};  // Red, green, blue and alpha.
  for (size_t k = 0; k < 4 && (masked || bits == 16); ++k) {
    const bool stated = masked && (k < 3 || header >= 56 || method == 6);
    masks[k] = stated ? file.Number(54 + 4 * k, 4) : k < 3 ? 0x7c00 >> 5 * k : 0;
  }
  Picture picture = file.Blank(std::abs(height), width);
  if (height > 0) picture.orientation = 4;  // The rows go from the bottom up.
  const Matrix<uint8_t> indices = runs ? UnpackRuns(file, start, bits, picture) : Matrix<uint8_t>();
  for (size_t k = 0; k < picture.grey.size(); ++k) {
    const size_t line = start + k / width * ((width * bits + 31) / 32 * 4);
    uint32_t pixel = runs       ? indices.data()[k]
                     : bits < 8 ? PackedIndex(file, line, k % width, bits)
                                : file.Number(line + k % width * bits / 8, bits / 8);
    const size_t entry = 14 + header + size_t{pixel} * (os2 ? 3 : 4);
    if (bits <= 8 && entry + 3 > start) file.RejectDamage("a pixel is not in its palette");
    if (bits <= 8) pixel = file.Number(entry, 3);
    const auto part = [&](uint32_t mask) { return 255.0 * (pixel & mask) / std::max(mask, 1U); };
    picture.Set(k, part(masks[0]), part(masks[1]), part(masks[2]), part(masks[3]));
  }
  // Where there is no transparency, the bits of alpha are absent or left at 0.
  if (std::ranges::max(picture.opacity.values()) == 0)
    std::ranges::fill(picture.opacity.values(), 1);
  return picture;
}

}  // namespace robam::io
