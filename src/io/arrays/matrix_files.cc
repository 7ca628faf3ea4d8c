#include "robam/media/matrix_files.h"

#include "core/reject.h"
#include "io/arrays/array.h"
#include "io/arrays/number_files.h"
#include "robam/limits.h"

namespace robam {
namespace {

NamedMatrix ReadMatrix(const Source& source, std::string name) {
  if (!source.numbers || source.medium == Coding::Medium::kPicture || source.folder) {
    Reject("{} holds no table of numbers. Give an .npy or CSV file", source.name);
  }
  std::vector<size_t> axes = source.shape;
  axes.insert(axes.begin(), source.rows);
  if (axes.size() > 2) {
    Reject("{} has the shape {}. Give a matrix or a vector", source.name, ShapeText(axes));
  }
  const size_t width = source.width();
  RequireMemory(8.0 * source.rows * width,
                fmt::format("the {} matrix {}", ShapeText(axes), source.name));
  Matrix<double> values(axes.size() == 1 ? 1 : source.rows, axes.back());
  for (size_t row = 0; row < source.rows; ++row) {
    source.numbers(row).CopyAs(ElementType::Of<double>(), values.data() + row * width);
  }
  return {std::move(name), std::move(axes), std::move(values)};
}

}  // namespace

void WriteNpy(const std::filesystem::path& path, MatrixView<const double> values,
              std::string_view dtype) {
  const auto type = ElementType::Named(dtype);
  for (size_t row = 0; type.kind != 'f' && row < values.rows(); ++row) {
    for (const double value : values.Row(row)) {
      if (!type.Holds(value)) Reject("{} cannot hold {}. Choose a wider type", dtype, value);
    }
  }
  Source rows = SourceOf(values);
  rows.dtype = dtype;
  io::BufferedFile file(path);
  io::PutNpy(file, rows);
  file.Commit();
}

void WriteCsv(const std::filesystem::path& path, MatrixView<const double> values) {
  io::BufferedFile file(path);
  io::PutTable(file, SourceOf(values), ',');
  file.Commit();
}

std::vector<NamedMatrix> ReadMatrices(const std::string& source) {
  const io::ReadOptions options{.plain_numbers = true};
  const std::optional<std::string> key = io::SplitKey(source).key;
  const std::string name = key.value_or(std::filesystem::path(source).stem());
  if (key || !io::IsPath(source) || std::filesystem::is_directory(source)) {
    return {ReadMatrix(io::OpenSource(source, options), name)};
  }
  const io::ByteStore file = io::ByteStore::Open(source);
  if (!io::IsZip(file)) return {ReadMatrix(io::OpenBytes(file, options), name)};
  std::vector<NamedMatrix> matrices;
  for (const std::string& member : io::NpzKeys(file)) {
    matrices.push_back(ReadMatrix(io::OpenNpy(io::ReadNpzMember(file, member)), member));
  }
  return matrices;
}

Matrix<double> ReadTable(const std::string& source) {
  return ReadMatrix(io::OpenSource(source, {.plain_numbers = true, .keep_empty = true}), "").values;
}

}  // namespace robam
