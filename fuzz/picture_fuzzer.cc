// PBM and PGM, Exif, and our use of libpng and libjpeg.
#include "io/pictures/picture.h"
#include "read_all.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace robam;
  const formats::Blob blob = fuzz::BlobOf(data, size);
  if (!formats::IsPicture(blob)) return 0;
  formats::Reading reading;
  if (size % 2 == 0) reading.size = {3, 7};
  fuzz::ReadAll([&] { return formats::OpenPicture(blob, "", reading); });
  return 0;
}
