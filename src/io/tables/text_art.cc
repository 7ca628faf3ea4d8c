// Pictures drawn with '#' for +1, '.' for -1 and '?' for unknown. An empty line ends a picture, and
// a line of other text names the one below it.
#include <algorithm>
#include <utility>

#include "core/reject.h"
#include "io/source.h"
#include "io/text.h"

namespace robam::formats {
namespace {

// The marks of a row, which may stand a space apart, or nothing if the line is not a row.
std::string ArtMarks(std::string_view line) {
  line = Trim(line);
  if (OnlyOf(line, "#.?")) return std::string(line);
  std::string marks;
  for (size_t k = 0; k < line.size(); ++k) {
    if (!OnlyOf(line.substr(k, 1), k % 2 == 0 ? "#.?" : " \t")) return {};
    if (k % 2 == 0) marks += line[k];
  }
  return marks;
}

bool IsTextArt(const Blob& blob) {
  LineReader lines(blob);
  size_t rows = 0, others = 0;
  bool drawn = false;
  for (std::string line; rows + others < 1000 && lines.Next(line);) {
    const std::string marks = ArtMarks(line);
    if (!marks.empty()) {
      ++rows;
      drawn = drawn || !OnlyOf(marks, "?");
    } else if (!Trim(line).empty() && ++others > rows + 8) {
      return false;
    }
  }
  return drawn && rows >= others;
}

class ArtReader {
 public:
  explicit ArtReader(const Blob& blob) : blob_(&blob), lines_(blob) {}

  // Reads one picture into the fields below.
  bool Next() {
    name = std::exchange(next_name_, {});
    marks.clear();
    height = 0;
    for (std::string text; lines_.Next(text);) {
      const std::string row = ArtMarks(text);
      if (!row.empty()) {
        AddRow(row);
        continue;
      }
      const std::string_view words = Trim(text);
      const size_t drawn =
          std::ranges::count_if(words, [](char c) { return c == '#' || c == '.'; });
      const bool like_last_row = height > 0 && drawn > 0 && words.size() == width;
      if (like_last_row || (drawn > 1 && 2 * drawn >= words.size())) {
        Reject("{}, line {}: {} is not a row of text art. Use only #, . and ? for unknown",
               blob_->name(), lines_.number(), Quoted(words));
      }
      (height == 0 ? name : next_name_) = words;
      if (height > 0) break;
    }
    return height > 0;
  }

  std::string name, marks;
  size_t height = 0, width = 0, line = 0;

 private:
  void AddRow(const std::string& row) {
    if (height++ == 0) {
      line = lines_.number();
      width = row.size();
    }
    if (row.size() != width) {
      Reject(
          "{}, line {} has {} marks, but line {} has {}. Make the rows one length, with . and not "
          "a space for paper",
          blob_->name(), lines_.number(), row.size(), line, width);
    }
    RequirePatternSize({height, width}, blob_->name());
    marks += row;
  }

  const Blob* blob_;
  LineReader lines_;
  std::string next_name_;
};

class ArtSource : public Source {
 public:
  ArtSource(Blob blob, const Reading& reading) : blob_(std::move(blob)), reader_(blob_) {
    info_ = {.name = blob_.name(), .kind = SourceKind::kBits, .named = true};
    for (ArtReader art(blob_); info_.rows < reading.most_rows && art.Next(); ++info_.rows) {
      const Shape shape = art.height > 1 ? Shape{art.height, art.width} : Shape{art.width};
      if (info_.rows == 0) info_.shape = shape;
      if (shape != info_.shape) {
        Reject(
            "{}, line {}: this picture is {}, but the first is {}. Make them one size, with an "
            "empty line between pictures",
            info_.name, art.line, ShapeText(shape), ShapeText(info_.shape));
      }
      info_.named = info_.named && !art.name.empty();  // A lone line at the top is a title.
    }
  }

  void Read(size_t row, std::span<double> values) override {
    std::ranges::transform(Seek(row).marks, values.begin(), BitOf);
  }
  std::string Name(size_t row) override { return info_.named ? Seek(row).name : ""; }
  std::string Place(size_t row) override {
    return fmt::format("{}, line {}", info_.name, Seek(row).line);
  }

 private:
  const ArtReader& Seek(size_t row) {
    if (read_ > row + 1) {
      reader_ = ArtReader(blob_);
      read_ = 0;
    }
    for (; read_ <= row; ++read_) {
      if (!reader_.Next() || reader_.marks.size() != info_.width()) {
        Reject("{} changed while it was being read. Try again", info_.name);
      }
    }
    return reader_;
  }

  Blob blob_;
  ArtReader reader_;
  size_t read_ = 0;
};

}  // namespace

SourcePointer OpenTextArt(Blob& blob, const Reading& reading) {
  if (!IsTextArt(blob)) return nullptr;
  return std::make_unique<ArtSource>(std::move(blob), reading);
}

}  // namespace robam::formats
