#include "robam/media/matrix_files.h"

#include <algorithm>

#include "core/reject.h"
#include "io/arrays/number_files.h"
#include "io/text.h"
#include "robam/limits.h"
#include "robam/media/pattern_files.h"

namespace robam {
namespace formats {
namespace {

NumberRows MatrixRows(MatrixView<const double> values, ElementType type) {
  return {.axes = {values.rows(), values.cols()},
          .type = type,
          .fill = [values](size_t row, std::span<double> out) {
            std::ranges::copy(values.Row(row), out.begin());
          }};
}

NamedMatrix ReadMatrix(Source& source, std::string name) {
  const SourceInfo& info = source.info();
  if (info.kind == SourceKind::kLabels || info.kind == SourceKind::kPictures || info.folder) {
    Reject("{} holds no table of numbers. Give an .npy or CSV file", info.name);
  }
  std::vector<size_t> axes = info.shape;
  axes.insert(axes.begin(), info.rows);
  if (axes.size() > 2) {
    Reject("{} has the shape {}. Give a matrix or a vector", info.name, ShapeText(axes));
  }
  const size_t width = info.width();
  RequireMemory(8.0 * info.rows * width,
                fmt::format("the {} matrix {}", ShapeText(axes), info.name));
  Matrix<double> values(axes.size() == 1 ? 1 : info.rows, axes.back());
  for (size_t row = 0; row < info.rows; ++row) {
    source.Read(row, values.values().subspan(row * width, width));
  }
  return {std::move(name), std::move(axes), std::move(values)};
}

}  // namespace
}  // namespace formats

void WriteNpy(const std::filesystem::path& path, MatrixView<const double> values,
              std::string_view dtype) {
  const auto type = formats::ElementType::Named(dtype);
  for (size_t row = 0; type.kind != 'f' && row < values.rows(); ++row) {
    for (const double value : values.Row(row)) {
      if (!type.Holds(value)) Reject("{} cannot hold {}. Choose a wider type", dtype, value);
    }
  }
  formats::BufferedFile file(path);
  formats::PutNpy(file, formats::MatrixRows(values, type));
  file.Commit();
}

void WriteCsv(const std::filesystem::path& path, MatrixView<const double> values) {
  formats::BufferedFile file(path);
  formats::PutTable(file, formats::MatrixRows(values, {}), ',');
  file.Commit();
}

std::vector<NamedMatrix> ReadMatrices(const std::string& source) {
  const formats::Reading reading{.plain_numbers = true};
  const auto member = formats::SplitNpzKey(source);
  const std::string name = member ? member->key : std::filesystem::path(source).stem().string();
  if (member || !formats::IsPath(source) || std::filesystem::is_directory(source)) {
    return {formats::ReadMatrix(*formats::OpenSource(source, reading), name)};
  }
  formats::Blob blob = formats::Blob::Open(source);
  std::vector<NamedMatrix> matrices;
  if (!formats::IsZip(blob)) {
    matrices.push_back(formats::ReadMatrix(*formats::OpenBlob(std::move(blob), reading), name));
    return matrices;
  }
  for (const std::string& key : formats::NpzKeys(blob)) {
    matrices.push_back(
        formats::ReadMatrix(*formats::OpenNpy(formats::ReadNpzMember(blob, key)), key));
  }
  return matrices;
}

Matrix<double> ReadTable(const std::string& source) {
  return formats::ReadMatrix(
             *formats::OpenSource(source, {.plain_numbers = true, .keep_empty = true}), "")
      .values;
}

}  // namespace robam
