#include "coding/sources.h"

#include <algorithm>
#include <cstring>
#include <memory>

#include "core/printable.h"
#include "core/reject.h"
#include "core/text.h"
#include "core/unicode.h"
#include "robam/limits.h"

namespace robam {
namespace {

// Serves the rows of an array in place if it can, and otherwise gathers each into a buffer.
class ArrayRows {
 public:
  explicit ArrayRows(ArrayView array) : array_(std::move(array)) {
    const size_t axes = array_.axes.size(), bytes = array_.type.bytes;
    const bool c_order = array_.strides.empty();
    array_.strides.resize(axes);
    for (size_t axis = axes; axis-- > 0;) {
      const auto packed = static_cast<ptrdiff_t>(width_ * bytes);
      if (c_order) array_.strides[axis] = packed;
      if (axis == 0) break;
      in_order_ = in_order_ && (array_.axes[axis] == 1 || array_.strides[axis] == packed);
      width_ *= array_.axes[axis];
    }
    row_step_ = array_.strides.front();
    // A source is copied often, and only gathering needs these.
    if (in_order_) array_ = {array_.data, array_.type};
  }

  Numbers operator()(size_t row) {
    const ElementType type{array_.type.kind, array_.type.bytes};
    const size_t unit = type.kind == 'U' ? 4 : type.is_number() ? type.bytes : 1;
    const char* start =
        static_cast<const char*>(array_.data) + static_cast<ptrdiff_t>(row) * row_step_;
    if (in_order_ && !array_.type.big_endian && reinterpret_cast<uintptr_t>(start) % unit == 0) {
      return {type, start, width_};
    }
    buffer_.resize(width_ * type.bytes);
    if (in_order_) {
      std::copy_n(start, buffer_.size(), buffer_.data());
    } else {
      Gather(start, 1, buffer_.data());
    }
    for (auto at = buffer_.begin(); array_.type.big_endian && at != buffer_.end(); at += unit) {
      std::reverse(at, at + unit);
    }
    return {type, buffer_.data(), width_};
  }

 private:
  ptrdiff_t Offset(size_t axis, size_t index) const {
    return static_cast<ptrdiff_t>(index) * array_.strides[axis];
  }

  // Returns the end of what it wrote.
  char* Gather(const char* from, size_t axis, char* to) const {
    const size_t bytes = array_.type.bytes;
    if (axis == array_.axes.size()) return std::copy_n(from, bytes, to);
    const auto run = [&](auto size) {  // A size that the compiler knows makes a plain move.
      for (size_t k = 0; k < array_.axes[axis]; ++k, to += size) {
        std::memcpy(to, from + Offset(axis, k), size);
      }
      return to;
    };
    if (axis + 1 == array_.axes.size()) {
      return bytes == 1   ? run(std::integral_constant<size_t, 1>())
             : bytes == 8 ? run(std::integral_constant<size_t, 8>())
                          : run(bytes);
    }
    for (size_t k = 0; k < array_.axes[axis]; ++k)
      to = Gather(from + Offset(axis, k), axis + 1, to);
    return to;
  }

  ArrayView array_;
  size_t width_ = 1;
  ptrdiff_t row_step_ = 0;
  bool in_order_ = true;
  std::vector<char> buffer_;
};

// NumPy pads text with zeros.
std::string TextOfElement(const Numbers& element, const std::string& name, size_t row) {
  if (element.type.kind == 'V') return std::string(element.bytes());
  const std::optional<std::string> text =
      element.type.kind == 'S'
          ? std::string(element.bytes())
          : Utf8({static_cast<const char32_t*>(element.data), element.type.bytes / 4});
  if (!text) Reject("{}, row {}: the text is damaged. Save it again", name, row);
  return text->substr(0, text->find_last_not_of('\0') + 1);
}

}  // namespace

size_t Source::width() const { return CappedSize(shape); }

std::string Source::Place(size_t row, std::optional<size_t> index) const {
  if (place) return place(row, index);
  const std::string where = rows == 1 ? name
                            : names   ? fmt::format("{}, {}", name, Quoted(names(row)))
                                      : fmt::format("{}, row {}", name, row);
  return index ? fmt::format("{}, {} {}", where, bits ? "bit" : "index", *index) : where;
}

Source SourceOf(const ArrayView& array, std::string name) {
  if (array.axes.empty() || array.axes.front() == 0) {
    Reject("{} holds {}. Give an array with one row per pattern", name,
           array.axes.empty() ? "a single number" : "an empty array");
  }
  Source source{.name = std::move(name),
                .rows = array.axes.front(),
                .shape = {array.axes.begin() + 1, array.axes.end()},
                .dtype = array.type.name()};
  RequirePatternSize(source.shape, source.name);
  if (array.type.is_number()) {
    source.numbers = ArrayRows(array);
    if (array.type.kind == 'b') source.levels = {0, 1};
    return source;
  }
  if (source.width() > 1) {
    Reject("{} holds text in the shape {}. Give numbers, or one string a row", source.name,
           ShapeText(array.axes));
  }
  source.shape = {};
  source.medium = Coding::Medium::kLabels;
  source.text = [rows = ArrayRows(array), name = source.name](size_t row) mutable {
    return TextOfElement(rows(row), name, row);
  };
  return source;
}

Source SourceOf(std::vector<std::string> lines, std::string name) {
  const auto held = std::make_shared<const std::vector<std::string>>(std::move(lines));
  return {
      .name = std::move(name), .rows = held->size(), .dtype = "str", .text = [held](size_t row) {
        return (*held)[row];
      }};
}

size_t CappedSize(const Shape& shape) {
  size_t size = 1;
  for (const size_t axis : shape) {
    size = std::min(size * std::min(axis, kMaxBits + 1), kMaxBits + 1);
  }
  return size;
}

Shape Squeezed(Shape shape) {
  for (auto at = shape.begin(); at != shape.end() && shape.size() > 2;) {
    at = *at == 1 ? shape.erase(at) : at + 1;
  }
  return shape;
}

void RequirePatternSize(const Shape& shape, std::string_view name) {
  const size_t size = CappedSize(shape);
  if (size == 0) Reject("{} holds patterns of no values. Save it again", name);
  if (size > kMaxBits) {
    Reject("{} holds patterns of {} values, over the limit of {}. Make them smaller{}", name,
           ShapeText(shape), kMaxBits, shape.size() == 2 ? " (for pictures, with --size)" : "");
  }
}

Source HeldNumbers(std::vector<double> values, std::vector<size_t> axes, std::string name) {
  const auto held = std::make_shared<const std::vector<double>>(std::move(values));
  Source source = SourceOf({held->data(), {}, std::move(axes)}, std::move(name));
  source.numbers = [held, rows = source.numbers](size_t row) { return rows(row); };
  return source;
}

Source SelectRows(const Source& source, std::vector<size_t> rows) {
  const auto chosen = std::make_shared<const std::vector<size_t>>(std::move(rows));
  const auto through = [&]<typename Read>(const Read& read) -> Read {
    if (!read) return nullptr;
    return [chosen, read](size_t row) { return read((*chosen)[row]); };
  };
  Source selected = source;
  selected.rows = chosen->size();
  selected.numbers = through(source.numbers);
  selected.text = through(source.text);
  selected.picture = through(source.picture);
  selected.original = through(source.original);
  selected.names = through(source.names);
  selected.place = [chosen, source](size_t row, std::optional<size_t> index) {
    return source.Place((*chosen)[row], index);
  };
  return selected;
}

Source SelectColumns(const Source& source, std::vector<size_t> columns) {
  Source selected = source;
  selected.shape = {columns.size()};
  selected.columns.clear();
  for (size_t k = 0; k < columns.size() && !source.columns.empty(); ++k) {
    selected.columns.push_back(source.columns[columns[k]]);
  }
  selected.place = [source, columns](size_t row, std::optional<size_t> index) {
    return source.Place(row, index ? std::optional(columns[*index]) : index);
  };
  selected.numbers = [read = source.numbers, columns = std::move(columns),
                      buffer = std::vector<char>()](size_t row) mutable {
    const Numbers all = read(row);
    const size_t bytes = all.type.bytes;
    buffer.resize(columns.size() * bytes);
    for (size_t k = 0; k < columns.size(); ++k) {
      all.bytes().copy(&buffer[k * bytes], bytes, columns[k] * bytes);
    }
    return Numbers{all.type, buffer.data(), columns.size()};
  };
  return selected;
}

Source Reshaped(const Source& source, const Shape& shape) {
  RequirePatternSize(shape, source.name);
  const size_t from = source.width(), to = CappedSize(shape);
  Source reshaped = source;
  reshaped.shape = shape;
  if (from == to) return reshaped;
  reshaped.rows = source.rows * from / to;
  reshaped.unread = source.unread * from / to;
  reshaped.text = reshaped.names = nullptr;
  reshaped.columns.clear();
  reshaped.place = [source, from, to](size_t row, std::optional<size_t> index) {
    const size_t at = row * to + index.value_or(0);
    return source.Place(at / from, index || from > to ? std::optional(at % from) : index);
  };
  reshaped.numbers = [read = source.numbers, from, to, buffer = std::vector<char>(),
                      type = ElementType(), loaded = SIZE_MAX](size_t row) mutable {
    const size_t first = row * to / from;
    if (first != loaded) buffer.clear();
    for (size_t k = 0; first != loaded && k * from < to; ++k) {
      const Numbers part = read(first + k);
      type = part.type;
      buffer.insert(buffer.end(), part.bytes().begin(), part.bytes().end());
    }
    loaded = first;
    return Numbers{type, &buffer[row * to % from * type.bytes], to};
  };
  return reshaped;
}

std::string HeadingKey(const std::string& heading) { return Lower(Composed(heading)); }

std::vector<size_t> ColumnsNamed(std::string_view spec, size_t count,
                                 const std::vector<std::string>& headings, std::string_view name) {
  const auto find = [&](std::string_view word) -> std::optional<size_t> {
    if (const auto number = ParseNumber<size_t>(word)) {
      return *number >= 1 && *number <= count ? std::optional(*number - 1) : std::nullopt;
    }
    const auto found = std::ranges::find(headings, HeadingKey(std::string(word)), HeadingKey);
    if (word.empty() || found == headings.end()) return std::nullopt;
    return found - headings.begin();
  };
  std::vector<size_t> columns;
  for (const std::string_view part : SplitTrimmed(spec, '+')) {
    const auto ends = find(part) ? std::vector{part} : SplitTrimmed(part, '-');
    const auto first = find(ends.front()), last = find(ends.back());
    if (ends.size() > 2 || !first || !last || *last < *first) {
      Reject(
          "--columns {} is not among the {} columns of {}. Give their numbers from 1 or their "
          "headings, as in 2-5+8",
          Quoted(part), count, name);
    }
    for (size_t column = *first; column <= *last; ++column) columns.push_back(column);
    RequirePatternSize({columns.size()}, name);
  }
  return columns;
}

}  // namespace robam
