// A folder holds one pattern per file, named by the file.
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

// Gives each file's rows as one row.
class FolderRows {
 public:
  FolderRows(fs::path folder, std::vector<FolderFile> files, ReadOptions options)
      : folder_(std::move(folder)), files_(std::move(files)), options_(std::move(options)) {
    options_.most_rows = SIZE_MAX;
    options_.values.partners = 0;
    options_.progress = {};  // The caller counts the files.
    first_ = Open(0);
  }

  const Source& first() const { return first_; }
  const std::string& Name(size_t row) const { return files_[row].name; }
  std::string Place(size_t row) const { return Printable((folder_ / files_[row].path).string()); }

  Numbers NumbersAt(size_t row) {
    open_ = Open(row);
    if (open_.medium != first_.medium || open_.levels != first_.levels ||
        open_.columns != first_.columns) {
      Reject("{} and {} hold different kinds of values. Save all the patterns in one way",
             open_.name, Place(0));
    }
    if (open_.shape != first_.shape) {
      Reject("{} is {}, but {} is {}. Make them one size{}", open_.name, ShapeText(open_.shape),
             Place(0), ShapeText(first_.shape),
             first_.medium == Coding::Medium::kPicture ? ", or give --size HxW" : "");
    }
    return open_.numbers(0);
  }

 private:
  Source Open(size_t row) const {
    Source file = OpenBytes(ByteStore::Open(folder_ / files_[row].path), options_);
    EncoderOptions unpacking{.medium = options_.values.medium, .shared = options_.values.shared};
    if (file.medium != Coding::Medium::kPicture) Encoder(unpacking).Arrange(file);
    Shape shape = file.shape;
    if (file.rows > 1) shape.insert(shape.begin(), file.rows);
    return Reshaped(file, Squeezed(shape));
  }

  fs::path folder_;
  std::vector<FolderFile> files_;
  ReadOptions options_;
  Source first_, open_;
};

}  // namespace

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
  const size_t count = files.size();
  const auto rows = std::make_shared<FolderRows>(path, std::move(files), options);
  Source source = rows->first();
  source.name = name;
  source.rows = count;
  source.folder = true;
  source.arranged = false;
  source.text = nullptr;
  source.numbers = [rows](size_t row) { return rows->NumbersAt(row); };
  source.names = [rows](size_t row) { return rows->Name(row); };
  source.place = [rows](size_t row, std::optional<size_t> index) {
    return rows->Place(row) + (index ? fmt::format(", index {}", *index) : "");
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
