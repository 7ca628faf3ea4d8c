// A folder holds one pattern per file, named by the file. A list of pictures is read likewise.
#include <algorithm>
#include <cstring>

#include "coding/sources.h"
#include "core/printable.h"
#include "core/reject.h"
#include "core/text.h"
#include "core/unicode.h"
#include "io/open.h"
#include "io/pictures/picture.h"

namespace robam::io {
namespace {

namespace fs = std::filesystem;

constexpr int kDeepestFolder = 16;  // Deeper than that, links have made a loop.

struct FolderFile {
  // Of several kinds, the first that is present holds the patterns.
  enum Kind { kPicture, kArray, kUnknown } kind;
  int depth;
  std::string path, name;  // Both relative to the folder; `name` has no extension.
};

// Hidden files, notes, models, and what a desktop or an archiver leaves behind.
bool IsNoPattern(const fs::path& path) {
  const std::string name = Lower(path.filename().string()), stem = Lower(path.stem().string());
  return name.starts_with('.') || name.starts_with("~$") || name.ends_with(".safetensors") ||
         name == "__macosx" || name == "thumbs.db" || name == "desktop.ini" ||
         (stem == "readme" && !HasPictureExtension(path));
}

void ListFiles(const fs::path& root, const fs::path& inner, int depth,
               std::vector<FolderFile>& files) {
  std::error_code error, ignored;
  fs::directory_iterator at(root / inner, error);
  if (depth > kDeepestFolder)
    error = std::make_error_code(std::errc::too_many_symbolic_link_levels);
  for (; !error && at != fs::directory_iterator(); at.increment(error)) {
    const fs::directory_entry& entry = *at;
    const fs::path path = inner / entry.path().filename();
    if (IsNoPattern(path) || entry.is_other(ignored)) continue;
    if (entry.is_directory(ignored)) {
      ListFiles(root, path, depth + 1, files);
    } else {
      const std::string extension = Lower(path.extension().string());
      const bool array =
          std::ranges::count(SplitTrimmed(".npy .csv .tsv .txt", ' '), extension) > 0;
      const auto kind = HasPictureExtension(path) ? FolderFile::kPicture
                        : array                   ? FolderFile::kArray
                                                  : FolderFile::kUnknown;
      files.push_back({kind, depth, path, Composed(inner / path.stem())});
    }
  }
  if (error) Reject("cannot read {}: {}", Printable((root / inner).string()), error.message());
}

// Moves the files that are no patterns to `left_out`.
std::vector<FolderFile> PatternFiles(const fs::path& folder, std::vector<FolderFile>& left_out) {
  std::vector<FolderFile> files;
  ListFiles(folder, {}, 0, files);
  // Numbers sort by value, so that 2.png comes before 10.png.
  std::ranges::sort(files, [](const FolderFile& left, const FolderFile& right) {
    const int order = strverscmp(left.name.c_str(), right.name.c_str());
    return order != 0 ? order < 0 : left.path < right.path;
  });
  const auto keep = [&](auto wanted) {
    const auto rest = std::stable_partition(files.begin(), files.end(), wanted);
    left_out.insert(left_out.end(), rest, files.end());
    files.erase(rest, files.end());
  };
  // One subfolder beside the patterns may well hold results. Several that outweigh them are a set.
  const auto own = [](const FolderFile& file) { return file.depth == 0; };
  const auto known = [](const FolderFile& file) { return file.kind != FolderFile::kUnknown; };
  if (std::ranges::any_of(files, known)) keep(known);
  std::set<fs::path> subfolders;
  for (const FolderFile& file : files) {
    if (!own(file)) subfolders.insert(*fs::path(file.path).begin());
  }
  const size_t above = std::ranges::count_if(files, own);
  if (above > 0 && (subfolders.size() < 2 || 2 * above >= files.size())) keep(own);
  if (files.empty()) return files;
  const FolderFile::Kind kind = std::ranges::min(files, {}, &FolderFile::kind).kind;
  keep([&](const FolderFile& file) { return file.kind == kind; });

  const auto [top, deep] = std::ranges::minmax(files, {}, &FolderFile::depth);
  if (top.depth == 0 && deep.depth > 0) {
    Reject(
        "{} holds patterns both in itself, such as {}, and in its subfolders, such as {}. Move "
        "one kind out",
        Printable(folder.string()), Quoted(top.path),
        Quoted(std::ranges::find_if_not(files, own)->path));
  }
  if (top.depth > 1) {
    Reject("{} holds its patterns only in folders within folders. Name one of those, such as {}",
           Printable(folder.string()), Printable((folder / *fs::path(top.path).begin()).string()));
  }
  return files;
}

// Opens one of many patterns at a time, each of which is a source of one row.
Source RowsOfEach(std::string name, size_t count, const std::function<Source(size_t)>& open) {
  const auto first = std::make_shared<const Source>(open(0));
  const auto latest = std::make_shared<std::pair<size_t, Source>>(0, *first);
  const auto at = [=](size_t row) -> const Source& {
    if (row == latest->first) return latest->second;
    Source next = open(row);
    if (next.medium != first->medium || next.levels != first->levels ||
        next.columns != first->columns) {
      Reject("{} and {} hold different kinds of values. Save all the patterns in one way",
             next.name, first->name);
    }
    *latest = {row, std::move(next)};
    return latest->second;
  };
  Source source = *first;
  source.name = std::move(name);
  source.rows = count;
  source.arranged = false;
  source.text = source.names = nullptr;
  source.numbers = [at, first](size_t row) {
    const Source& one = at(row);
    if (one.shape != first->shape) {
      Reject("{} is {}, but {} is {}. Make them one size{}", one.name, ShapeText(one.shape),
             first->name, ShapeText(first->shape),
             first->picture ? Message(", or give --size HxW") : "");
    }
    return one.numbers(0);
  };
  if (source.picture) source.picture = [at](size_t row) { return at(row).picture(0); };
  return source;
}

// All its rows as one.
Source AsOnePattern(const Source& rows) {
  Shape shape = rows.shape;
  if (rows.rows > 1) shape.insert(shape.begin(), rows.rows);
  return Reshaped(rows, Squeezed(shape));
}

Source OpenOneFile(const fs::path& path, ReadOptions options) {
  options.most_rows = SIZE_MAX;
  options.values.partners = 0;
  options.progress = {};  // The caller counts the files.
  Source file = OpenBytes(ByteStore::Open(path), options);
  if (file.picture) return file;
  Encoder({.medium = options.values.medium, .shared = options.values.shared}).Arrange(file);
  return AsOnePattern(file);
}

}  // namespace

Source OpenPictures(const PatternSource& list, ReadOptions options) {
  options.progress = {};
  Source source = RowsOfEach(
      list.name, list.pictures.size(),
      [all = std::make_shared<std::vector<PatternSource>>(list.pictures), options](size_t row) {
        Source one = OpenSource((*all)[row], options);
        if (one.picture && one.rows == 1) return one;
        if (one.numbers) one = AsOnePattern(one);
        if (!one.numbers || one.shape.size() != 2) {
          Reject("{} has the shape {}, but a picture has only rows and columns. Make it grey",
                 one.name, ShapeText(one.shape));
        }
        one.picture = [one](size_t /*row*/) { return Source::Picture{one.numbers(0), one.shape}; };
        return one;
      });
  // To a model of arrays of bytes, an image is the array that it would make.
  const Coding coding = options.model ? options.stored()->coding : Coding();
  if (source.medium == Coding::Medium::kPicture && coding.medium == Coding::Medium::kArray &&
      coding.minus == 0 && coding.plus == 255 && !options.values.light_ink) {
    source.medium = Coding::Medium::kArray;
    source.levels = {0, 255};
  }
  return source;
}

Source OpenFolder(const fs::path& path, const ReadOptions& options) {
  const std::string name = Printable(path.string());
  std::vector<FolderFile> left_out, files = PatternFiles(path, left_out);
  if (files.empty())
    Reject("{} holds no patterns. Put one picture, .npy or text file in it for each", name);
  if (const auto twin = std::ranges::adjacent_find(files, {}, &FolderFile::name);
      twin != files.end()) {
    Reject("{} holds both {} and {}, which share a name. Remove or rename one", name,
           Quoted(twin[0].path), Quoted(twin[1].path));
  }
  const auto held = std::make_shared<const std::vector<FolderFile>>(std::move(files));
  Source source = RowsOfEach(name, held->size(), [=](size_t row) {
    return OpenOneFile(path / (*held)[row].path, options);
  });
  source.folder = true;
  source.names = [held](size_t row) { return (*held)[row].name; };
  source.place = [held, path](size_t row, std::optional<size_t> index) {
    return Printable((path / (*held)[row].path).string()) +
           (index ? fmt::format(", index {}", *index) : "");
  };
  if (left_out.empty()) return source;
  std::vector<std::string> named(left_out.size());
  std::ranges::transform(left_out, named.begin(), Quoted, &FolderFile::path);
  source.warnings.push_back(
      fmt::format("{}: left out, being of another kind than the patterns or in a subfolder: {}",
                  name, Abridged(named, 10)));
  return source;
}

bool FolderReads(const fs::path& folder, const fs::path& file) {
  std::vector<FolderFile> left_out;
  return std::ranges::any_of(PatternFiles(folder, left_out), [&](const FolderFile& entry) {
    std::error_code absent;
    return fs::equivalent(folder / entry.path, file, absent);
  });
}

}  // namespace robam::io
