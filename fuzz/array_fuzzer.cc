// .npy, .npz and IDX.
#include "io/arrays/array.h"
#include "read_all.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace robam;
  formats::Blob blob = fuzz::BlobOf(data, size);
  if (!formats::IsNpy(blob) && !formats::IsZip(blob) && !formats::IsIdx(blob)) return 0;
  fuzz::ReadAll([&] { return formats::OpenBlob(std::move(blob), {}); });
  return 0;
}
