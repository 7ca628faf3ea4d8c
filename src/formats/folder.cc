// A folder holds one pattern per file, named by the file.
#include <algorithm>
#include <cstring>

#include "core/reject.h"
#include "formats/source.h"
#include "formats/text.h"

namespace robam::formats {
namespace {

namespace fs = std::filesystem;

struct FolderEntry {
  std::string name, file;  // Both relative to the folder; `name` has no extension.
};

bool HasExtension(const fs::path& path, std::string_view extensions) {
  const auto list = SplitTrimmed(extensions, ' ');
  return std::ranges::find(list, Lower(path.extension().string())) != list.end();
}

// Hidden files, and those that a desktop or an archiver leaves behind, are skipped.
std::vector<fs::directory_entry> VisibleEntries(const fs::path& folder) {
  std::error_code error;
  std::vector<fs::directory_entry> entries;
  for (fs::directory_iterator at(folder, error), end; !error && at != end; at.increment(error)) {
    const std::string name = at->path().filename();
    if (!name.starts_with('.') && !name.starts_with("~$") && name != "__MACOSX") {
      entries.push_back(*at);
    }
  }
  if (error) Reject("cannot read {}: {}", Printable(folder.string()), error.message());
  return entries;
}

// The pictures or, where there are none, the arrays and text files.
std::vector<FolderEntry> PatternFiles(const fs::path& folder, const std::string& prefix) {
  std::vector<FolderEntry> pictures, others;
  for (const fs::directory_entry& entry : VisibleEntries(folder)) {
    const fs::path& path = entry.path();
    std::error_code ignored;
    if (entry.is_directory(ignored) || entry.is_other(ignored)) continue;
    // Skipping these would lose patterns in silence.
    if (HasExtension(path, ".bmp .gif .tif .tiff .webp .heic .avif")) {
      Reject("{} is a kind of picture that robam does not read. Convert it to PNG, or move it",
             Printable(path.string()));
    }
    FolderEntry file{prefix + path.stem().string(), prefix + path.filename().string()};
    if (HasExtension(path, ".png .jpg .jpeg .jpe .jfif .pbm .pgm .ppm .pnm")) {
      pictures.push_back(std::move(file));
    } else if (HasExtension(path, ".npy .csv .tsv .txt") &&
               Lower(path.stem().string()) != "readme") {
      others.push_back(std::move(file));
    }
  }
  return pictures.empty() ? others : pictures;
}

class FolderSource : public Source {
 public:
  FolderSource(fs::path path, std::vector<FolderEntry> entries, Reading reading)
      : path_(std::move(path)), entries_(std::move(entries)), reading_(std::move(reading)) {
    reading_.most_rows = Reading().most_rows;
    reading_.progress = nullptr;  // The caller counts the files.
    const SourcePointer first = OpenFile(0);
    info_ = first->info();
    info_.shape = WholeShape(*first);
    RequirePatternSize(info_.shape, first->info().name);
    info_.name = Printable(path_.string());
    info_.rows = entries_.size();
    info_.named = info_.folder = true;
  }

  void Read(size_t row, std::span<double> values) override {
    const SourcePointer file = OpenFile(row);
    const SourceInfo& found = file->info();
    if (found.kind != info_.kind || found.levels != info_.levels) {
      Reject("{} and {} hold different kinds of values. Save all the patterns in one way",
             found.name, Place(0));
    }
    if (WholeShape(*file) != info_.shape) {
      Reject("{} is {}, but {} is {}. Make them one size{}", found.name,
             ShapeText(WholeShape(*file)), Place(0), ShapeText(info_.shape),
             info_.kind == SourceKind::kPictures ? ", or give --size HxW" : "");
    }
    for (size_t k = 0; k < found.rows; ++k) {
      file->Read(k, values.subspan(k * found.width(), found.width()));
    }
  }

  std::string Name(size_t row) override { return entries_[row].name; }
  std::string Place(size_t row) override {
    return Printable((path_ / entries_[row].file).string());
  }

 private:
  SourcePointer OpenFile(size_t row) {
    SourcePointer file = OpenBlob(Blob::Open(path_ / entries_[row].file), reading_);
    if (file->info().kind == SourceKind::kLabels) {
      Reject("{} holds no pattern. Save it again, or move it out of the folder", Place(row));
    }
    return file;
  }

  static Shape WholeShape(const Source& file) {
    Shape shape = file.info().shape;
    if (file.info().rows > 1 || shape.empty()) shape.insert(shape.begin(), file.info().rows);
    return Squeezed(shape);
  }

  fs::path path_;
  std::vector<FolderEntry> entries_;
  Reading reading_;
};

}  // namespace

SourcePointer OpenFolder(const fs::path& path, const Reading& reading) {
  std::vector<FolderEntry> entries = PatternFiles(path, "");
  if (entries.empty()) {  // One subfolder per label is the usual layout of a labelled set.
    for (const fs::directory_entry& entry : VisibleEntries(path)) {
      std::error_code ignored;
      if (!entry.is_directory(ignored)) continue;
      const auto inner = PatternFiles(entry.path(), entry.path().filename().string() + '/');
      entries.insert(entries.end(), inner.begin(), inner.end());
    }
  }
  if (entries.empty()) {
    Reject("{} holds no patterns. Put one PNG, JPEG, PBM, PGM, .npy or text file in it for each",
           Printable(path.string()));
  }
  // Numbers sort by value, so that 2.png comes before 10.png.
  std::ranges::sort(entries, [](const FolderEntry& left, const FolderEntry& right) {
    const int order = strverscmp(left.name.c_str(), right.name.c_str());
    return order != 0 ? order < 0 : left.file < right.file;
  });
  const auto twin = std::ranges::adjacent_find(entries, {}, &FolderEntry::name);
  if (twin != entries.end()) {
    Reject("{} holds both {} and {}, which share a name. Remove or rename one",
           Printable(path.string()), Quoted(twin[0].file), Quoted(twin[1].file));
  }
  return std::make_unique<FolderSource>(path, std::move(entries), reading);
}

}  // namespace robam::formats
