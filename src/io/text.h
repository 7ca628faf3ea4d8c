// Lines of text, and users' text in messages.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/printable.h"
#include "core/text.h"
#include "io/blob.h"

namespace robam::formats {

// Without spaces, tabs and no-break spaces at either end.
std::string_view Trim(std::string_view text);
std::string Lower(std::string_view text);
bool OnlyOf(std::string_view text, std::string_view characters);  // False for no text.
// Converts between two of iconv's encodings. Gives nothing if `text` is not valid in the first.
std::optional<std::string> Recoded(std::string_view text, const char* from, const char* to);
bool IsUtf8(std::string_view text);

// Printable, shortened and in quotes.
std::string Quoted(std::string_view text);

// Reads lines that end in LF, CRLF or CR, after any byte order mark.
class LineReader {
 public:
  explicit LineReader(const Blob& blob);  // `blob` must outlive the reader.

  bool Next(std::string& line);
  uint64_t offset() const { return offset_; }  // Roughly how far it has read.
  size_t number() const { return number_; }    // Of the last line read, from 1.

 private:
  bool Fill();

  const Blob* blob_;
  std::string buffer_;
  uint64_t offset_ = 0;
  size_t at_ = 0, number_ = 0;
};

}  // namespace robam::formats
