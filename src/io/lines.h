// Lines of text.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "io/byte_store.h"

namespace robam::io {

// Without spaces, tabs and no-break spaces at either end.
std::string_view Trim(std::string_view text);

// Reads lines that end in LF, CRLF or CR, after any byte order mark.
class LineReader {
 public:
  explicit LineReader(const ByteStore& file);  // `file` must outlive the reader.

  bool Next(std::string& line);
  const std::string& name() const { return file_->name(); }
  uint64_t offset() const { return offset_; }  // Roughly how far it has read.
  size_t number() const { return number_; }    // Of the last line read, from 1.
  bool fence() const { return fence_; }  // It was the ``` round copied text, and reads as empty.

 private:
  bool Fill();

  const ByteStore* file_;
  std::string buffer_;
  uint64_t offset_ = 0;
  size_t at_ = 0, number_ = 0;
  bool fence_ = false;
};

}  // namespace robam::io
