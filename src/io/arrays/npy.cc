// The .npy header: a magic string, a version, a length, and a Python dictionary as text.
#include <charconv>

#include "core/reject.h"
#include "io/arrays/array.h"
#include "io/text.h"

namespace robam::formats {
namespace {

constexpr std::string_view kNpyMagic = "\x93NUMPY";

[[noreturn]] void RejectNpyHeader(const Blob& blob) {
  Reject("{} has a cut or damaged .npy header. Save it again with numpy.save", blob.name());
}

// The text from the value of `key` onwards.
std::string_view NpyEntry(std::string_view header, std::string_view key, const Blob& blob) {
  const size_t colon = header.find(':', header.find(key));
  if (colon == std::string_view::npos) RejectNpyHeader(blob);
  return Trim(header.substr(colon + 1));
}

size_t NpyCount(std::string_view digits, const Blob& blob) {
  if (digits.ends_with('L')) digits.remove_suffix(1);  // Python 2 marked long integers.
  size_t count = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), count);
  if (error != std::errc() || end != digits.data() + digits.size()) RejectNpyHeader(blob);
  return count;
}

ElementType NpyType(std::string_view entry, const Blob& blob) {
  if (entry.starts_with('[')) {
    Reject("{} holds records with named fields. Save one plain array of numbers", blob.name());
  }
  if (entry.size() < 4 || !OnlyOf(entry.substr(0, 1), "'\"")) RejectNpyHeader(blob);
  const std::string_view code = entry.substr(1, entry.find(entry[0], 1) - 1);
  if (code.size() < 2 || !OnlyOf(code.substr(0, 1), "<>|=")) RejectNpyHeader(blob);
  if (code[1] == 'O') {
    Reject(
        "{} holds Python objects, which are unsafe to load. Save numbers: "
        "numpy.stack(patterns).astype('int8')",
        blob.name());
  }
  ElementType type{.kind = code[1], .big_endian = code[0] == '>'};
  if (OnlyOf(code.substr(1, 1), "biufUS")) {
    const size_t size = type.bytes = NpyCount(code.substr(2), blob);
    const bool word = size == 2 || size == 4 || size == 8;
    if (type.kind == 'U') type.bytes *= 4;
    if (type.kind == 'b'   ? size == 1
        : type.kind == 'f' ? word || size == sizeof(long double)
        : type.kind > 'Z'  ? word || size == 1
                           : size > 0 && size < (size_t{1} << 30)) {
      return type;
    }
  }
  Reject("{} holds values of type {}. Save integers, floats or booleans", blob.name(),
         Quoted(code));
}

std::vector<size_t> NpyAxes(std::string_view entry, const Blob& blob) {
  const size_t end = entry.find(')');
  if (!entry.starts_with('(') || end == std::string_view::npos) RejectNpyHeader(blob);
  std::vector<std::string_view> parts = SplitTrimmed(entry.substr(1, end - 1), ',');
  if (parts.back().empty()) parts.pop_back();
  if (parts.size() > 64) RejectNpyHeader(blob);  // NumPy's own limit.
  std::vector<size_t> axes;
  axes.reserve(parts.size());
  for (const std::string_view part : parts) axes.push_back(NpyCount(part, blob));
  return axes;
}

}  // namespace

bool IsNpy(const Blob& blob) {
  // A file that is cut within the magic string is still reported as a cut .npy.
  return blob.size() > 0 && kNpyMagic.starts_with(blob.Slice(0, kNpyMagic.size()));
}

SourcePointer OpenNpy(Blob blob) {
  const std::string start = blob.Slice(0, 12);
  if (start.size() < 12 || !IsNpy(blob) || start[6] < 1 || start[6] > 3) RejectNpyHeader(blob);
  const size_t header_start = start[6] == 1 ? 10 : 12;
  size_t length = 0;
  for (size_t k = header_start; k-- > 8;) length = length << 8 | static_cast<uint8_t>(start[k]);
  if (length > (size_t{1} << 20) || header_start + length > blob.size()) RejectNpyHeader(blob);

  const std::string header = blob.Slice(header_start, length);
  const std::string_view order = NpyEntry(header, "fortran_order", blob);
  if (!order.starts_with("True") && !order.starts_with("False")) RejectNpyHeader(blob);
  ArrayLayout layout{.type = NpyType(NpyEntry(header, "descr", blob), blob),
                     .axes = NpyAxes(NpyEntry(header, "shape", blob), blob),
                     .fortran_order = order.starts_with("True"),
                     .offset = header_start + length};
  if (const size_t comment = header.find(kCodingComment); comment != std::string::npos) {
    const auto rest = std::string_view(header).substr(comment + kCodingComment.size());
    layout.levels = ParseLevels(rest.substr(0, rest.find_first_of(" \n")));
  }
  return OpenArray(std::move(blob), layout);
}

std::string NpyHeader(ElementType type, const std::vector<size_t>& axes,
                      std::optional<Levels> levels) {
  std::string shape;
  for (const size_t axis : axes) shape += fmt::format("{}, ", axis);
  shape.resize(shape.size() - (axes.size() == 1 ? 1 : 2));
  std::string header = fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': ({}), }}",
                                   type.bytes == 1 ? '|' : '<', type.kind,
                                   type.kind == 'U' ? type.bytes / 4 : type.bytes, shape);
  if (levels) header += fmt::format(" {}{}", kCodingComment, LevelsText(*levels));
  // The data starts on a multiple of 64 bytes.
  header.append(63 - (10 + header.size()) % 64, ' ').push_back('\n');
  std::string start = std::string(kNpyMagic) + '\1' + '\0';
  ElementType{'u', 2}.Encode(header.size(), start);
  return start + header;
}

}  // namespace robam::formats
