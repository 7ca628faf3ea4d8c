#include <webp/decode.h>

#include "io/pictures/decoders.h"

namespace robam::io {

Picture DecodeWebp(const PictureFile& file) {
  const auto* data = reinterpret_cast<const uint8_t*>(file.bytes.data());
  WebPBitstreamFeatures head{};
  if (WebPGetFeatures(data, file.bytes.size(), &head) != VP8_STATUS_OK)
    file.RejectDamage("bad header");
  if (head.has_animation) file.RejectSeveral();
  Picture picture = file.Blank(head.height, head.width);
  std::vector<uint8_t> rgba(4 * picture.grey.size());
  if (!WebPDecodeRGBAInto(data, file.bytes.size(), rgba.data(), rgba.size(), 4 * head.width)) {
    file.RejectDamage("its pixels do not unpack");
  }
  for (size_t k = 0; k < rgba.size(); k += 4)
    picture.Set(k / 4, rgba[k], rgba[k + 1], rgba[k + 2], rgba[k + 3]);
  // The file is a list of chunks, each a name, a length and that many bytes, padded to be even.
  for (size_t at = 12, size = 0; at + 8 <= file.bytes.size(); at += 8 + size + size % 2) {
    size = file.Number(at + 4, 4);
    if (file.bytes.substr(at, 4) != "EXIF") continue;
    picture.orientation = ExifOrientation(file.bytes.substr(at + 8, size));
  }
  return picture;
}

}  // namespace robam::io
