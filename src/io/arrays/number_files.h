// Writes the rows of a source as .npy or as a table.
#pragma once

#include <string>

#include "robam/source.h"
#include "robam/support/atomic_file.h"

namespace robam::io {

// Gathers small pieces into large writes.
class BufferedFile {
 public:
  explicit BufferedFile(const std::filesystem::path& path) : file_(path) {}

  // Where to append the next bytes.
  std::string& buffer();
  void Commit();

 private:
  AtomicFile file_;
  std::string buffer_;
};

// Both state the source's levels, if it has any, in a comment. Neither commits `file`.
void PutNpy(BufferedFile& file, const Source& rows);
void PutTable(BufferedFile& file, const Source& rows, char separator);

}  // namespace robam::io
