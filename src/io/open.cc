#include "io/open.h"

#include <algorithm>

#include "core/printable.h"
#include "core/reject.h"
#include "core/unicode.h"
#include "io/arrays/array.h"
#include "io/pictures/picture.h"
#include "io/tables/cells.h"
#include "robam/media/builtin.h"

namespace robam::io {
namespace {

// Formats that people bring and robam does not read, by how their files start, spaces apart.
constexpr struct {
  std::string_view start, what, remedy;
} kForeignFormats[] = {
    {"\xff\xfe", "UTF-16 text", "Save it as UTF-8 (in a spreadsheet, 'CSV UTF-8')"},
    {"\xfe\xff", "UTF-16 text", "Save it as UTF-8 (in a spreadsheet, 'CSV UTF-8')"},
    {"MATLAB5", "a MATLAB .mat file", "Save a CSV from it with writematrix(A, 'A.csv')"},
    {"MATLAB7", "a MATLAB .mat file", "Save a CSV from it with writematrix(A, 'A.csv')"},
    {"\xd0\xcf\x11\xe0", "an Excel .xls file", "In the spreadsheet, save it as 'CSV UTF-8'"},
    {"\x89HDF", "an HDF5 file", "Save the array with numpy.save"},
    {"%YAML", "YAML", "Save only the patterns, one a line"},
    {"{\"", "made of JSON objects", "Give plain lists, or a CSV"},
    {"<?xml", "XML", "Save only the patterns, one a line"},
    {"PAR1\x15", "a Parquet file", "Save a CSV from it with pandas' to_csv"},
};

// Every column of an array is values, even one that in a table would be labels.
Source WithHeadingsChecked(Source array, const ReadOptions& options) {
  if (options.model || !options.values.columns.empty() || array.shape.empty()) return array;
  for (const std::string& heading : array.columns) {
    if (HeadingOf(heading) == Heading::kOther) continue;
    array.warnings.push_back(
        fmt::format("{}: the column {} is stored as a bit. If it holds labels, drop it", array.name,
                    Quoted(heading)));
  }
  return array;
}

Source OpenText(const ByteStore& file, const ReadOptions& options) {
  const std::string start = file.Slice(0, 4096);
  const bool yaml = file.name().ends_with(".yml") || file.name().ends_with(".yaml");
  std::string opening = yaml ? "%YAML" : start.substr(start.starts_with("\xef\xbb\xbf") ? 3 : 0);
  std::erase_if(opening, [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); });
  for (const auto& [magic, what, remedy] : kForeignFormats) {
    if (opening.starts_with(magic)) Reject("{} is {}. {}", file.name(), what, remedy);
  }
  const auto control = std::ranges::find_if(start, [](unsigned char c) { return c < '\t'; });
  if (control != start.end()) {
    Reject(
        "{} is not in a format that robam reads: byte {} is no text. Save it as .npy, .npz, IDX, "
        "UTF-8 text, or a picture such as PNG",
        file.name(), control - start.begin());
  }
  if (std::optional<Source> dna = OpenSequences(file, options)) return *dna;
  if (opening.starts_with('[')) {
    const std::string text = file.All();
    if (std::optional<Source> lists = OpenJson(text, file.name())) return *lists;
    RefuseBrokenJson(text, file.name());
  }
  const bool words =
      options.Expects(Coding::Medium::kLabels) || options.Requires(Coding::Medium::kText);
  const std::optional<Source> art = words ? std::nullopt : OpenTextArt(file, options);
  return art ? *art : OpenTable(file, options);
}

}  // namespace

FileAndKey SplitKey(const std::string& source) {
  std::error_code absent;
  if (std::filesystem::exists(source, absent)) return {source};
  for (size_t at = source.rfind(':'); at != 0 && at != source.npos;
       at = source.rfind(':', at - 1)) {
    const std::string path = source.substr(0, at);
    if (std::filesystem::exists(path, absent)) return {path, source.substr(at + 1)};
  }
  return {source};
}

bool IsPath(const std::string& source) {
  std::error_code absent;
  return source == "-" || std::filesystem::exists(SplitKey(source).path, absent);
}

Source OpenSource(const PatternSource& given, const ReadOptions& options) {
  const std::string& name = given.name;
  if (!given.pictures.empty()) return OpenPictures(given, options);
  if (given.values) return WithHeadingsChecked(*given.values, options);
  if (given.contents) return OpenBytes(ByteStore(name, std::string(*given.contents)), options);
  if (IsPath(name)) {
    const auto [path, key] = SplitKey(name);
    if (key) return OpenNpy(ReadNpzMember(ByteStore::Open(path), key));
    if (name != "-" && std::filesystem::is_directory(name)) return OpenFolder(name, options);
    Source source = OpenBytes(ByteStore::Open(name), options);
    if (source.medium == Coding::Medium::kPicture && name != "-") {
      source.names = [stem = Composed(std::filesystem::path(name).stem())](size_t) { return stem; };
    }
    return source;
  }
  if (std::optional<Source> builtin = OpenBuiltin(name, options.side)) return *builtin;
  if (std::optional<Source> typed = OpenTyped(name, options)) return *typed;
  const auto builtins = ListBuiltinPairs();
  Reject(
      "cannot read {}: no such file or folder. Check the path, or give bit strings such as "
      "1010,0110 or a built-in name ({})",
      name.empty() ? "''" : Printable(name),
      JoinNames(std::vector(builtins.begin(), builtins.end())));
}

Source OpenBytes(ByteStore file, const ReadOptions& options) {
  if (file.size() == 0) Reject("{} is empty. Save or copy it again", file.name());
  if (IsNpy(file)) return OpenNpy(std::move(file));
  if (IsZip(file)) return OpenNpy(ReadNpzMember(file, std::nullopt));
  if (IsIdx(file)) return OpenIdx(std::move(file));
  if (IsPicture(file)) return OpenPicture(file, options);
  return OpenText(file, options);
}

}  // namespace robam::io

bool robam::SourceReads(const std::string& source, const std::filesystem::path& file) {
  std::error_code absent;
  if (std::filesystem::equivalent(io::SplitKey(source).path, file, absent)) return true;
  return is_regular_file(file, absent) && std::filesystem::is_directory(source, absent) &&
         io::FolderReads(source, file);
}
