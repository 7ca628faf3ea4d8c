#include "io/lines.h"

#include "core/reject.h"
#include "robam/media/limits.h"

namespace robam::io {

std::string_view Trim(std::string_view text) {
  constexpr std::string_view kNoBreakSpace = "\xc2\xa0";
  while (text.starts_with(' ') || text.starts_with('\t') || text.starts_with(kNoBreakSpace)) {
    text.remove_prefix(text.starts_with(kNoBreakSpace) ? 2 : 1);
  }
  while (text.ends_with(' ') || text.ends_with('\t') || text.ends_with(kNoBreakSpace)) {
    text.remove_suffix(text.ends_with(kNoBreakSpace) ? 2 : 1);
  }
  return text;
}

LineReader::LineReader(const ByteStore& file) : file_(&file) {
  if (file.Slice(0, 3) == "\xef\xbb\xbf") offset_ = 3;
}

bool LineReader::Fill() {
  if (at_ < buffer_.size()) return true;
  buffer_ = file_->Slice(offset_, size_t{1} << 16);
  offset_ += buffer_.size();
  at_ = 0;
  return !buffer_.empty();
}

bool LineReader::Next(std::string& line) {
  line.clear();
  if (!Fill()) return false;
  ++number_;
  while (Fill()) {
    const size_t start = at_;
    while (at_ < buffer_.size() && buffer_[at_] != '\n' && buffer_[at_] != '\r') ++at_;
    line.append(buffer_, start, at_ - start);
    if (line.size() > kMaxLineBytes) {
      Reject("{}, line {}: longer than the limit of {} MiB. Save such wide patterns as .npy",
             file_->name(), number_, kMaxLineBytes >> 20);
    }
    if (at_ == buffer_.size()) continue;
    if (buffer_[at_++] == '\r' && Fill() && buffer_[at_] == '\n') ++at_;
    break;
  }
  fence_ = line.starts_with("```");
  if (fence_) line.clear();
  return true;
}

}  // namespace robam::io
