#include "formats/labels.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <unordered_map>

#include "core/random.h"
#include "core/reject.h"
#include "formats/text.h"
#include "robam/limits.h"
#include "robam/media/limits.h"

namespace robam::formats {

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

std::string LabelOfRow(Source& source, size_t row) {
  if (source.info().kind == SourceKind::kLabels) return source.Name(row);
  double value = 0;
  source.Read(row, {&value, 1});
  if (std::isnan(value)) return "?";
  if (value != std::floor(value) || std::abs(value) >= 0x1p53) {
    Reject("{}: {} is not a label. Use whole numbers below 2^53, or text", source.Place(row),
           value);
  }
  return std::to_string(static_cast<int64_t>(value));
}

void RequireLabel(const std::string& label, Source& source, size_t row) {
  if (label.size() > kMaxLabelBytes) {
    Reject("{}: the label {} passes the limit of {} bytes. Shorten it", source.Place(row),
           Quoted(label), kMaxLabelBytes);
  }
  if (!IsUtf8(label)) {
    Reject("{}: the label {} is not UTF-8. Save the text, or name the file, in UTF-8",
           source.Place(row), Quoted(label));
  }
}

}  // namespace robam::formats
