// Labels as a side of their own.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "patterns/key_table.h"
#include "robam/encoder.h"

namespace robam {

// The same for two spellings of a name or of a whole number, such as 7 and 7.0.
std::string LabelKey(const std::string& label);
// A spreadsheet may show 7 as 7.0. Undoes that, unless two different labels would become one.
void Respell(std::vector<std::string>& labels);
// Throws InputError unless `label`, from that row, can be stored in a model and shown.
void RequireLabel(const std::string& label, const Source& source, size_t row);

// Finds the first pair with a label: as it is spelled, or else as it is printed or by its key.
class LabelFinder {
 public:
  explicit LabelFinder(Pairs pairs);
  std::optional<size_t> operator()(const std::string& label) const;

 private:
  std::optional<size_t> Spelled(const std::string& label) const;

  Pairs pairs_;
  KeyTable exact_;
  std::unordered_map<std::string, size_t> others_;
};

// The first of the pairs' labels that the fewest edits make of `mistyped`.
std::string NearestLabel(const Pairs& pairs, const std::string& mistyped);

}  // namespace robam
