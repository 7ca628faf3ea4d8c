// Reads and writes matrices of plain numbers, such as weights. No coding applies to them.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "robam/matrix.h"

namespace robam {

// Both replace `path` atomically. `dtype` is NumPy's name for a type that holds every value:
// "int8", "float32", ... CSV numbers have the fewest digits that read back exactly.
void WriteNpy(const std::filesystem::path& path, MatrixView<const double> values,
              std::string_view dtype = "float64");
void WriteCsv(const std::filesystem::path& path, MatrixView<const double> values);

struct NamedMatrix {
  std::string name;          // The key in an .npz, or else the file's name less its extension.
  std::vector<size_t> axes;  // As in the file. A vector becomes one row of `values`.
  Matrix<double> values;
};

// Every array of an .npz in the order saved, or the one in "file.npz:key", an .npy or a table.
// Throws InputError for an array of more than two axes.
std::vector<NamedMatrix> ReadMatrices(const std::string& source);

}  // namespace robam
