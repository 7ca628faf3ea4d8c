// The .npy header: a magic string, a version, a length, and a Python dictionary as text.
#include "core/printable.h"
#include "core/reject.h"
#include "core/text.h"
#include "io/arrays/array.h"
#include "io/lines.h"

namespace robam::io {
namespace {

constexpr std::string_view kNpyMagic = "\x93NUMPY";

[[noreturn]] void RejectNpyHeader(const ByteStore& file) {
  Reject("{} has a cut or damaged .npy header. Save it again with numpy.save", file.name());
}

// The text from the value of `key` onwards.
std::string_view NpyEntry(std::string_view header, std::string_view key, const ByteStore& file) {
  const size_t colon = header.find(':', header.find(key));
  if (colon == std::string_view::npos) RejectNpyHeader(file);
  return Trim(header.substr(colon + 1));
}

ElementType NpyType(std::string_view entry, const ByteStore& file) {
  if (entry.starts_with('[')) {
    Reject("{} holds records with named fields. Save one plain array of numbers", file.name());
  }
  if (entry.size() < 4 || !OnlyOf(entry.substr(0, 1), "'\"")) RejectNpyHeader(file);
  const std::string_view code = entry.substr(1, entry.find(entry[0], 1) - 1);
  if (code == "|O") {
    Reject(
        "{} holds Python objects, which are unsafe to load. Save numbers: "
        "numpy.stack(patterns).astype('int8')",
        file.name());
  }
  if (const std::optional<ElementType> type = ElementType::FromCode(code)) return *type;
  Reject("{} holds values of type {}. Save integers, floats or booleans", file.name(),
         Quoted(code));
}

std::vector<size_t> NpyAxes(std::string_view entry, const ByteStore& file) {
  const size_t end = entry.find(')');
  if (!entry.starts_with('(') || end == std::string_view::npos) RejectNpyHeader(file);
  std::vector<std::string_view> parts = SplitTrimmed(entry.substr(1, end - 1), ',');
  if (parts.back().empty()) parts.pop_back();
  if (parts.size() > 64) RejectNpyHeader(file);  // NumPy's own limit.
  std::vector<size_t> axes;
  for (const std::string_view part : parts) {
    // Python 2 marked long integers with an L.
    const std::optional<size_t> length = ParseNumber<size_t>(part.substr(0, part.find('L')));
    if (!length) RejectNpyHeader(file);
    axes.push_back(*length);
  }
  return axes;
}

}  // namespace

bool IsNpy(const ByteStore& file) {
  // A file that is cut within the magic string is still reported as a cut .npy.
  return file.size() > 0 && kNpyMagic.starts_with(file.Slice(0, kNpyMagic.size()));
}

Source OpenNpy(ByteStore file) {
  const std::string start = file.Slice(0, 12);
  if (start.size() < 12 || !IsNpy(file) || start[6] < 1 || start[6] > 3) RejectNpyHeader(file);
  const size_t header_start = start[6] == 1 ? 10 : 12;
  size_t length = 0;
  for (size_t k = header_start; k-- > 8;) length = length << 8 | static_cast<uint8_t>(start[k]);
  if (length > (size_t{1} << 20) || header_start + length > file.size()) RejectNpyHeader(file);

  const std::string header = file.Slice(header_start, length);
  const std::string_view order = NpyEntry(header, "fortran_order", file);
  if (!order.starts_with("True") && !order.starts_with("False")) RejectNpyHeader(file);
  const ElementType type = NpyType(NpyEntry(header, "descr", file), file);
  const std::vector<size_t> axes = NpyAxes(NpyEntry(header, "shape", file), file);
  Source array =
      OpenArray(std::move(file), header_start + length, type, axes, order.starts_with("True"));
  if (const std::optional<Levels> levels = StatedLevels(header)) array.levels = levels;
  return array;
}

std::string NpyHeader(ElementType type, const std::vector<size_t>& axes,
                      std::optional<Levels> levels) {
  std::string shape;
  for (const size_t axis : axes) shape += fmt::format("{}, ", axis);
  shape.resize(shape.size() - (axes.size() == 1 ? 1 : 2));
  std::string header = fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': ({}), }}",
                                   type.bytes == 1 ? '|' : '<', type.kind,
                                   type.kind == 'U' ? type.bytes / 4 : type.bytes, shape);
  if (levels) header += ' ' + LevelsComment(*levels);
  // The data starts on a multiple of 64 bytes.
  header.append(63 - (10 + header.size()) % 64, ' ').push_back('\n');
  const char version_and_length[] = {1, 0, static_cast<char>(header.size()),
                                     static_cast<char>(header.size() >> 8)};
  return std::string(kNpyMagic).append(version_and_length, 4) + header;
}

}  // namespace robam::io
