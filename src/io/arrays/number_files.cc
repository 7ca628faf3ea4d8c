#include "io/arrays/number_files.h"

#include <charconv>
#include <cmath>

#include "core/unicode.h"
#include "core/visit_numbers.h"
#include "io/arrays/array.h"
#include "io/tables/cells.h"

namespace robam::io {
namespace {

// The fewest digits that read back as the same value.
template <typename T>
void AppendCells(std::span<const T> values, char separator, std::string& out) {
  char digits[32];
  for (const T value : values) {
    const bool whole =
        !std::is_integral_v<T> && value == std::floor(value) && std::fabs(value) < 0x1p63;
    const auto written = whole
                             ? std::to_chars(digits, std::end(digits), static_cast<int64_t>(value))
                             : std::to_chars(digits, std::end(digits), value);
    out.append(digits, written.ptr).push_back(separator);
  }
  out.back() = '\n';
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

void PutNpy(BufferedFile& file, const Source& rows) {
  const auto codes_at = [&](size_t row) { return CodePoints(rows.text(row)).value_or(U""); };
  ElementType type = rows.numbers ? ElementType::Named(rows.dtype) : ElementType{'U', 4};
  for (size_t row = 0; !rows.numbers && row < rows.rows; ++row) {
    type.bytes = std::max(type.bytes, 4 * codes_at(row).size());
  }
  std::vector<size_t> axes = rows.shape;
  axes.insert(axes.begin(), rows.rows);
  file.buffer() += NpyHeader(type, axes, rows.levels);
  for (size_t row = 0; row < rows.rows; ++row) {
    std::string& out = file.buffer();
    const size_t start = out.size();
    if (rows.numbers) {
      const Numbers numbers = rows.numbers(row);
      out.resize(start + numbers.size * type.bytes);
      numbers.CopyAs(type, &out[start]);
    } else {
      out.append(Numbers::In(codes_at(row)).bytes()).resize(start + type.bytes);
    }
  }
}

void PutTable(BufferedFile& file, const Source& rows, char separator) {
  if (rows.levels) file.buffer() += LevelsComment(*rows.levels) + '\n';
  for (size_t row = 0; row < rows.rows; ++row) {
    std::string& out = file.buffer();
    if (rows.text) {
      out += (rows.numbers ? rows.text(row) : TextCell(rows.text(row))) + '\n';
    } else if (const Numbers numbers = rows.numbers(row);
               numbers.type == ElementType::Of<uint64_t>()) {
      AppendCells(std::span(static_cast<const uint64_t*>(numbers.data), numbers.size), separator,
                  out);
    } else if (numbers.type == ElementType::Of<int64_t>()) {
      AppendCells(std::span(static_cast<const int64_t*>(numbers.data), numbers.size), separator,
                  out);
    } else {
      VisitNumbers(numbers, [&](auto values) { AppendCells(values, separator, out); });
    }
  }
}

}  // namespace robam::io
