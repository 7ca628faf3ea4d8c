// An .npz is a zip archive of .npy files.
#include <zip.h>

#include <algorithm>

#include "core/printable.h"
#include "core/reject.h"
#include "io/arrays/array.h"
#include "robam/media/limits.h"

namespace robam::io {
namespace {

// Lets libzip read a ByteStore, so that an archive of any size, or from a pipe, takes little
// memory.
class ZipArchive {
 public:
  explicit ZipArchive(const ByteStore& file) : file_(file) {
    zip_error_init(&error_);
    zip_source_t* source = zip_source_function_create(Serve, this, nullptr);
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
    if (keys.empty()) {
      const char* sheet = zip_name_locate(get(), "xl/workbook.xml", 0) >= 0 ? "an Excel .xlsx"
                          : zip_name_locate(get(), "content.xml", 0) >= 0   ? "an OpenDocument"
                                                                            : nullptr;
      if (sheet)
        Reject("{} is {} file. In the spreadsheet, save it as 'CSV UTF-8'", file_.name(), sheet);
      Reject("{} is a zip archive without NumPy arrays. Unpack it", file_.name());
    }
    return keys;
  }

 private:
  static zip_int64_t Serve(void* state, void* data, zip_uint64_t length, zip_source_cmd_t command) {
    ZipArchive& self = *static_cast<ZipArchive*>(state);
    switch (command) {
      case ZIP_SOURCE_READ:
        try {
          const std::string bytes = self.file_.Slice(self.at_, length);
          self.at_ += bytes.size();
          return bytes.copy(static_cast<char*>(data), bytes.size());
        } catch (const std::exception&) {  // It must not unwind through C.
          zip_error_set(&self.error_, ZIP_ER_READ, 0);
          return -1;
        }
      case ZIP_SOURCE_SEEK: {
        const zip_int64_t at =
            zip_source_seek_compute_offset(self.at_, self.file_.size(), data, length, &self.error_);
        if (at < 0) return -1;
        self.at_ = at;
        return 0;
      }
      case ZIP_SOURCE_TELL:
        return self.at_;
      case ZIP_SOURCE_STAT: {
        auto* status = static_cast<zip_stat_t*>(data);
        status->size = self.file_.size();
        status->valid |= ZIP_STAT_SIZE;
        return sizeof(zip_stat_t);
      }
      case ZIP_SOURCE_ERROR:
        return zip_error_to_data(&self.error_, data, length);
      case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_SEEKABLE;
      default:  // Opening, closing and freeing need no work.
        return 0;
    }
  }

  const ByteStore& file_;
  uint64_t at_ = 0;
  zip_error_t error_;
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
    std::string list = Quoted(keys.front());
    for (size_t k = 1; k < std::min<size_t>(keys.size(), 12); ++k) list += ", " + Quoted(keys[k]);
    Reject("{0} holds {1}{2}{3}. Choose one, as in {0}:{4}", archive.name(), list,
           keys.size() > 12 ? " and more" : "", key ? ", but not " + Quoted(*key) : "",
           Printable(keys.front()));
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
