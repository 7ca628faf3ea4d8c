#include "io/source.h"

#include <algorithm>
#include <cmath>

#include "core/reject.h"
#include "io/arrays/array.h"
#include "io/pictures/picture.h"
#include "io/text.h"
#include "robam/limits.h"
#include "robam/media/builtin.h"

namespace robam::formats {
namespace {

class HeldRows : public Source {
 public:
  HeldRows(SourceInfo info, std::vector<double> values, std::vector<std::string> names)
      : values_(std::move(values)), names_(std::move(names)) {
    info_ = std::move(info);
    info_.named = !names_.empty();
  }
  void Read(size_t row, std::span<double> values) override {
    if (info_.kind == SourceKind::kLabels) return;
    std::copy_n(values_.begin() + row * values.size(), values.size(), values.begin());
  }
  std::string Name(size_t row) override { return info_.named ? names_[row] : ""; }

 private:
  std::vector<double> values_;
  std::vector<std::string> names_;
};

// Cues for a label side may be damaged codes, whose lines are long and hold only numbers.
bool HoldsLabelCodes(const Blob& blob, const Reading& reading) {
  std::string line;
  LineReader(blob).Next(line);
  return !reading.expected.empty() &&
         (line.starts_with(kCodingComment) ||
          (line.size() >= CappedSize(reading.expected) && OnlyOf(line, "0123456789+-.e?na,; \t")));
}

SourcePointer OpenText(Blob blob, const Reading& reading) {
  const std::string start = blob.Slice(0, 4096);
  if (start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff")) {
    Reject("{} is UTF-16 text. Save it as UTF-8 (in a spreadsheet, 'CSV UTF-8')", blob.name());
  }
  if (std::ranges::any_of(start, [](unsigned char c) { return c < '\t'; })) {
    Reject(
        "{} is not in a format that robam reads. Save it as .npy, .npz, IDX, UTF-8 text, PNG, "
        "JPEG, PBM or PGM",
        blob.name());
  }
  if (!reading.labels || HoldsLabelCodes(blob, reading)) {
    if (SourcePointer art = OpenTextArt(blob, reading)) return art;
    if (SourcePointer table = OpenTable(blob, reading)) return table;
  }
  return OpenLabelList(std::move(blob), reading);
}

}  // namespace

size_t SourceInfo::width() const { return CappedSize(shape); }

std::string Source::Place(size_t row) {
  if (info_.rows == 1) return info_.name;
  if (info_.named) return fmt::format("{}, {}", info_.name, Quoted(Name(row)));
  return fmt::format("{}, row {}", info_.name, row);
}

std::string Source::PlaceOfValue(size_t row, size_t index) {
  return fmt::format("{}, index {}", Place(row), index);
}

bool IsPath(const std::string& source) {
  std::error_code ignored;
  return source == "-" || std::filesystem::exists(source, ignored) || SplitNpzKey(source);
}

SourcePointer OpenSource(const PatternSource& given, const Reading& reading) {
  const std::string& source = given.name;
  if (given.contents) return OpenBlob(Blob(source, std::string(*given.contents)), reading);
  if (const auto member = SplitNpzKey(source)) {
    return OpenNpy(ReadNpzMember(Blob::Open(member->path), member->key));
  }
  if (IsPath(source)) {
    if (source != "-" && std::filesystem::is_directory(source)) return OpenFolder(source, reading);
    Blob blob = Blob::Open(source);
    if (IsPicture(blob)) return OpenPicture(blob, std::filesystem::path(source).stem(), reading);
    return OpenBlob(std::move(blob), reading);
  }
  if (SourcePointer builtin = OpenBuiltin(source, reading.side)) return builtin;
  if (SourcePointer typed = OpenTyped(source, reading)) return typed;
  std::string builtins;
  for (const BuiltinPairs& pairs : ListBuiltinPairs()) builtins += fmt::format(", {}", pairs.name);
  Reject(
      "cannot read {}: no such file or folder. Check the path, or give bit strings such as "
      "1010,0110 or a built-in name ({})",
      source.empty() ? "''" : Printable(source), builtins.substr(2));
}

SourcePointer OpenBlob(Blob blob, const Reading& reading) {
  if (blob.size() == 0) Reject("{} is empty. Save or copy it again", blob.name());
  if (IsNpy(blob)) return OpenNpy(std::move(blob));
  if (IsZip(blob)) return OpenNpy(ReadNpzMember(blob, std::nullopt));
  if (IsIdx(blob)) return OpenIdx(std::move(blob));
  if (IsPicture(blob)) return OpenPicture(blob, "", reading);
  return OpenText(std::move(blob), reading);
}

SourcePointer HoldRows(SourceInfo info, std::vector<double> values,
                       std::vector<std::string> names) {
  return std::make_unique<HeldRows>(std::move(info), std::move(values), std::move(names));
}

size_t CappedSize(const Shape& shape) {
  size_t size = 1;
  for (const size_t axis : shape)
    size = std::min(size * std::min(axis, kMaxBits + 1), kMaxBits + 1);
  return size;
}

Shape Squeezed(Shape shape) {
  while (shape.size() > 2) {
    const auto single = std::ranges::find(shape, 1);
    if (single == shape.end()) break;
    shape.erase(single);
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

double BitOf(char symbol) {
  if (symbol == '?') return std::nan("");
  return symbol == '1' || symbol == '+' || symbol == '#' ? 1 : -1;
}

bool IsBitString(std::string_view text) {
  return OnlyOf(text, "01?") || OnlyOf(text, "+-?") || OnlyOf(text, "#.?");
}

}  // namespace robam::formats

bool robam::SourceReads(const std::string& source, const std::filesystem::path& file) {
  std::error_code absent;
  // A source may name one array of a file, as in pairs.npz:a, and a key may hold colons too.
  for (size_t end = source.size(); end != 0 && end != source.npos;
       end = source.rfind(':', end - 1)) {
    if (std::filesystem::equivalent(source.substr(0, end), file, absent)) return true;
  }
  return is_regular_file(file, absent) && std::filesystem::is_directory(source, absent) &&
         formats::FolderReads(source, file);
}
