// One interface over everything that holds patterns, cues or labels.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/blob.h"
#include "io/reading.h"
#include "robam/media/pattern_files.h"

namespace robam::formats {

enum class SourceKind {
  kNumbers,   // An array or table. The caller decides whether a row is a pattern or part of one.
  kBits,      // Bit strings, text art or built-in data: -1, +1 and NaN, one pattern a row.
  kPictures,  // Grey levels 0..255, one picture a row.
  kLabels,    // Names without values.
};

struct SourceInfo {
  std::string name;  // For messages.
  SourceKind kind = SourceKind::kNumbers;
  size_t rows = 0;
  Shape shape;  // Of one row. Empty for a vector, whose rows are single values.
  std::string dtype = "float64";
  std::optional<Levels> levels;  // If the source itself leaves no doubt.
  bool named = false;
  bool folder = false;
  size_t unread = 0;  // Rows past Reading::most_rows that were only counted.

  std::string warning;

  size_t width() const;
};

// Rows may be asked for in any order, but only rising order is quick. Memory use does not grow
// with the number of rows, a folder's list of names apart.
class Source {
 public:
  Source() = default;
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  virtual ~Source() = default;

  const SourceInfo& info() const { return info_; }

  // Fills in info().width() values as they were written, with NaN for unknown. Labels have none.
  virtual void Read(size_t row, std::span<double> values) = 0;
  // Empty unless info().named.
  virtual std::string Name(size_t /*row*/) { return {}; }
  // Where the row is, for messages: "cues.csv, line 7".
  virtual std::string Place(size_t row);
  virtual std::string PlaceOfValue(size_t row, size_t index);

 protected:
  SourceInfo info_;
};
using SourcePointer = std::unique_ptr<Source>;

// A file, "file.npz:key", folder, "-", built-in name or typed patterns, tried in that order.
SourcePointer OpenSource(const PatternSource& given, const Reading& reading);
// Tells the format from the contents.
SourcePointer OpenBlob(Blob blob, const Reading& reading);
// Whether `source` is "-" or names something on disk.
bool IsPath(const std::string& source);

SourcePointer OpenFolder(const std::filesystem::path& path, const Reading& reading);
bool FolderReads(const std::filesystem::path& folder, const std::filesystem::path& file);
// These give null for what is not of their kind.
SourcePointer OpenBuiltin(std::string_view name, Side side);
SourcePointer OpenTyped(std::string_view text, const Reading& reading);
SourcePointer OpenTextArt(Blob& blob, const Reading& reading);  // Takes `blob` on success.
SourcePointer OpenTable(Blob& blob, const Reading& reading);    // Likewise.

SourcePointer OpenLabelList(Blob blob, const Reading& reading);

// Serves rows that are already in memory. `names` may be empty.
SourcePointer HoldRows(SourceInfo info, std::vector<double> values,
                       std::vector<std::string> names = {});

// The number of values, or kMaxBits + 1 if it is larger.
size_t CappedSize(const Shape& shape);
// Without axes of length 1, other than those that a flat pattern or a picture needs.
Shape Squeezed(Shape shape);
// Throws InputError unless a pattern of this shape has between 1 and kMaxBits values.
void RequirePatternSize(const Shape& shape, std::string_view name);

// +1 for '1', '+' and '#', NaN for '?', and -1 for the rest.
double BitOf(char symbol);
bool IsBitString(std::string_view text);

}  // namespace robam::formats
