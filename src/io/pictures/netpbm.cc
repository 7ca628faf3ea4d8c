// Netpbm: P1 and P4 are bitmaps, P2 and P5 grey, P3 and P6 colour; the first of each is text.
// Leptonica is no use for them: it ignores the stated white level, and swaps 16-bit samples.
#include <algorithm>

#include "core/reject.h"
#include "io/pictures/picture.h"

namespace robam::io {
namespace {

constexpr std::string_view kNetpbmSpace = " \t\r\n\v\f";

class NetpbmScanner {
 public:
  explicit NetpbmScanner(const ByteStore& file) : name_(file.name()), bytes_(file.All()) {}

  char type() const { return bytes_[1]; }
  size_t left() const { return bytes_.size() - at_; }

  unsigned Byte() {
    if (left() == 0) Fail("it ends early");
    return static_cast<uint8_t>(bytes_[at_++]);
  }

  void SkipComment() {
    if (left() == 0 || bytes_[at_] != '#') return;
    at_ = std::min(bytes_.find_first_of("\r\n", at_), bytes_.size());
  }

  void SkipSpace() {
    for (SkipComment(); left() > 0 && kNetpbmSpace.find(bytes_[at_]) != std::string_view::npos;) {
      ++at_;
      SkipComment();
    }
  }

  unsigned Number(size_t most_digits = 9) {
    SkipSpace();
    const size_t start = at_;
    unsigned value = 0;
    while (left() > 0 && at_ - start < most_digits && bytes_[at_] >= '0' && bytes_[at_] <= '9') {
      value = 10 * value + (Byte() - '0');
    }
    if (at_ == start) Fail(left() == 0 ? "it ends early" : "a number should follow");
    return value;
  }

  [[noreturn]] void Fail(std::string_view problem) const {
    Reject("{} is a cut or damaged PBM/PGM picture: at byte {}, {}. Save it again", name_, at_,
           problem);
  }

 private:
  std::string name_, bytes_;
  size_t at_ = 2;
};

}  // namespace

bool IsNetpbm(std::string_view start) {
  if (start.size() < 3 || start[0] != 'P' || start[1] < '1' || start[1] > '6') return false;
  // A list of labels or a header may begin "P1" too, but goes on with neither a size nor a comment.
  const size_t next = start.find_first_not_of(kNetpbmSpace, 2);
  if (next == std::string::npos) return false;
  return start[next] == '#' || (next > 2 && start[next] >= '1' && start[next] <= '9');
}

Picture DecodeNetpbm(const ByteStore& file) {
  NetpbmScanner scanner(file);
  const char type = scanner.type();
  const bool bitmap = type == '1' || type == '4', colour = type == '3' || type == '6';
  const size_t width = scanner.Number(), height = scanner.Number();
  const unsigned white = bitmap ? 1 : scanner.Number();
  if (white == 0 || white > 65535) scanner.Fail("the largest grey level must be 1 to 65535");
  RequirePictureSize(height, width, file.name());
  scanner.SkipComment();
  scanner.Byte();  // Exactly one space ends the header.
  if (scanner.left() < height * width / 8) scanner.Fail("too few bytes follow for its size");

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
    if (value > white) scanner.Fail("a pixel passes the largest level");
    return static_cast<float>(255.0 * (bitmap ? 1 - value : value) / white);  // A set bit is black.
  };
  Picture picture{.grey = {height, width}};
  for (size_t k = 0; k < height * width; ++k) {
    float grey = sample(k % width);
    if (colour) {
      const float green = sample(0);
      grey = Luma(grey, green, sample(0));
    }
    picture.grey.data()[k] = grey;
  }
  scanner.SkipSpace();
  if (scanner.left() > 0) scanner.Fail("more follows than the one picture of the stated size");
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
