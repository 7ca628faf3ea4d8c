// IDX: two zero bytes, a type, the number of axes, each axis in 32 bits, then the data, all
// big-endian.
#include "io/arrays/array.h"

namespace robam::io {
namespace {

std::optional<ElementType> IdxType(const ByteStore& file) {
  constexpr const char* kCodesFrom8[] = {"|u1", "|i1", "", ">i2", ">i4", ">f4", ">f8"};
  const std::string start = file.Slice(0, 4);
  if (start.size() < 4 || start[0] != 0 || start[1] != 0 || start[2] < 8 || start[2] > 14)
    return {};
  return ElementType::FromCode(kCodesFrom8[start[2] - 8]);
}

}  // namespace

bool IsIdx(const ByteStore& file) { return IdxType(file).has_value(); }

Source OpenIdx(ByteStore file) {
  const ElementType type = IdxType(file).value_or(ElementType{});
  std::vector<size_t> axes(static_cast<uint8_t>(file.Slice(3, 1)[0]));
  std::string lengths(4 * axes.size(), '\0');
  file.Read(4, lengths);
  for (size_t k = 0; k < lengths.size(); ++k) {
    axes[k / 4] = axes[k / 4] << 8 | static_cast<uint8_t>(lengths[k]);
  }
  return OpenArray(std::move(file), 4 + lengths.size(), type, axes);
}

}  // namespace robam::io
