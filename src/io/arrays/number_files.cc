#include "io/arrays/number_files.h"

#include <charconv>
#include <cmath>

namespace robam::formats {
namespace {

std::vector<double> RowBuffer(const NumberRows& rows) {
  size_t width = 1;
  for (size_t k = 1; k < rows.axes.size(); ++k) width *= rows.axes[k];
  return std::vector<double>(width);
}

// The fewest digits that read back as the same value of `type`.
void AppendNumber(double value, ElementType type, std::string& out) {
  char digits[32];
  char* const limit = std::end(digits);
  if (std::isnan(value)) {
    out += "nan";
  } else if (value == std::floor(value) && std::abs(value) < 0x1p63) {
    out.append(digits, std::to_chars(digits, limit, static_cast<int64_t>(value)).ptr);
  } else if (type.bytes == 4) {
    out.append(digits, std::to_chars(digits, limit, static_cast<float>(value)).ptr);
  } else {
    out.append(digits, std::to_chars(digits, limit, value).ptr);
  }
}

}  // namespace

std::string& BufferedFile::buffer() {
  if (buffer_.size() >= (size_t{1} << 20)) {
    file_.Write(buffer_);
    buffer_.clear();
  }
  return buffer_;
}

void BufferedFile::Commit() {
  file_.Write(buffer_);
  file_.Commit();
}

void PutNpy(BufferedFile& file, const NumberRows& rows) {
  file.buffer() += NpyHeader(rows.type, rows.axes, rows.levels);
  std::vector<double> values = RowBuffer(rows);
  for (size_t row = 0; row < rows.axes.front(); ++row) {
    rows.fill(row, values);
    std::string& out = file.buffer();
    for (const double value : values) rows.type.Encode(value, out);
  }
}

void PutTable(BufferedFile& file, const NumberRows& rows, char delimiter) {
  if (rows.levels) file.buffer() += std::string(kCodingComment) + LevelsText(*rows.levels) + '\n';
  std::vector<double> values = RowBuffer(rows);
  for (size_t row = 0; row < rows.axes.front(); ++row) {
    rows.fill(row, values);
    std::string& out = file.buffer();
    for (size_t k = 0; k < values.size(); ++k) {
      if (k > 0) out += delimiter;
      AppendNumber(values[k], rows.type, out);
    }
    out += '\n';
  }
}

}  // namespace robam::formats
