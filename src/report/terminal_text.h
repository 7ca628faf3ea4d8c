// Text for a terminal.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/printable.h"

namespace robam {

std::string Padded(std::string_view text, size_t width, bool right_aligned = false);

// A whole number in full, and any other to six significant digits.
std::string NumberText(double value);
// "1 pair", "2 pairs"
std::string Counted(size_t count, std::string_view noun);
// "a, b, c and 7 more"
std::string Abridged(const std::vector<std::string>& items, size_t most = 12);

// Aligned columns. Cells may hold anything.
class TextTable {
 public:
  // A heading that starts with '>' aligns its column to the right. If all are empty, none is shown.
  explicit TextTable(const std::vector<std::string>& headings);

  void Add(const std::vector<std::string>& cells);
  // The rows added since the last call. Columns never narrow, so a long table can be streamed.
  std::string Take();

 private:
  std::vector<std::vector<std::string>> rows_;
  std::vector<size_t> widths_;
  std::vector<bool> right_aligned_;
};

}  // namespace robam
