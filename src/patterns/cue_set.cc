#include "robam/cue_set.h"

#include <fmt/core.h>

#include <algorithm>

#include "coding/codec.h"
#include "kernels/bits/bit_counts.h"
#include "kernels/bits/hamming.h"
#include "kernels/large_matrix.h"
#include "robam/limits.h"

namespace robam {
namespace {

// Packs cues in their order, for as long as they are crisp.
class CuePacker {
 public:
  CuePacker(size_t count, size_t width)
      : width_(width), cues_{{count, kernels::WordsFor(width)}}, known_(kernels::WordsFor(width)) {}

  bool Add(const Numbers& cue) {
    const auto pack = [&]<typename T>(const T* values) {
      return kernels::PackTernary(std::span(values, width_), cues_.positive.Row(next_), known_);
    };
    if (!(cue.type.bytes == 1 ? pack(static_cast<const int8_t*>(cue.data))
                              : pack(static_cast<const float*>(cue.data))))
      return false;
    if (cues_.known.empty() && kernels::CountOnes(known_) < static_cast<int64_t>(width_)) {
      cues_.known = {cues_.positive.rows(), known_.size()};
      const std::vector<uint64_t> all = kernels::AllKnown(width_);
      for (size_t row = 0; row < next_; ++row) std::ranges::copy(all, &cues_.known(row, 0));
    }
    if (!cues_.known.empty()) std::ranges::copy(known_, &cues_.known(next_, 0));
    ++next_;
    return true;
  }

  CrispCues Take() { return std::move(cues_); }

 private:
  size_t width_, next_ = 0;
  CrispCues cues_;
  std::vector<uint64_t> known_;
};

void UnpackCue(const CrispCues& cues, size_t cue, std::span<float> bits) {
  std::vector<int8_t> signs(bits.size()), known(bits.size(), 1);
  kernels::UnpackSigns(cues.positive.Row(cue), signs);
  if (!cues.known.empty()) kernels::UnpackSigns(cues.known.Row(cue), known);
  std::ranges::transform(signs, known, bits.begin(),
                         [](int8_t sign, int8_t sure) -> int8_t { return sure > 0 ? sign : 0; });
}

}  // namespace

// One of the three.
struct CueSet::Held {
  Cells cells;
  CrispCues crisp;
  Matrix<float> floats, symbols;
};

CueSet::CueSet(MatrixView<const float> values)
    : size_(values.rows()), width_(values.cols()), values_(values) {}

CueSet::CueSet(const Source& cues, const Cells& cells, size_t first, size_t count,
               const Progress& progress)
    : size_(count), width_(cues.width()) {
  const auto held = std::make_shared<Held>(Held{cells});
  held_ = held;
  const auto require = [&](double bytes_each) {
    if (count > 1) RequireMemory(bytes_each * count, fmt::format("a batch of {} cues", count));
  };
  const auto cue_at = [&](size_t row) {
    if (row % 256 == 255 || cues.folder) progress.Step("reading cues", row, count);
    return cues.numbers(first + row);
  };
  if (!cells.plain()) {
    require(4.0 * width_ / cells.bits());
    held->symbols = {count, width_ / cells.bits()};
    for (size_t row = 0; row < count; ++row)
      std::ranges::copy(ReadCells(cells, cue_at(row)), &held->symbols(row, 0));
    return;
  }
  require(16.0 * kernels::WordsFor(width_));
  CuePacker packer(count, width_);
  size_t packed = 0;
  while (packed < count && packer.Add(cue_at(packed))) ++packed;
  CrispCues crisp = packer.Take();
  if (packed == count) {
    held->crisp = std::move(crisp);
    return;
  }
  require(4.0 * width_);
  values_ = held->floats = kernels::LargeMatrix<float>(count, width_);
  for (size_t row = 0; row < packed; ++row) UnpackCue(crisp, row, held->floats.Row(row));
  for (size_t row = packed; row < count; ++row)
    cue_at(row).CopyAs(ElementType::Of<float>(), &held->floats(row, 0));
}

void CueSet::CopyCue(size_t cue, std::span<float> bits) const {
  if (!values_.empty()) {
    std::copy_n(&values_(cue, 0), width_, bits.data());
  } else if (held_->symbols.empty()) {
    UnpackCue(held_->crisp, cue, bits);
  } else {
    const size_t each = held_->cells.bits();
    for (size_t k = 0; k < held_->symbols.cols(); ++k)
      held_->cells.Spell(held_->symbols(cue, k), bits.subspan(k * each, each));
  }
}

MatrixView<const float> CueSet::Floats(std::span<const size_t> cues, Matrix<float>& room) const {
  if (empty() || cues.empty()) return {};
  if (!values_.empty() && cues.back() - cues.front() + 1 == cues.size())
    return values_.Rows(cues.front(), cues.size());
  room = {cues.size(), width_};
  for (size_t row = 0; row < cues.size(); ++row) CopyCue(cues[row], room.Row(row));
  return room.View();
}

std::optional<CrispCues> CueSet::Crisp(size_t first, size_t count) const {
  if (held_ && !held_->crisp.positive.empty()) {
    const auto some = [&](const Matrix<uint64_t>& all) -> Matrix<uint64_t> {
      if (all.empty()) return {};
      const uint64_t* begin = &all(first, 0);
      return {count, all.cols(), std::vector(begin, begin + count * all.cols())};
    };
    return CrispCues{some(held_->crisp.positive), some(held_->crisp.known)};
  }
  CuePacker packer(count, width_);
  Matrix<float> room;
  for (size_t cue = first; cue < first + count; ++cue) {
    if (!packer.Add(Numbers::In(Floats({&cue, 1}, room).Row(0)))) return std::nullopt;
  }
  return packer.Take();
}

Matrix<float> CueSet::CellValues(const Cells& cells) const {
  if (!cells.plain()) return values_.empty() ? held_->symbols : cells.ReadRows(values_);
  RequireMemory(4.0 * size_ * width_, fmt::format("a batch of {} cues", size_));
  Matrix<float> values = kernels::LargeMatrix<float>(size_, width_);
  for (size_t cue = 0; cue < size_; ++cue) CopyCue(cue, values.Row(cue));
  return values;
}

}  // namespace robam
