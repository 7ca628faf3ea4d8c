// Text with one label a line.
#include "core/reject.h"
#include "io/source.h"
#include "io/tables/cells.h"

namespace robam::formats {
namespace {

class LabelListSource : public Source {
 public:
  LabelListSource(Blob blob, const Reading& reading) : blob_(std::move(blob)), lines_(blob_) {
    info_ = {.name = blob_.name(), .kind = SourceKind::kLabels, .dtype = "str", .named = true};
    const bool heading = Advance() && HeadingOf(label_) != Heading::kOther;
    while (Advance()) continue;
    skipped_ = reading.header.value_or(heading && read_ != reading.partner_rows);
    if (read_ <= skipped_) Reject("{} holds no patterns or labels. Save it again", info_.name);
    info_.rows = read_ - skipped_;
  }

  void Read(size_t /*row*/, std::span<double> /*values*/) override {}

  std::string Name(size_t row) override {
    if (read_ > skipped_ + row + 1) {
      lines_ = LineReader(blob_);
      read_ = 0;
    }
    while (read_ <= skipped_ + row) {
      if (!Advance()) Reject("{} changed while it was being read. Try again", info_.name);
    }
    return label_;
  }

  std::string Place(size_t row) override {
    Name(row);
    return fmt::format("{}, line {}", info_.name, lines_.number());
  }

 private:
  bool Advance() {
    for (std::string line; lines_.Next(line);) {
      // A spreadsheet pads rows with delimiters, and quotes a label that holds one.
      std::string_view text = Trim(line);
      while (text.size() > 1 && OnlyOf(text.substr(text.size() - 1), ",;")) text.remove_suffix(1);
      if (text.empty()) continue;
      const bool quoted = text.starts_with('"') && SplitCells(text, ',', cells_) &&
                          cells_.size() == 1 && !cells_.front().text.starts_with("\"");
      label_ = quoted ? cells_.front().Text() : std::string(text);
      if (label_.empty() || (text.size() == 1 && line.size() > 1 && OnlyOf(line, ",;"))) continue;
      ++read_;
      return true;
    }
    return false;
  }

  Blob blob_;
  LineReader lines_;
  std::vector<Cell> cells_;
  std::string label_;
  size_t read_ = 0, skipped_ = 0;
};

}  // namespace

SourcePointer OpenLabelList(Blob blob, const Reading& reading) {
  return std::make_unique<LabelListSource>(std::move(blob), reading);
}

}  // namespace robam::formats
