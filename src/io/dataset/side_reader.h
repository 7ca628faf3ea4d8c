// Turns one side's values into bits.
#pragma once

#include <string>
#include <vector>

#include "io/source.h"

namespace robam::formats {

// Reads one side's patterns, and reports what thresholding does to them.
class SideReader {
 public:
  // Reads `rows` of `source`. The arguments must outlive the reader.
  SideReader(Source& source, const std::vector<size_t>& rows, const Reading& reading,
             const Progress& progress);

  // Throws InputError if two different inputs became one pattern with different `partners`.
  void Report(const Matrix<int8_t>* partners, std::vector<std::string>& warnings);

  Patterns& patterns() { return patterns_; }

 private:
  std::string MadeEqual(size_t first, size_t second);
  template <typename Action>
  void ForEachPair(const Action& action);
  void Threshold(size_t pair, std::span<const double> values);

  Source& source_;
  const std::vector<size_t>& rows_;
  const Progress& progress_;
  Patterns patterns_;
  std::vector<size_t> hashes_, blank_;
  bool zero_is_unknown_ = false, greys_ = false;
};

}  // namespace robam::formats
