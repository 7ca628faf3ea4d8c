#include "io/text.h"

#include <iconv.h>

#include <algorithm>

#include "core/reject.h"
#include "robam/media/limits.h"

namespace robam::formats {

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

std::string Lower(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

bool OnlyOf(std::string_view text, std::string_view characters) {
  return !text.empty() && text.find_first_not_of(characters) == std::string_view::npos;
}

std::optional<std::string> Recoded(std::string_view text, const char* from, const char* to) {
  std::string input(text), output(4 * text.size(), '\0');
  char *in = input.data(), *out = output.data();
  size_t in_left = input.size(), out_left = output.size();
  iconv_t converter = iconv_open(to, from);
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  if (in_left > 0) return std::nullopt;
  output.resize(output.size() - out_left);
  return output;
}

bool IsUtf8(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; }) ||
         Recoded(text, "UTF-8", "UTF-32LE");
}

std::string Quoted(std::string_view text) {
  size_t shown = std::min<size_t>(text.size(), 48);
  while (shown > 0 && shown < text.size() && (text[shown] & 0xc0) == 0x80) --shown;
  return fmt::format("'{}{}'", Printable(text.substr(0, shown)), shown < text.size() ? "..." : "");
}

LineReader::LineReader(const Blob& blob) : blob_(&blob) {
  if (blob.Slice(0, 3) == "\xef\xbb\xbf") offset_ = 3;
}

bool LineReader::Fill() {
  if (at_ < buffer_.size()) return true;
  buffer_ = blob_->Slice(offset_, size_t{1} << 16);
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
             blob_->name(), number_, kMaxLineBytes >> 20);
    }
    if (at_ == buffer_.size()) continue;
    if (buffer_[at_++] == '\r' && Fill() && buffer_[at_] == '\n') ++at_;
    break;
  }
  if (line.starts_with("```")) line.clear();  // The fence round text that was copied from a page.
  return true;
}

}  // namespace robam::formats
