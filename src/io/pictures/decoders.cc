#include "io/pictures/decoders.h"

#include "core/printable.h"
#include "core/reject.h"
#include "io/pictures/picture.h"
#include "robam/media/limits.h"

namespace robam::io {
namespace {

struct PictureFormat {
  std::string_view name, mark;
  Picture (*decode)(const PictureFile&) = nullptr;  // Null for what is only named.
  size_t at = 0;                                    // Where in a file the mark stands.
};
constexpr PictureFormat kPictureFormats[] = {{"PNG", "\x89PNG", DecodePng},
                                             {"JPEG", "\xff\xd8", DecodeJpeg},
                                             {"BMP", "BM", DecodeBmp},
                                             {"GIF", "GIF8", DecodeGif},
                                             {"WebP", "WEBP", DecodeWebp, 8},
                                             {"TIFF", "II*", DecodeTiff},
                                             {"TIFF", "II+", DecodeTiff},
                                             {"TIFF", {"MM\0", 3}, DecodeTiff},
                                             {"AVIF", "ftypavi", nullptr, 4},
                                             {"HEIC", "ftyphe", nullptr, 4},
                                             {"JPEG 2000", "jP  ", nullptr, 4},
                                             {"JPEG XL", "JXL ", nullptr, 4},
                                             {"JPEG XL", "\xff\x0a"},
                                             {"Photoshop", "8BPS"},
                                             {"PAM", "P7\nWIDTH"}};

std::optional<PictureFormat> PictureFormatOf(std::string_view start) {
  if (IsNetpbm(start)) return PictureFormat{"PBM/PGM picture", "", DecodeNetpbm};
  for (const PictureFormat& format : kPictureFormats) {
    if (start.find(format.mark, format.at) != format.at) continue;
    // Text may start with a few letters like these, but holds no zero byte.
    if (start[0] & 0x80 || format.mark.size() > 4 || start.find('\0') != start.npos) return format;
  }
  return std::nullopt;
}

}  // namespace

bool IsPicture(const ByteStore& file) { return PictureFormatOf(file.Slice(0, 64)).has_value(); }

Picture DecodePicture(const ByteStore& file) {
  const PictureFormat format = PictureFormatOf(file.Slice(0, 64)).value_or(kPictureFormats[0]);
  if (format.decode) return format.decode({file.name(), std::string(format.name), file.All()});
  Reject("{} is not in a format that robam reads: it is {}. Save it as PNG", file.name(),
         format.name);
}

Picture PictureFile::Blank(size_t height, size_t width) const {
  if (height == 0 || width == 0) Reject("{} has no pixels. Save it again", name);
  if (height > kMaxPixels / width) {
    Reject("{} is {}x{} pixels, over the limit of {}. Shrink it first", name, height, width,
           kMaxPixels);
  }
  // Four 16-bit samples, the grey level and the opacity.
  if (height * width > (size_t{1} << 20)) {
    RequireMemory(16.0 * height * width, fmt::format("the {}x{} picture {}", height, width, name));
  }
  return {{height, width}, {height, width}};
}

uint32_t PictureFile::Number(size_t at, size_t count) const {
  if (at + count > bytes.size()) RejectDamage("it ends early");
  uint32_t value = 0;
  while (count-- > 0) value = value << 8 | static_cast<uint8_t>(bytes[at + count]);
  return value;
}

void PictureFile::RejectDamage(std::string_view problem) const {
  Reject("{} is a cut or damaged {} ({}). Copy or save it again", name, format, Printable(problem));
}

void PictureFile::RejectKind(std::string_view kind) const {
  Reject("{} is a kind of {} that robam does not read ({}). Save it as PNG", name, format,
         Printable(kind));
}

void PictureFile::RejectSeveral() const {
  Reject("{} holds several pictures. Save each in a file of its own", name);
}

unsigned ExifOrientation(std::string_view exif) {
  if (exif.starts_with({"Exif\0\0", 6})) exif.remove_prefix(6);
  const auto number = [&](size_t at, size_t bytes) {
    unsigned value = 0;
    for (size_t k = 0; k < bytes && at + bytes <= exif.size(); ++k) {
      value = value << 8 | static_cast<uint8_t>(exif[at + (exif[0] == 'M' ? k : bytes - 1 - k)]);
    }
    return value;
  };
  for (size_t directory = number(4, 4), k = 0; k < number(directory, 2); ++k) {
    const size_t entry = directory + 2 + 12 * k;
    if (number(entry, 2) == 0x0112) return number(entry + 8, 2);
  }
  return 1;
}

}  // namespace robam::io
