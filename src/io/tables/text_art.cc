// Pictures drawn with '#' or another mark for +1, '.' for -1 and '?' for unknown. An empty line
// ends a picture, and a line of other text names the one below it.
#include <algorithm>
#include <utility>

#include "coding/sources.h"
#include "core/printable.h"
#include "core/reject.h"
#include "core/text.h"
#include "core/unicode.h"
#include "io/lines.h"
#include "io/open.h"

namespace robam::io {
namespace {

// The marks of a row, which may stand a space apart, with '#' for `ink`. Empty if it is not a row.
std::string ArtMarks(std::string_view line, char ink) {
  line = Trim(line);
  const size_t step = line.size() > 1 && OnlyOf(line.substr(1, 1), " \t") ? 2 : 1;
  std::string marks;
  for (size_t k = 0; k < line.size(); ++k) {
    const char mark = line[k];
    if (k % step == 0 ? mark != ink && mark != '.' && mark != '?' : mark != ' ' && mark != '\t')
      return {};
    if (k % step == 0) marks += mark == ink ? '#' : mark;
  }
  return marks;
}

// The mark with which most of the first lines are drawn, if they are.
std::optional<char> InkOf(const ByteStore& file) {
  std::vector<std::string> lines;
  LineReader reader(file);
  for (std::string line; lines.size() < 1000 && reader.offset() < 1 << 20 && reader.Next(line);) {
    if (!Trim(line).empty()) lines.push_back(line);
  }
  std::optional<char> best;
  size_t most = (lines.size() + 1) / 2;
  for (const char ink : std::string_view("1oO@xX*#")) {
    size_t rows = 0, spaced = 0;
    bool paper = false, drawn = false, gaps = false;
    for (const std::string& line : lines) {
      const std::string marks = ArtMarks(line, ink);
      rows += !marks.empty();
      paper = paper || marks.find('.') != marks.npos;
      drawn = drawn || marks.find('#') != marks.npos;
      spaced += OnlyOf(line, std::string{ink, ' '});
      gaps = gaps || (spaced > 0 && line.find("  ") != line.npos);
    }
    if (gaps && spaced == lines.size() && spaced > 2) {
      Reject("{} is drawn with '{}' on spaces. Draw it with # for ink and . for paper", file.name(),
             ink);
    }
    if (rows >= most && (ink == '#' ? paper || drawn : paper && drawn))
      std::tie(best, most) = std::pair(ink, rows);
  }
  return best;
}

class ArtReader {
 public:
  ArtReader(const ByteStore& file, char ink) : ink_(ink), lines_(file) {}

  // Reads one picture into the fields below. False after the last.
  bool Next() {
    name = std::exchange(next_name_, {});
    marks.clear();
    height = 0;
    for (std::string text; lines_.Next(text);) {
      if (const std::string row = ArtMarks(text, ink_); !row.empty()) {
        AddRow(row);
        continue;
      }
      const std::string_view words = Trim(text);
      const size_t drawn =
          std::ranges::count_if(words, [&](char c) { return c == ink_ || c == '.'; });
      const bool like_last_row = height > 0 && drawn > 0 && words.size() == width;
      if (like_last_row || (drawn > 1 && 2 * drawn >= words.size())) {
        Reject("{}, line {}: {} is not a row of text art. Use only {}, . and ? for unknown",
               lines_.name(), lines_.number(), Quoted(words), ink_);
      }
      (height == 0 ? name : next_name_) = Composed(std::string(words));
      if (height > 0) break;
    }
    read += height > 0;
    return height > 0;
  }

  std::string name, marks;
  size_t height = 0, width = 0, line = 0, read = 0;

 private:
  void AddRow(const std::string& row) {
    if (height++ == 0) {
      line = lines_.number();
      width = row.size();
    }
    if (row.size() != width) {
      Reject("{}, line {} has {} marks, but line {} has {}. Fill the shorter up with . for paper",
             lines_.name(), lines_.number(), row.size(), line, width);
    }
    RequirePatternSize({height, width}, lines_.name());
    marks += row;
  }

  char ink_;
  LineReader lines_;
  std::string next_name_;
};

}  // namespace

std::optional<Source> OpenTextArt(const ByteStore& file, const ReadOptions& options) {
  const std::optional<char> ink = options.plain_numbers ? std::nullopt : InkOf(file);
  if (!ink) return std::nullopt;
  const auto kept = std::make_shared<const ByteStore>(file);
  const auto art = std::make_shared<ArtReader>(*kept, *ink);
  Source source{.name = file.name(), .dtype = "str", .bits = true};
  bool named = true;  // A lone line at the top is a title.
  for (; source.rows < options.most_rows && art->Next(); ++source.rows) {
    const Shape shape = art->height > 1 ? Shape{art->height, art->width} : Shape{art->width};
    if (source.rows == 0) source.shape = shape;
    if (shape != source.shape) {
      Reject(
          "{}, line {}: this picture is {}, but the first is {}. Make them one size, with an "
          "empty line between pictures",
          source.name, art->line, ShapeText(shape), ShapeText(source.shape));
    }
    named = named && !art->name.empty();
  }
  const auto at = [art, kept, ink = *ink](size_t row) -> const ArtReader& {
    if (art->read > row + 1 || art->height == 0) *art = ArtReader(*kept, ink);
    while (art->read <= row) {
      if (!art->Next()) Reject("{} changed while it was being read. Try again", kept->name());
    }
    return *art;
  };
  source.text = [at](size_t row) { return at(row).marks; };
  if (named) source.names = [at](size_t row) { return at(row).name; };
  source.place = [at, name = source.name](size_t row, std::optional<size_t>) {
    return fmt::format("{}, line {}", name, at(row).line);
  };
  return source;
}

}  // namespace robam::io
