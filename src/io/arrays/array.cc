#include "io/arrays/array.h"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>
#include <cstring>

#include "core/reject.h"
#include "io/text.h"
#include "robam/media/limits.h"

namespace robam::formats {
namespace {

static_assert(std::endian::native == std::endian::little);

template <typename T>
void WidenElements(const char* bytes, std::span<double> values) {
  for (size_t k = 0; k < values.size(); ++k) {
    T element;
    std::memcpy(&element, bytes + k * sizeof(T), sizeof(T));
    values[k] = static_cast<double>(element);
  }
}

// IEEE 754 binary16: a sign, 5 bits of exponent and 10 of fraction.
double HalfValue(unsigned bits) {
  const int exponent = (bits >> 10) & 31, fraction = bits & 1023;
  const double size = exponent == 0   ? std::ldexp(fraction, -24)
                      : exponent < 31 ? std::ldexp(fraction + 1024, exponent - 25)
                      : fraction == 0 ? HUGE_VAL
                                      : std::nan("");
  return bits >> 15 ? -size : size;
}

void DecodeElements(ElementType type, const char* bytes, std::span<double> values) {
  if (type.kind == 'f') {
    if (type.bytes == 4) return WidenElements<float>(bytes, values);
    if (type.bytes == 8) return WidenElements<double>(bytes, values);
    if (type.bytes == sizeof(long double)) return WidenElements<long double>(bytes, values);
    WidenElements<uint16_t>(bytes, values);
    for (double& value : values) value = HalfValue(static_cast<unsigned>(value));
  } else if (type.kind == 'i') {
    if (type.bytes == 1) return WidenElements<int8_t>(bytes, values);
    if (type.bytes == 2) return WidenElements<int16_t>(bytes, values);
    if (type.bytes == 4) return WidenElements<int32_t>(bytes, values);
    WidenElements<int64_t>(bytes, values);
  } else if (type.kind == 'u') {
    if (type.bytes == 1) return WidenElements<uint8_t>(bytes, values);
    if (type.bytes == 2) return WidenElements<uint16_t>(bytes, values);
    if (type.bytes == 4) return WidenElements<uint32_t>(bytes, values);
    WidenElements<uint64_t>(bytes, values);
  } else {
    for (size_t k = 0; k < values.size(); ++k) values[k] = bytes[k] != 0;
  }
}

class ArraySource : public Source {
 public:
  ArraySource(Blob blob, ArrayLayout layout) : blob_(std::move(blob)), layout_(std::move(layout)) {
    info_ = {.name = blob_.name(),
             .rows = layout_.axes.front(),
             .shape = {layout_.axes.begin() + 1, layout_.axes.end()},
             .dtype = layout_.type.name(),
             .levels = layout_.type.kind == 'b' ? kUnitLevels : layout_.levels};
    if (info_.dtype == "str") {
      info_.kind = SourceKind::kLabels;
      info_.named = true;
    }
    row_bytes_ = info_.width() * layout_.type.bytes;
  }

  void Read(size_t row, std::span<double> values) override {
    if (!info_.named) DecodeElements(layout_.type, Row(row), values);
  }

  std::string Name(size_t row) override {
    if (!info_.named) return {};
    std::string text(Row(row), row_bytes_);
    if (layout_.type.kind == 'U') {
      const auto utf8 = Recoded(text, layout_.type.big_endian ? "UTF-32BE" : "UTF-32LE", "UTF-8");
      if (!utf8) Reject("{}, row {}: the text is damaged. Save it again", info_.name, row);
      text = *utf8;
    }
    return text.substr(0, text.find('\0'));
  }

 private:
  const char* Row(size_t row) {
    if (row < first_ || row - first_ >= block_.size() / row_bytes_) Load(row);
    return block_.data() + (row - first_) * row_bytes_;
  }

  // Loads a block of rows, in C order and this machine's byte order.
  void Load(size_t first) {
    // In Fortran order a block is scattered over the whole file, so take larger ones.
    const size_t block_bytes = size_t{1} << (layout_.fortran_order ? 25 : 21);
    const size_t rows = std::min(info_.rows - first, std::max<size_t>(1, block_bytes / row_bytes_));
    first_ = first;
    block_.resize(rows * row_bytes_);
    if (layout_.fortran_order) {
      Gather(rows);
    } else {
      blob_.Read(layout_.offset + first * row_bytes_, block_);
    }
    if (!layout_.type.big_endian || info_.named) return;
    for (auto at = block_.begin(); at != block_.end(); at += layout_.type.bytes) {
      std::reverse(at, at + layout_.type.bytes);
    }
  }

  // In Fortran order the first axis varies fastest, so each position within a pattern is one run
  // over all rows, and the runs themselves come with the remaining axes reversed.
  void Gather(size_t rows) {
    const size_t bytes = layout_.type.bytes, width = info_.width(), run_bytes = info_.rows * bytes;
    const size_t runs_per_read = std::max<size_t>(1, (size_t{1} << 14) / run_bytes);
    std::string runs;
    for (size_t run = 0; run < width; ++run) {
      if (run % runs_per_read == 0) {
        runs = blob_.Slice(layout_.offset + run * run_bytes + first_ * bytes,
                           (runs_per_read - 1) * run_bytes + rows * bytes);
      }
      size_t position = 0, rest = run;
      for (const size_t axis : info_.shape) {
        position = position * axis + rest % axis;
        rest /= axis;
      }
      const char* from = runs.data() + (run % runs_per_read) * run_bytes;
      for (size_t row = 0; row < rows; ++row) {
        std::memcpy(&block_[row * row_bytes_ + position * bytes], from + row * bytes, bytes);
      }
    }
  }

  Blob blob_;
  ArrayLayout layout_;
  std::string block_;
  size_t first_ = 0, row_bytes_ = 0;
};

}  // namespace

ElementType ElementType::Named(std::string_view dtype) {
  if (dtype == "bool") return {'b', 1};
  if (dtype == "float32" || dtype == "float16") return {'f', 4};
  for (const char kind : {'i', 'u'}) {
    for (const size_t bytes : {1, 2, 4, 8}) {
      if (ElementType{kind, bytes}.name() == dtype) return {kind, bytes};
    }
  }
  return {};
}

std::string ElementType::name() const {
  if (kind == 'b') return "bool";
  if (kind == 'U' || kind == 'S') return "str";
  return fmt::format("{}{}", kind == 'i' ? "int" : kind == 'u' ? "uint" : "float", 8 * bytes);
}

bool ElementType::Holds(double value) const {
  if (kind == 'f') {
    return bytes == 8 || !std::isfinite(value) ||
           (std::abs(value) <= FLT_MAX && static_cast<float>(value) == value);
  }
  const int bits = kind == 'b' ? 1 : static_cast<int>(8 * bytes) - (kind == 'i');
  const double end = std::ldexp(1.0, bits);
  return value == std::floor(value) && value < end && value >= (kind == 'i' ? -end : 0);
}

void ElementType::Encode(double value, std::string& out) const {
  uint64_t bits = 0;
  if (kind == 'f') {
    bits = bytes == 4 ? std::bit_cast<uint32_t>(static_cast<float>(value))
                      : std::bit_cast<uint64_t>(value);
  } else {
    bits = value < 0 ? static_cast<int64_t>(value) : static_cast<uint64_t>(value);
  }
  for (size_t k = 0; k < bytes; ++k) out.push_back(static_cast<char>(bits >> (8 * k)));
}

SourcePointer OpenArray(Blob blob, const ArrayLayout& layout) {
  const std::vector<size_t>& axes = layout.axes;
  if (axes.empty() || axes.front() == 0) {
    Reject("{} holds {}. Save an array with one row per pattern", blob.name(),
           axes.empty() ? "a single number" : "an empty array");
  }
  const Shape shape(axes.begin() + 1, axes.end());
  RequirePatternSize(shape, blob.name());
  if (layout.type.name() == "str" &&
      (CappedSize(shape) > 1 || layout.type.bytes > 4 * kMaxLabelBytes)) {
    Reject("{} holds text that is not one short label per row. Save numbers, or a list of labels",
           blob.name());
  }
  const double wanted = static_cast<double>(axes.front()) * CappedSize(shape) * layout.type.bytes;
  const uint64_t found = blob.size() - std::min(blob.size(), layout.offset);
  if (wanted != static_cast<double>(found)) {
    Reject("{} is {}: a {} array of {} takes {:.0f} bytes, but {} follow the header. Save it again",
           blob.name(), wanted > found ? "cut short" : "too long", ShapeText(axes),
           layout.type.name(), wanted, found);
  }
  return std::make_unique<ArraySource>(std::move(blob), layout);
}

}  // namespace robam::formats
