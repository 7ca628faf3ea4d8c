#include "patterns/label_codes.h"

#include <algorithm>
#include <bit>
#include <unordered_map>

#include "core/random.h"
#include "robam/limits.h"

namespace robam {

Matrix<int8_t> LabelCodes(const std::vector<std::string>& labels) {
  std::unordered_map<std::string_view, size_t> numbers;
  for (const std::string& label : labels) numbers.try_emplace(label, numbers.size());
  const bool orthogonal = numbers.size() < 1024;
  const size_t width = orthogonal ? std::max<size_t>(64, std::bit_ceil(numbers.size() + 1)) : 256;
  RequireMemory(static_cast<double>(labels.size()) * width, "the codes of the labels");

  Matrix<int8_t> codes(labels.size(), width);
  for (size_t row = 0; row < labels.size(); ++row) {
    const size_t number = numbers[labels[row]];
    Random random(0, {number});
    for (size_t k = 0; k < width; ++k) {
      // Row number + 1 of Sylvester's Hadamard matrix; row 0 is uniform, and would look blank.
      const uint64_t odd = orthogonal ? std::popcount((number + 1) & k) : random.Bits();
      codes(row, k) = odd & 1 ? -1 : 1;
    }
  }
  return codes;
}

}  // namespace robam
