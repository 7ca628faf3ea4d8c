// Patterns side by side, as one SVG picture.
#pragma once

#include <string>
#include <vector>

#include "robam/pairs.h"

namespace robam::report {

struct PictureGrid {
  struct Row {
    std::string name;
    Shape shape;
    Matrix<float> values;  // One pattern for each column of the grid, with ink at +1.
    Matrix<int8_t> truth;  // If not empty, bits that differ from it are marked and counted.
    std::vector<std::string> notes;  // Without `truth`: none, or one to stand under each pattern.
    bool grey = false;               // The values are shades, drawn finely, and NaN is unknown.
  };
  std::string title;
  std::vector<std::string> labels;  // One for each column.
  std::vector<Row> rows;
};
std::string PictureGridSvg(const PictureGrid& grid);

}  // namespace robam::report
