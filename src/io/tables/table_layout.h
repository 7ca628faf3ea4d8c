// Finds where a table's values are, among its titles, headers and labels.
#pragma once

#include <optional>

#include "io/blob.h"
#include "io/reading.h"

namespace robam::formats {

struct TableLayout {
  char delimiter = ',';
  size_t skipped = 0;  // Records above the first row of values.
  size_t rows = 0, unread = 0;
  size_t block_height = 0;    // If not 0, empty lines part the rows into blocks this high.
  size_t begin = 0, end = 0;  // The columns of values.
  std::optional<size_t> name_column;
  size_t bit_length = 0;  // If not 0, the one column of values holds bit strings this long.
  bool truths = false;    // Every value is TRUE or FALSE.
  bool integers = false;
  bool marks = false;  // Some number holds a point or a comma.
};

// Reads the whole table once. Gives nothing if the text is a list of labels, and throws InputError
// if it is ragged or can be read in two ways.
std::optional<TableLayout> FindTableLayout(const Blob& blob, const Reading& reading);

}  // namespace robam::formats
