// Writes rows of numbers as .npy or as a table.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "core/atomic_file.h"
#include "io/arrays/array.h"

namespace robam::formats {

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

struct NumberRows {
  std::vector<size_t> axes;  // The first counts the rows.
  ElementType type;
  std::optional<Levels>
      levels;  // Stated in a comment, where the numbers alone would leave a doubt.
  std::function<void(size_t row, std::span<double> values)> fill;  // Called in rising order.
};

// Neither commits `file`.
void PutNpy(BufferedFile& file, const NumberRows& rows);
void PutTable(BufferedFile& file, const NumberRows& rows, char delimiter);

}  // namespace robam::formats
