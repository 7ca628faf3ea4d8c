// TIFF, through libtiff's RGBA reader. The kinds that it would misread in silence are refused.
#include <tiffio.h>

#include <algorithm>
#include <set>
#include <utility>

#include "io/pictures/decoders.h"
#include "robam/limits.h"

namespace robam::io {
namespace {

struct TiffReader {
  explicit TiffReader(std::string_view all) : bytes(all), rest(all) {
    const auto fail = [](TIFF*, void* to, const char*, const char* format, va_list values) {
      return std::vsnprintf(static_cast<char*>(to), sizeof(error), format, values);
    };
    const auto warn = [](TIFF*, void* to, const char*, const char* format, va_list values) {
      char text[12];  // Its start is enough to know it by.
      std::vsnprintf(text, sizeof(text), format, values);
      static_cast<std::set<std::string>*>(to)->emplace(text);
      return 1;
    };
    TIFFOpenOptions* options = TIFFOpenOptionsAlloc();
    TIFFOpenOptionsSetMaxSingleMemAlloc(options, 1 << 30);  // A tile may claim any size.
    TIFFOpenOptionsSetErrorHandlerExtR(options, fail, error);
    TIFFOpenOptionsSetWarningHandlerExtR(options, warn, &warnings);
    static constexpr auto kSelf = [](thandle_t self) { return static_cast<TiffReader*>(self); };
    const auto read = [](thandle_t self, void* out, tmsize_t count) -> tmsize_t {
      return TakeBytes(kSelf(self)->rest, out, count);
    };
    const auto seek = [](thandle_t self, toff_t to, int) {  // Reading seeks only from the start.
      kSelf(self)->rest = kSelf(self)->bytes.substr(std::min(to, kSelf(self)->bytes.size()));
      return to;
    };
    const auto size = [](thandle_t self) { return kSelf(self)->bytes.size(); };
    // Unless the file is mapped, libtiff 4.5 calls small tiles damaged.
    const auto map = [](thandle_t self, void** base, toff_t* count) {
      *base = const_cast<char*>(kSelf(self)->bytes.data());
      *count = kSelf(self)->bytes.size();
      return 1;
    };
    const auto close = [](thandle_t) { return 0; };
    tiff = TIFFClientOpenExt("", "r", this, read, read, seek, close, size, map, nullptr, options);
    TIFFOpenOptionsFree(options);
  }
  ~TiffReader() {
    TIFFRGBAImageEnd(&image);
    if (tiff) TIFFClose(tiff);
  }

  bool Warned(std::string_view of) const {
    return std::ranges::any_of(warnings, [&](const auto& text) { return text.starts_with(of); });
  }

  std::string_view bytes, rest;
  char error[1024] = "";  // The latest.
  std::set<std::string> warnings;
  TIFF* tiff = nullptr;
  TIFFRGBAImage image{};
};

}  // namespace

Picture DecodeTiff(const PictureFile& file) {
  TiffReader reader(file.bytes);
  auto& [bytes, rest, error, warnings, tiff, image] = reader;
  if (!tiff) file.RejectDamage(error);
  toff_t page = 0;  // Where the picture is, among any previews of it.
  for (bool last = false; !last;) {
    uint32_t role = 0;
    TIFFGetField(tiff, TIFFTAG_SUBFILETYPE, &role);
    if (!(role & FILETYPE_REDUCEDIMAGE) && std::exchange(page, TIFFCurrentDirOffset(tiff)))
      file.RejectSeveral();
    last = TIFFLastDirectory(tiff);
    if (!last && !TIFFReadDirectory(tiff)) file.RejectDamage(error);
  }
  if (!page) file.RejectKind("only a preview, as in a camera's raw file");
  // It would take a picture whose palette is cut off for grey.
  if (!TIFFSetSubDirectory(tiff, page) || reader.Warned("IO error"))
    file.RejectDamage("it ends early");

  uint16_t format = 0, extras = 0, *extra = nullptr;
  TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLEFORMAT, &format);
  if (format != SAMPLEFORMAT_UINT) file.RejectKind("signed or floating-point samples");
  TIFFGetFieldDefaulted(tiff, TIFFTAG_EXTRASAMPLES, &extras, &extra);
  // OpenCV does not declare its alpha, and only a warning tells that from a channel of no meaning.
  const bool alpha = extras > 0 && (*extra != EXTRASAMPLE_UNSPECIFIED || reader.Warned("Sum of"));
  // Unless told that they are so already, it multiplies some kinds by their alpha and not others.
  const bool multiplied =
      alpha && std::exchange(*extra, EXTRASAMPLE_ASSOCALPHA) == EXTRASAMPLE_ASSOCALPHA;
  if (!TIFFRGBAImageBegin(&image, tiff, /*stop on errors*/ 1, error)) file.RejectKind(error);
  const bool byte_grey = image.photometric == PHOTOMETRIC_MINISBLACK && image.bitspersample == 8;
  if (extras > 0 && image.photometric != PHOTOMETRIC_RGB && !byte_grey) {
    file.RejectKind("an extra channel, beside neither RGB nor 8-bit grey");
  }
  Picture picture = file.Blank(image.height, image.width);
  picture.orientation = image.req_orientation = image.orientation;  // It can flip, but not turn.
  uint32_t tile = 1;  // It garbles a grey tile that overhangs, so there is room for whole ones.
  TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &tile);
  const size_t width = image.width, room = (width + tile - 1) / tile * tile;
  RequireMemory(4.0 * image.height * room, file.name);
  Matrix<uint32_t> pixels(image.height, room);
  image.width = room;
  *error = '\0';
  if (!TIFFRGBAImageGet(&image, pixels.data(), room, image.height) || *error)
    file.RejectDamage(error);
  for (const char* fault :
       {"Premature", "Line length", "Corrupt"}) {  // Of fax and JPEG it only warns.
    if (reader.Warned(fault)) file.RejectDamage("its pixels do not unpack");
  }
  for (size_t k = 0; k < picture.grey.size(); ++k) {
    const uint32_t pixel = pixels(k / width, k % width);
    const float opacity = alpha ? TIFFGetA(pixel) : 255;
    picture.Set(k, TIFFGetR(pixel), TIFFGetG(pixel), TIFFGetB(pixel), opacity);
    float& grey = picture.grey.data()[k];
    if (multiplied && opacity > 0) grey = std::min(255 * grey / opacity, 255.0F);
  }
  // It keeps only the high byte of a sample.
  if (image.bitspersample == 16 && !alpha && std::ranges::max(picture.grey.values()) == 0)
    file.RejectKind("16-bit samples that all lie below 256");
  return picture;
}

}  // namespace robam::io
