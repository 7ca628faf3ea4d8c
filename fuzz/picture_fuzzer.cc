// BMP, PBM and PGM, Exif, and our use of libpng, libjpeg, giflib, libtiff and libwebp.
#include "io/pictures/picture.h"
#include "read_all.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace robam;
  const io::ByteStore file = fuzz::BytesOf(data, size);
  if (!io::IsPicture(file)) return 0;
  io::ReadOptions options;
  if (size % 2 == 0) options.values.size = {3, 7};
  fuzz::ReadAll(options, [&] { return io::OpenPicture(file, options); });
  return 0;
}
