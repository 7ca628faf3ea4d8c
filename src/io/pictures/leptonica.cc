// BMP, GIF, TIFF and WebP, through Leptonica. What it passes over in silence is looked up here.
#include <mutex>

#include "core/reject.h"
#include "io/pictures/owned_pix.h"
#include "io/pictures/picture.h"

namespace robam::io {
namespace {

size_t LittleEndian(std::string_view bytes, size_t at, size_t count) {
  size_t value = 0;
  for (size_t k = at + count; k-- > at;)
    value = value << 8 | (k < bytes.size() ? bytes[k] & 255 : 0);
  return value;
}

struct GifFacts {
  size_t frames = 0;
  size_t transparent = SIZE_MAX;  // An index into the palette, if one is.
};

// A GIF is a header, then extensions (!) and frames (,), each ending in a chain of sub-blocks.
GifFacts ScanGif(std::string_view gif, std::string_view name) {
  const auto number = [&](size_t at, size_t count = 1) { return LittleEndian(gif, at, count); };
  const auto palette = [&](size_t at) -> size_t {
    return number(at) & 128 ? 6 << (number(at) & 7) : 0;
  };
  GifFacts facts;
  for (size_t at = 13 + palette(10); at < gif.size() && gif[at] != ';'; ++at) {
    if (gif[at] == ',') {
      RequirePictureSize(number(at + 7, 2), number(at + 5, 2), name);
      ++facts.frames;
      at += 11 + palette(at + 9);
    } else {
      if (number(at + 1) == 0xf9 && number(at + 3) & 1) facts.transparent = number(at + 6);
      at += 2;
    }
    while (number(at) != 0) at += 1 + number(at);
  }
  return facts;
}

// A WebP is a list of chunks, each a name, a length and that many bytes, padded to an even number.
std::string WebpChunk(std::string_view webp, std::string_view name) {
  for (size_t at = 12, size; at + 8 <= webp.size(); at += 8 + size + size % 2) {
    size = LittleEndian(webp, at + 4, 4);
    if (webp.substr(at, 4) == name) return std::string(webp.substr(at + 8, size));
  }
  return {};
}

}  // namespace

// Text may start with these letters too, but holds no zero byte.
bool IsOtherPicture(std::string_view start) {
  if (start.size() < 14 || start.find('\0') == std::string_view::npos) return false;
  return start.starts_with("BM") || start.starts_with("GIF8") || start.starts_with("II*") ||
         start.starts_with({"MM\0*", 4}) || start.substr(8, 4) == "WEBP";
}

Picture DecodeOtherPicture(const ByteStore& file) {
  static std::once_flag silenced;
  std::call_once(silenced, leptSetStderrHandler, [](const char*) {});
  std::string bytes = file.All();
  const auto* data = reinterpret_cast<const l_uint8*>(bytes.data());
  const bool is_gif = bytes[0] == 'G', is_tiff = bytes[0] == 'I' || bytes[0] == 'M';
  // Leptonica would turn a TIFF itself, and one in colour the wrong way.
  std::string exif = bytes[0] == 'R' ? WebpChunk(bytes, "EXIF") : "";
  const unsigned orientation = TakeOrientation(is_tiff ? bytes : exif);
  const GifFacts gif = is_gif ? ScanGif(bytes, file.name()) : GifFacts();
  int width = 0, height = 0, bits = 0, samples = 0, format = 0;
  if (!is_gif && pixReadHeaderMem(data, bytes.size(), &format, &width, &height, &bits, &samples,
                                  nullptr) == 0) {
    RequirePictureSize(height, width, file.name());
  }
  if (gif.frames > 1 || (bytes[0] == 'R' && !WebpChunk(bytes, "ANIM").empty()) ||
      (is_tiff && readHeaderMemTiff(data, bytes.size(), 1, &width, nullptr, &bits, &samples,
                                    nullptr, nullptr, nullptr) == 0)) {
    Reject("{} holds several pictures. Save each in a file of its own", file.name());
  }
  const OwnedPix read(is_gif || height > 0 ? pixReadMem(data, bytes.size()) : nullptr);
  const OwnedPix rgba(read ? pixConvertTo32(read.get()) : nullptr);
  if (!rgba) {
    Reject("{} is cut or damaged, or is a rare kind of {}. Save it as PNG", file.name(),
           is_gif            ? "GIF"
           : is_tiff         ? "TIFF"
           : bytes[0] == 'B' ? "BMP"
                             : "WebP");
  }

  pixGetDimensions(rgba.get(), &width, &height, nullptr);
  Picture picture{.grey = Matrix<float>(height, width), .orientation = orientation};
  const bool alpha = pixGetSpp(rgba.get()) == 4;
  const bool keyed = gif.transparent != SIZE_MAX;
  if (alpha || keyed) picture.opacity = Matrix<float>(height, width);
  const l_uint32* pixels = pixGetData(rgba.get());
  for (size_t k = 0; k < picture.grey.size(); ++k) {
    picture.grey.data()[k] = Luma(pixels[k] >> 24, pixels[k] >> 16 & 255, pixels[k] >> 8 & 255);
    if (alpha) picture.opacity.data()[k] = (pixels[k] & 255) / 255.0F;
    if (l_uint32 index = 0; keyed && pixGetPixel(read.get(), k % width, k / width, &index) == 0) {
      picture.opacity.data()[k] = index != gif.transparent;
    }
  }

  return picture;
}

}  // namespace robam::io
