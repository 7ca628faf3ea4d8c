#include "model/stored_patterns.h"

#include <algorithm>
#include <cstring>

#include "coding/codec.h"
#include "core/reject.h"
#include "core/visit_numbers.h"
#include "kernels/bits/hamming.h"
#include "robam/limits.h"

namespace robam {

namespace {

// Between the file's order, with the first bit of a byte highest, and ours.
uint64_t WithEachByteMirrored(uint64_t word) {
  word = (word & 0x0f0f0f0f0f0f0f0f) << 4 | (word >> 4 & 0x0f0f0f0f0f0f0f0f);
  word = (word & 0x3333333333333333) << 2 | (word >> 2 & 0x3333333333333333);
  return (word & 0x5555555555555555) << 1 | (word >> 1 & 0x5555555555555555);
}

std::string TensorTypeName(ElementType type) {
  return fmt::format("{}{}", type.kind == 'f' ? 'F' : 'U', 8 * type.bytes);
}

}  // namespace

Tensor PackPatterns(const PatternBits& bits) {
  const size_t row_bytes = (bits.cols() + 7) / 8;
  Tensor packed{"U8", {bits.rows(), row_bytes}, std::vector<std::byte>(bits.rows() * row_bytes)};
  std::vector<uint64_t> mirrored(bits.words().cols());
  for (size_t row = 0; row < bits.rows(); ++row) {
    std::ranges::transform(bits.words().Row(row), mirrored.begin(), WithEachByteMirrored);
    std::memcpy(&packed.bytes[row * row_bytes], mirrored.data(), row_bytes);
  }
  return packed;
}

PatternBits UnpackPatterns(const Tensor& packed, size_t width, const std::string& name) {
  const size_t row_bytes = (width + 7) / 8;
  if (packed.dtype != "U8" || packed.bytes.empty() || packed.shape.size() != 2 ||
      packed.shape[1] != row_bytes) {
    Reject("tensor {} holds no U8 rows of {} packed bits", name, width);
  }
  RequireMemory(2.0 * packed.shape[0] * (row_bytes + 32), "the stored patterns");
  Matrix<uint64_t> words(packed.shape[0], kernels::WordsFor(width));
  for (size_t row = 0; row < words.rows(); ++row)
    std::memcpy(&words(row, 0), &packed.bytes[row * row_bytes], row_bytes);
  for (uint64_t& word : words.values()) word = WithEachByteMirrored(word);
  return {std::move(words), width};
}

std::string CellsTensorName(const Cells& cells, Side side) {
  return SideKey(side) + (cells.has_bits() ? "_cells" : "_values");
}

Tensor CellsTensor(const PatternBits& patterns, Shape axes) {
  const std::span<const std::byte> bytes = patterns.symbols().bytes().values();
  const ElementType type = patterns.symbols().type();
  if (type.kind == 'u')
    return {TensorTypeName(type), std::move(axes), {bytes.begin(), bytes.end()}};
  return {
      TensorTypeName(type), std::move(axes), {}, bytes, std::make_shared<PatternBits>(patterns)};
}

PatternBits PatternsInCellsTensor(Tensor tensor, const Cells& cells, const std::string& name) {
  if (const ElementType real = cells.symbol_type(); real.kind == 'f') {
    if (tensor.dtype != TensorTypeName(real) || tensor.data().empty() || tensor.shape[0] == 0)
      Reject("tensor {} holds no {} vectors", name, TensorTypeName(real));
    if (tensor.lender) tensor.bytes.assign(tensor.lent.begin(), tensor.lent.end());
    const size_t count = tensor.shape[0], row_bytes = tensor.bytes.size() / count;
    return {{{count, row_bytes, std::move(tensor.bytes)}, real}, cells};
  }
  if ((tensor.dtype != "U8" && tensor.dtype != "U16") || tensor.bytes.empty())
    Reject("tensor {} holds no U8 or U16 symbols", name);
  const ElementType type{'u', tensor.dtype == "U8" ? 1U : 2U};
  const size_t row_bytes = tensor.bytes.size() / tensor.shape[0];
  SymbolTable table =
      RoomForCells(tensor.shape[0], row_bytes / type.bytes, cells, "tensor " + name);
  for (size_t row = 0; row < table.rows(); ++row) {
    const Numbers symbols{type, &tensor.bytes[row * row_bytes], table.cols()};
    if (VisitNumbers(symbols, [](auto all) -> double { return std::ranges::max(all); }) >=
        cells.symbols()) {
      Reject("tensor {} holds a symbol that its coding lacks", name);
    }
    table.SetRow(row, symbols);
  }
  return {std::move(table), cells};
}

}  // namespace robam
