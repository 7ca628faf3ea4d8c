// Netpbm: P1 and P4 are bitmaps, P2 and P5 grey, P3 and P6 colour; the first of each is text.
#include <fmt/core.h>

#include <algorithm>

#include "io/pictures/decoders.h"
#include "io/pictures/picture.h"

namespace robam::io {
namespace {

constexpr std::string_view kNetpbmSpace = " \t\r\n\v\f";

struct NetpbmScanner {
  unsigned Byte() { return file.Number(at++); }
  bool Sees(std::string_view any) const { return any.find(file.bytes[at]) != any.npos; }

  void SkipComment() {
    if (Sees("#")) at = std::min(file.bytes.find_first_of("\r\n", at), file.bytes.size());
  }

  void SkipSpace() {
    for (SkipComment(); Sees(kNetpbmSpace); SkipComment()) ++at;
  }

  unsigned Number(size_t most_digits = 9) {
    SkipSpace();
    const size_t start = at;
    unsigned value = 0;
    while (at - start < most_digits && Sees("0123456789")) value = 10 * value + (Byte() - '0');
    if (at == start) file.RejectDamage(fmt::format("a number should follow at byte {}", at));
    return value;
  }

  const PictureFile& file;
  size_t at = 2;
};

}  // namespace

bool IsNetpbm(std::string_view start) {
  if (start.size() < 3 || start[0] != 'P' || start[1] < '1' || start[1] > '6') return false;
  // A list of labels or a header may begin "P1" too, but goes on with neither a size nor a comment.
  const size_t next = start.find_first_not_of(kNetpbmSpace, 2);
  if (next == std::string::npos) return false;
  return start[next] == '#' || (next > 2 && start[next] >= '1' && start[next] <= '9');
}

Picture DecodeNetpbm(const PictureFile& file) {
  NetpbmScanner scanner{file};
  const char type = file.bytes[1];
  const bool bitmap = type == '1' || type == '4', colour = type == '3' || type == '6';
  const size_t width = scanner.Number(), height = scanner.Number();
  const unsigned white = bitmap ? 1 : scanner.Number();
  if (white == 0 || white > 65535) file.RejectDamage("the largest grey level must be 1 to 65535");
  Picture picture = file.Blank(height, width);
  scanner.SkipComment();
  scanner.Byte();  // Exactly one space ends the header.

  unsigned packed = 0;
  const auto sample = [&](size_t col) {
    unsigned value = 0;
    if (type == '4') {
      if (col % 8 == 0) packed = scanner.Byte();
      value = packed >> (7 - col % 8) & 1;
    } else if (type < '4') {
      value = scanner.Number(bitmap ? 1 : 9);
    } else {
      value = scanner.Byte();
      if (white > 255) value = value << 8 | scanner.Byte();
    }
    if (value > white) file.RejectDamage("a pixel passes the largest level");
    return static_cast<float>(255.0 * (bitmap ? 1 - value : value) / white);  // A set bit is black.
  };
  for (size_t k = 0; k < height * width; ++k) {
    const float red = sample(k % width), green = colour ? sample(0) : red;
    picture.Set(k, red, green, colour ? sample(0) : red);
  }
  scanner.SkipSpace();
  if (IsNetpbm(std::string_view(file.bytes).substr(scanner.at))) file.RejectSeveral();
  if (scanner.at < file.bytes.size()) file.RejectDamage("more follows than its size states");
  return picture;
}

std::string EncodePgm(MatrixView<const uint8_t> grey) {
  std::string bytes = fmt::format("{}{} {}\n255\n", kPgmResultMark, grey.cols(), grey.rows());
  for (size_t row = 0; row < grey.rows(); ++row) {
    bytes.append(grey.Row(row).begin(), grey.Row(row).end());
  }
  return bytes;
}

std::string EncodePbm(MatrixView<const uint8_t> grey) {
  std::string bytes = fmt::format("P4\n{} {}\n", grey.cols(), grey.rows());
  for (size_t row = 0; row < grey.rows(); ++row) {
    for (size_t col = 0; col < grey.cols(); ++col) {
      if (col % 8 == 0) bytes.push_back('\0');
      if (grey(row, col) == 0) bytes.back() = static_cast<char>(bytes.back() | 0x80 >> col % 8);
    }
  }
  return bytes;
}

}  // namespace robam::io
