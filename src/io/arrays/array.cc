#include "io/arrays/array.h"

#include <algorithm>

#include "coding/sources.h"
#include "core/reject.h"
#include "robam/limits.h"

namespace robam::io {
namespace {

// Holds some rows of the file at a time, as an array in memory.
struct ArrayBlocks {
  // The block that holds `row`, which becomes its number within the block.
  const Source& At(size_t& row) {
    if (row < first || row - first >= block.rows) Load(row);
    row -= first;
    return block;
  }

  void Load(size_t row) {
    const size_t total = whole.axes.front(), bytes = whole.type.bytes;
    const size_t row_bytes = (file.size() - offset) / total;
    // In Fortran order a block is scattered over the whole file, so take larger ones.
    const size_t most = (size_t{1} << (fortran_order ? 25 : 19)) / row_bytes;
    const size_t rows = std::clamp<size_t>(most, 1, total - row);
    first = row;
    block = {};
    held.resize(rows * row_bytes);
    // There the first axis varies fastest: each position within a pattern is one run over all rows.
    const size_t run = fortran_order && rows < total ? rows * bytes : held.size();
    for (size_t k = 0; k * run < held.size(); ++k) {
      const size_t start = fortran_order ? (k * total + first) * bytes : first * row_bytes;
      file.Read(offset + start, std::span(held).subspan(k * run, run));
    }
    ArrayView view{held.data(), whole.type, whole.axes};
    view.axes.front() = rows;
    for (size_t axis = 0, step = bytes; fortran_order && axis < view.axes.size(); ++axis) {
      view.strides.push_back(static_cast<ptrdiff_t>(step));
      step *= view.axes[axis];
    }
    block = SourceOf(view, file.name());
  }

  ByteStore file;
  uint64_t offset;
  ArrayView whole;
  bool fortran_order;
  std::vector<char> held;
  Source block;
  size_t first = 0;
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
  const auto blocks =
      std::make_shared<ArrayBlocks>(ArrayBlocks{std::move(file), offset, whole, fortran_order});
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
