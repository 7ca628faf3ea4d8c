// IDX: two zero bytes, a type, the number of axes, each axis in 32 bits, then the data, all
// big-endian.
#include "io/arrays/array.h"

namespace robam::formats {
namespace {

std::optional<ElementType> IdxType(const Blob& blob) {
  const std::string start = blob.Slice(0, 4);
  if (start.size() < 4 || start[0] != 0 || start[1] != 0) return std::nullopt;
  switch (start[2]) {
    case 0x08:
      return ElementType{'u', 1};
    case 0x09:
      return ElementType{'i', 1};
    case 0x0b:
      return ElementType{'i', 2, true};
    case 0x0c:
      return ElementType{'i', 4, true};
    case 0x0d:
      return ElementType{'f', 4, true};
    case 0x0e:
      return ElementType{'f', 8, true};
    default:
      return std::nullopt;
  }
}

}  // namespace

bool IsIdx(const Blob& blob) { return IdxType(blob).has_value(); }

SourcePointer OpenIdx(Blob blob) {
  ArrayLayout layout{.type = IdxType(blob).value_or(ElementType{})};
  layout.axes.resize(static_cast<uint8_t>(blob.Slice(3, 1)[0]));
  std::string lengths(4 * layout.axes.size(), '\0');
  blob.Read(4, lengths);
  for (size_t k = 0; k < lengths.size(); ++k) {
    layout.axes[k / 4] = layout.axes[k / 4] << 8 | static_cast<uint8_t>(lengths[k]);
  }
  layout.offset = 4 + lengths.size();
  return OpenArray(std::move(blob), layout);
}

}  // namespace robam::formats
