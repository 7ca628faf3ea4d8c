#include "io/arrays/array.h"

#include <algorithm>

#include "coding/sources.h"
#include "core/reject.h"
#include "robam/limits.h"

namespace robam::io {
namespace {

// Holds some rows of the file at a time, as an array in memory.
class ArrayBlocks {
 public:
  ArrayBlocks(ByteStore file, uint64_t offset, ArrayView whole, bool fortran_order)
      : file_(std::move(file)),
        offset_(offset),
        whole_(std::move(whole)),
        fortran_order_(fortran_order) {}

  // The block that holds `row`, which becomes its number within the block.
  const Source& At(size_t& row) {
    if (row < first_ || row - first_ >= block_.rows) Load(row);
    row -= first_;
    return block_;
  }

 private:
  void Load(size_t first) {
    const size_t total = whole_.axes.front(), bytes = whole_.type.bytes;
    const size_t row_bytes = (file_.size() - offset_) / total;
    // In Fortran order a block is scattered over the whole file, so take larger ones.
    const size_t most = (size_t{1} << (fortran_order_ ? 25 : 19)) / row_bytes;
    const size_t rows = std::clamp<size_t>(most, 1, total - first);
    first_ = first;
    block_ = {};
    bytes_.resize(rows * row_bytes);
    // There the first axis varies fastest: each position within a pattern is one run over all rows.
    const size_t run = fortran_order_ && rows < total ? rows * bytes : bytes_.size();
    for (size_t k = 0; k * run < bytes_.size(); ++k) {
      const size_t start = fortran_order_ ? (k * total + first) * bytes : first * row_bytes;
      file_.Read(offset_ + start, std::span(bytes_).subspan(k * run, run));
    }
    ArrayView view{bytes_.data(), whole_.type, whole_.axes};
    view.axes.front() = rows;
    for (size_t axis = 0, step = bytes; fortran_order_ && axis < view.axes.size(); ++axis) {
      view.strides.push_back(static_cast<ptrdiff_t>(step));
      step *= view.axes[axis];
    }
    block_ = SourceOf(view, file_.name());
  }

  ByteStore file_;
  uint64_t offset_;
  ArrayView whole_;
  bool fortran_order_;
  std::vector<char> bytes_;
  Source block_;
  size_t first_ = 0;
};

}  // namespace

Source OpenArray(ByteStore file, uint64_t offset, ElementType type, const std::vector<size_t>& axes,
                 bool fortran_order) {
  const ArrayView whole{nullptr, type, axes};
  Source source = SourceOf(whole, file.name());
  const double wanted = static_cast<double>(source.rows) * source.width() * type.bytes;
  const uint64_t found = file.size() - std::min(file.size(), offset);
  if (wanted != static_cast<double>(found)) {
    Reject("{} is {}: a {} array of {} takes {:.0f} bytes, but {} follow the header. Save it again",
           file.name(), wanted > found ? "cut short" : "too long", ShapeText(axes), type.name(),
           wanted, found);
  }
  if (type.bytes > 4 * kMaxBits)
    Reject("{} holds strings over the limit of {} characters", file.name(), kMaxBits);
  const auto blocks = std::make_shared<ArrayBlocks>(std::move(file), offset, whole, fortran_order);
  const auto through = [&](auto member) {
    if (!(source.*member)) return;
    source.*member = [blocks, member](size_t row) {
      const Source& block = blocks->At(row);
      return (block.*member)(row);
    };
  };
  through(&Source::numbers);
  through(&Source::text);
  return source;
}

}  // namespace robam::io
