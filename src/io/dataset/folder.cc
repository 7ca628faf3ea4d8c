// A folder holds one pattern per file, named by the file.
#include <algorithm>
#include <cstring>

#include "core/reject.h"
#include "io/source.h"
#include "io/text.h"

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
std::vector<fs::directory_entry> VisibleEntries(const fs::path& folder, std::error_code& error) {
  std::vector<fs::directory_entry> entries;
  for (fs::directory_iterator at(folder, error), end; !error && at != end; at.increment(error)) {
    const std::string name = at->path().filename();
    if (!name.starts_with('.') && !name.starts_with("~$") && name != "__MACOSX") {
      entries.push_back(*at);
    }
  }
  return entries;
}

// The files at one depth of a folder.
struct FolderLevel {
  void List(const fs::path& folder, const std::string& prefix) {
    std::error_code error;
    for (const fs::directory_entry& entry : VisibleEntries(folder, error)) Add(entry, prefix);
    if (error) fault = fmt::format("cannot read {}: {}", folder.string(), error.message());
  }

  void Add(const fs::directory_entry& entry, const std::string& prefix) {
    const fs::path& path = entry.path();
    FolderEntry file{prefix + path.stem().string(), prefix + path.filename().string()};
    std::error_code ignored;
    if (entry.is_other(ignored)) return;
    if (entry.is_directory(ignored)) {
      subfolders.push_back(path);
    } else if (HasExtension(path, ".bmp .gif .tif .tiff .webp .heic .avif")) {
      // Skipping these would lose patterns in silence.
      fault = path.string() +
              " is a kind of picture that robam does not read. Convert it to PNG, or move it";
    } else if (HasExtension(path, ".png .jpg .jpeg .jpe .jfif .pbm .pgm .ppm .pnm")) {
      pictures.push_back(std::move(file));
    } else if (HasExtension(path, ".npy .csv .tsv .txt") &&
               Lower(path.stem().string()) != "readme") {
      others.push_back(std::move(file));
    }
  }

  const std::vector<FolderEntry>& patterns() const { return pictures.empty() ? others : pictures; }

  std::vector<FolderEntry> pictures, others;
  std::vector<fs::path> subfolders;
  std::string fault;  // It matters only if this level holds the patterns.
};

// A folder's own files, or those of its subfolders, as in a set with one subfolder per label.
std::vector<FolderEntry> PatternFiles(const fs::path& folder) {
  FolderLevel top, below;
  top.List(folder, "");
  if (!top.fault.empty()) Reject("{}", Printable(top.fault));
  for (const fs::path& inner : top.subfolders) below.List(inner, inner.filename().string() + '/');
  // One subfolder may well hold results. Several that outweigh the files beside them are a set.
  const bool outweighed =
      top.subfolders.size() > 1 && below.patterns().size() > top.patterns().size();
  if (!top.patterns().empty() && !outweighed) return top.patterns();
  // Lists of classes and the like lie beside the subfolders of pictures.
  if (!top.pictures.empty() || (!top.others.empty() && below.pictures.empty())) {
    Reject(
        "{} holds patterns both in itself, such as {}, and in its subfolders, such as {}. Move "
        "one kind out",
        Printable(folder.string()), Quoted(top.patterns().front().file),
        Quoted(below.patterns().front().file));
  }
  if (!below.fault.empty()) Reject("{}", Printable(below.fault));
  return below.patterns();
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
  std::vector<FolderEntry> entries = PatternFiles(path);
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

bool FolderReads(const fs::path& folder, const fs::path& file) {
  return std::ranges::any_of(PatternFiles(folder), [&](const FolderEntry& entry) {
    std::error_code absent;
    return fs::equivalent(folder / entry.file, file, absent);
  });
}

}  // namespace robam::formats
