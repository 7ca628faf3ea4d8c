#include "model/stored_patterns.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "core/reject.h"
#include "patterns/codings/codec.h"
#include "robam/limits.h"

namespace robam {

Tensor PackPatterns(const Matrix<int8_t>& bits) {
  const size_t width = bits.cols(), row_bytes = (width + 7) / 8;
  Tensor packed{"U8", {bits.rows(), row_bytes}, std::vector<std::byte>(bits.rows() * row_bytes)};
  std::byte* to = packed.bytes.data();
  for (size_t row = 0; row < bits.rows(); ++row) {
    for (size_t first = 0; first < width; first += 8) {
      uint64_t eight = ~uint64_t{0};
      if (first + 8 <= width) {
        std::memcpy(&eight, &bits(row, first), 8);
      } else {
        std::memcpy(&eight, &bits(row, first), width - first);
      }
      // The product gathers the inverted sign of byte i at bit 63 - i.
      *to++ = static_cast<std::byte>((~eight >> 7 & 0x0101010101010101) * 0x8040201008040201 >> 56);
    }
  }
  return packed;
}

Matrix<int8_t> UnpackPatterns(const Tensor& packed, size_t width, const std::string& name) {
  const size_t row_bytes = (width + 7) / 8;
  if (packed.dtype != "U8" || packed.bytes.empty() || packed.shape.size() != 2 ||
      packed.shape[1] != row_bytes) {
    Reject("tensor {} holds no U8 rows of {} packed bits", name, width);
  }
  RequireMemory(12.0 * packed.bytes.size(), "the stored patterns");
  std::array<std::array<int8_t, 8>, 256> unpacked{};
  for (size_t byte = 0; byte < unpacked.size(); ++byte) {
    for (size_t bit = 0; bit < 8; ++bit) unpacked[byte][bit] = (byte << bit & 128) != 0 ? 1 : -1;
  }
  Matrix<int8_t> bits(packed.shape[0], width);
  const std::byte* from = packed.bytes.data();
  for (size_t row = 0; row < bits.rows(); ++row) {
    int8_t* to = bits.Row(row).data();
    for (size_t left = width / 8; left > 0; --left, to += 8) {
      std::memcpy(to, unpacked[static_cast<size_t>(*from++)].data(), 8);
    }
    if (width % 8 > 0) std::memcpy(to, unpacked[static_cast<size_t>(*from++)].data(), width % 8);
  }
  return bits;
}

Tensor CellsTensor(const Matrix<uint16_t>& symbols, Shape axes, const Cells& cells) {
  return Tensor::Of(cells.symbols() <= 256 ? "U8" : "U16", std::move(axes),
                    std::vector<double>(symbols.values().begin(), symbols.values().end()));
}

Matrix<int8_t> SpellCellsTensor(const Tensor& tensor, const Cells& cells, const std::string& name) {
  if ((tensor.dtype != "U8" && tensor.dtype != "U16") || tensor.bytes.empty())
    Reject("tensor {} holds no U8 or U16 symbols", name);
  const std::vector<double> symbols = tensor.Values();
  if (std::ranges::max(symbols) >= cells.symbols())
    Reject("tensor {} holds a symbol that its coding lacks", name);
  Matrix<int8_t> bits =
      RoomForCells(tensor.shape[0], symbols.size() / tensor.shape[0], cells, "tensor " + name);
  for (size_t k = 0; k < symbols.size(); ++k)
    cells.Spell(symbols[k], bits.values().subspan(k * cells.bits(), cells.bits()));
  return bits;
}

}  // namespace robam
