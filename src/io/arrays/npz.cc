// An .npz is a zip archive of .npy files.
#include <zip.h>

#include <algorithm>

#include "core/printable.h"
#include "core/reject.h"
#include "io/arrays/array.h"
#include "robam/media/limits.h"

namespace robam::io {
namespace {

class ZipArchive {
 public:
  explicit ZipArchive(const ByteStore& file) : file_(file) {
    // libzip reads a file in place, so an archive of any size takes little memory.
    std::FILE* stream = file.Reopened();
    if (stream == nullptr) bytes_ = file.All();
    zip_source_t* source = stream
                               ? zip_source_filep_create(stream, 0, file.size(), nullptr)
                               : zip_source_buffer_create(bytes_.data(), file.size(), 0, nullptr);
    zip_.reset(zip_open_from_source(source, ZIP_RDONLY, nullptr));
    if (zip_) return;
    zip_source_free(source);
    Reject("{} is cut short or is not an .npz archive. Save it again with numpy.savez",
           file.name());
  }

  zip_t* get() const { return zip_.get(); }

  std::vector<std::string> Keys() const {
    std::vector<std::string> keys;
    for (zip_int64_t k = 0; k < zip_get_num_entries(get(), 0); ++k) {
      const char* name = zip_get_name(get(), k, 0);
      const std::string_view member = name ? name : "";
      if (member.ends_with(".npy")) keys.emplace_back(member.substr(0, member.size() - 4));
    }
    if (!keys.empty()) return keys;
    const auto has = [&](const char* member) { return zip_name_locate(get(), member, 0) >= 0; };
    if (has("xl/workbook.xml") || has("content.xml")) {
      Reject("{} is {} file. In the spreadsheet, save it as 'CSV UTF-8'", file_.name(),
             has("content.xml") ? "an OpenDocument" : "an Excel .xlsx");
    }
    Reject("{} is a zip archive without NumPy arrays. Unpack it", file_.name());
  }

 private:
  const ByteStore& file_;
  std::string bytes_;
  std::unique_ptr<zip_t, void (*)(zip_t*)> zip_{nullptr, zip_discard};
};

}  // namespace

bool IsZip(const ByteStore& file) {
  const std::string start = file.Slice(0, 4);
  return start == "PK\3\4" || start == "PK\5\6";
}

std::vector<std::string> NpzKeys(const ByteStore& archive) { return ZipArchive(archive).Keys(); }

ByteStore ReadNpzMember(const ByteStore& archive, const std::optional<std::string>& key) {
  const ZipArchive zip(archive);
  const std::vector<std::string> keys = zip.Keys();
  if (key ? std::ranges::find(keys, *key) == keys.end() : keys.size() > 1) {
    std::vector<std::string> list(keys.size());
    std::ranges::transform(keys, list.begin(), Quoted);
    Reject("{0} holds {1}{2}. Choose one, as in {0}:{3}", archive.name(), Abridged(list),
           key ? ", but not " + Quoted(*key) : "", Printable(keys.front()));
  }
  const std::string chosen = key.value_or(keys.front()), member = chosen + ".npy";
  ByteStore bytes(fmt::format("{}:{}", archive.name(), Printable(chosen)));
  zip_stat_t status;
  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(
      zip_fopen(zip.get(), member.c_str(), 0), zip_fclose);
  if (!file || zip_stat(zip.get(), member.c_str(), 0, &status) != 0) {
    Reject("{} cannot be unpacked: {}. Save it again", bytes.name(), zip_strerror(zip.get()));
  }
  RequireUnpackedSize(status.size, kMaxUnpackedBytes, bytes.name());
  std::string piece(size_t{1} << 18, '\0');
  // libzip checks the CRC on reaching the end.
  for (zip_int64_t got; (got = zip_fread(file.get(), piece.data(), piece.size())) != 0;) {
    if (got < 0 || bytes.size() + got > status.size) {
      Reject("{} is damaged after byte {}. Copy or save it again", bytes.name(), bytes.size());
    }
    bytes.Append({piece.data(), static_cast<size_t>(got)});
  }
  return bytes;
}

}  // namespace robam::io
