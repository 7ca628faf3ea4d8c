// .npy, .npz and IDX. The first two bytes pick options.
#include "io/arrays/array.h"
#include "read_all.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace robam;
  if (size < 2) return 0;
  const io::ReadOptions options = fuzz::OptionsOf(data[0] | data[1] << 8);
  const io::ByteStore file = fuzz::BytesOf(data + 2, size - 2);
  if (!io::IsNpy(file) && !io::IsZip(file) && !io::IsIdx(file)) return 0;
  fuzz::ReadAll(options, [&] { return io::OpenBytes(file, options); });
  return 0;
}
