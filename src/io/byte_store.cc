#include "io/byte_store.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <cerrno>
#include <cstring>
#include <system_error>

#include "core/printable.h"
#include "core/reject.h"
#include "robam/limits.h"
#include "robam/media/limits.h"

namespace robam::io {
namespace {

constexpr size_t kSpillBytes = size_t{4} << 20;

[[noreturn]] void FailTemporaryFile() {
  throw std::system_error(errno, std::generic_category(),
                          "cannot write a temporary file (TMPDIR chooses its folder)");
}

std::FILE* NamelessFile() {
  std::string path = std::filesystem::temp_directory_path() / "robam-XXXXXX";
  const int descriptor = mkostemp(path.data(), O_CLOEXEC);
  if (descriptor < 0) FailTemporaryFile();
  unlink(path.c_str());
  return fdopen(descriptor, "w+b");
}

// zlib passes data that is not gzip through unchanged, so this also drains a plain pipe.
ByteStore Drain(int descriptor, const std::string& name) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> stream(gzdopen(dup(descriptor), "rb"), gzclose);
  if (!stream) Reject("cannot read {}: {}", name, std::strerror(errno));
  ByteStore file(name);
  std::string piece(size_t{1} << 18, '\0');
  for (int got; (got = gzread(stream.get(), piece.data(), piece.size())) > 0;) {
    RequireUnpackedSize(file.size() + got,
                        gzdirect(stream.get()) ? kMaxUnpackedBytes : kMaxGunzippedBytes, name);
    file.Append({piece.data(), static_cast<size_t>(got)});
  }
  int status = Z_OK;
  gzerror(stream.get(), &status);
  if (status == Z_ERRNO) Reject("cannot read {}: {}", name, std::strerror(errno));
  if (status != Z_OK) {
    Reject("{} is a cut or damaged gzip file: it fails after {} bytes. Copy or download it again",
           name, file.size());
  }
  return file;
}

}  // namespace

void RequireUnpackedSize(uint64_t bytes, uint64_t limit, std::string_view name) {
  if (bytes <= limit) return;
  Reject("{} unpacks to more than the limit of {} GiB. Give it as a plain file, or split it", name,
         limit >> 30);
}

ByteStore::ByteStore(std::string name, std::string bytes)
    : name_(std::move(name)), bytes_(std::move(bytes)), size_(bytes_.size()) {}

ByteStore ByteStore::Open(const std::filesystem::path& path) {
  if (path == "-") return Drain(STDIN_FILENO, "standard input");
  ByteStore file(Printable(path.string()));
  if (std::FILE* opened = std::fopen(path.c_str(), "rbe")) file.file_.reset(opened, std::fclose);
  struct stat status {};
  if (!file.file_ || fstat(fileno(file.file_.get()), &status) != 0) {
    Reject("cannot read {}: {}. Check the path and its permissions", file.name_,
           std::strerror(errno));
  }
  const int descriptor = fileno(file.file_.get());
  if (S_ISCHR(status.st_mode) && !isatty(descriptor)) {
    Reject("{} is a device. Give a file, a folder or a pipe", file.name_);
  }
  file.size_ = status.st_size;
  if (S_ISREG(status.st_mode) && file.Slice(0, 2) != "\x1f\x8b") return file;
  return Drain(descriptor, file.name_);
}

void ByteStore::Read(uint64_t offset, std::span<char> out) const {
  if (offset > size_ || out.size() > size_ - offset) {
    Reject("{} is cut short: it ends at byte {}. Copy or save it again", name_, size_);
  }
  if (!file_) {
    bytes_.copy(out.data(), out.size(), offset);
    return;
  }
  while (!out.empty()) {
    const ssize_t got = pread(fileno(file_.get()), out.data(), out.size(), offset);
    if (got < 0 && errno == EINTR) continue;
    if (got < 0) Reject("cannot read {}: {}", name_, std::strerror(errno));
    if (got == 0) Reject("{} shrank while it was being read. Try again", name_);
    out = out.subspan(got);
    offset += got;
  }
}

std::string ByteStore::Slice(uint64_t offset, size_t most) const {
  std::string bytes(offset < size_ ? std::min<uint64_t>(most, size_ - offset) : 0, '\0');
  if (!bytes.empty()) Read(offset, bytes);
  return bytes;
}

std::string ByteStore::All() const {
  if (size_ > kSpillBytes) RequireMemory(size_, "reading " + name_);
  return Slice(0, size_);
}

std::FILE* ByteStore::Reopened() const {
  return file_ ? fdopen(fcntl(fileno(file_.get()), F_DUPFD_CLOEXEC, 0), "rb") : nullptr;
}

void ByteStore::Append(std::string_view bytes) {
  size_ += bytes.size();
  bytes_ += bytes;
  if (size_ <= kSpillBytes) return;
  if (!file_) file_.reset(NamelessFile(), std::fclose);
  if (std::fwrite(bytes_.data(), 1, bytes_.size(), file_.get()) != bytes_.size() ||
      std::fflush(file_.get()) != 0) {
    FailTemporaryFile();
  }
  bytes_.clear();
}

}  // namespace robam::io
