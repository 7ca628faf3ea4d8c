#include "robam/cue_set.h"

#include <algorithm>
#include <cmath>

#include "core/reject.h"
#include "kernels/bits/bit_counts.h"
#include "kernels/bits/hamming.h"
#include "kernels/large_matrix.h"
#include "kernels/passes/cue_passes.h"
#include "kernels/passes/row_passes.h"
#include "robam/limits.h"

namespace robam {
namespace {

// Packs cues in their order, for as long as they hold only -1, 0 and +1.
class CuePacker {
 public:
  CuePacker(size_t count, size_t width)
      : positive(count, kernels::WordsFor(width)), width_(width), marks_(positive.cols()) {}

  bool Add(const Numbers& cue) {
    if (!Pack(cue)) return false;
    if (known.empty() && kernels::CountOnes(marks_) < static_cast<int64_t>(width_)) {
      known = {positive.rows(), marks_.size()};
      const std::vector<uint64_t> all = kernels::AllKnown(width_);
      for (size_t row = 0; row < next_; ++row) std::ranges::copy(all, &known(row, 0));
    }
    if (!known.empty()) std::ranges::copy(marks_, &known(next_, 0));
    ++next_;
    return true;
  }

  Matrix<uint64_t> positive, known;

 private:
  bool Pack(const Numbers& cue) {
    const auto pack = [&]<typename T>(const T* values) {
      return kernels::PackTernary(std::span(values, width_), positive.Row(next_), marks_);
    };
    if (cue.type == ElementType::Of<int8_t>()) return pack(static_cast<const int8_t*>(cue.data));
    if (cue.type == ElementType::Of<float>() && pack(static_cast<const float*>(cue.data)))
      return true;
    floats_.resize(width_);
    cue.CopyAs(ElementType::Of<float>(), floats_.data());
    for (float& value : floats_) value = std::isnan(value) ? 0 : value;
    return pack(floats_.data());
  }

  size_t width_, next_ = 0;
  std::vector<uint64_t> marks_;
  std::vector<float> floats_;
};

void RequireRoomForCues(size_t count, double bytes_each) {
  constexpr double kNeverRefused = 1 << 20;
  if (count * bytes_each > kNeverRefused)
    RequireMemory(count * bytes_each, fmt::format("a batch of {} cues", count));
}

Matrix<float> FloatRows(size_t count, size_t width, const std::function<Numbers(size_t)>& row_at) {
  RequireRoomForCues(count, 4.0 * width);
  Matrix<float> rows = kernels::LargeMatrix<float>(count, width);
  for (size_t row = 0; row < count; ++row)
    row_at(row).CopyAs(ElementType::Of<float>(), &rows(row, 0));
  return rows;
}

}  // namespace

CueSet::CueSet(size_t count, size_t width, const std::function<Numbers(size_t)>& row_at)
    : size_(count), width_(width) {
  if (empty()) return;
  RequireRoomForCues(count, 16.0 * kernels::WordsFor(width));
  CuePacker packer(count, width);
  size_t packed = 0;
  while (packed < count && packer.Add(row_at(packed))) ++packed;
  if (packed == count) {
    HoldPacked(std::move(packer.positive), std::move(packer.known));
    return;
  }
  RequireRoomForCues(count, 4.0 * width);
  const auto held = std::make_shared<std::pair<Matrix<float>, std::vector<double>>>(
      kernels::LargeMatrix<float>(count, width), count);
  auto& [values, excess] = *held;
  for (size_t row = 0; row < count; ++row) {
    const Numbers given = row_at(row);
    const bool is_float = given.type == ElementType::Of<float>();
    if (!is_float) given.CopyAs(ElementType::Of<float>(), &values(row, 0));
    const float* cue = is_float ? static_cast<const float*>(given.data) : &values(row, 0);
    excess[row] = kernels::CleanCue({cue, width}, kMaxCueValue, values.Row(row));
  }
  values_ = values.View();
  excess_ = excess;
  held_ = held;
}

CueSet::CueSet(Matrix<uint64_t> positive, size_t width, Matrix<uint64_t> known)
    : size_(positive.rows()), width_(width) {
  const std::vector<uint64_t> all = kernels::AllKnown(width);
  if (positive.cols() != all.size() ||
      (!known.empty() && (known.rows() != size_ || known.cols() != all.size()))) {
    Reject("packed cues of {} bits take {} words each, and so do their marks", width, all.size());
  }
  for (size_t row = 0; row < size_; ++row) {
    for (size_t k = 0; k < all.size(); ++k)
      positive(row, k) &= known.empty() ? all[k] : known(row, k) &= all[k];
  }
  HoldPacked(std::move(positive), std::move(known));
}

CueSet::CueSet(Matrix<float> symbols, const Cells& cells) {
  if (!cells.has_symbols()) {
    *this = symbols;
    return;
  }
  size_ = symbols.rows();
  width_ = symbols.cols() * cells.bits();
  cells_ = cells;
  cells.KeepInRange(symbols.values());
  HoldValues(std::move(symbols));
}

CueSet::CueSet(size_t count, size_t length, const Cells& cells,
               const std::function<Numbers(size_t)>& row_at)
    : size_(count), width_(length * cells.bits()), cells_(cells) {
  std::vector<float> whole;
  std::vector<std::vector<float>> tails;
  Matrix<float> heads = FloatRows(count, length, [&](size_t row) {
    const Numbers given = row_at(row);
    whole.assign(std::max(given.size, length), 0);
    given.CopyAs(ElementType::Of<float>(), whole.data());
    cells.KeepInRange(whole);
    while (whole.size() > length && whole.back() == 0) whole.pop_back();
    if (whole.size() > length) {
      tails.resize(count);
      tails[row].assign(whole.begin() + length, whole.end());
    }
    return Numbers::In(std::span(whole).first(length));
  });
  HoldValues(std::move(heads), std::move(tails));
}

CueSet::CueSet(const PatternBits& patterns) {
  const SymbolTable& symbols = patterns.symbols();
  const auto row_at = [&](size_t row) { return symbols.Row(row); };
  *this = symbols.empty()
              ? CueSet(patterns.words(), patterns.cols())
              : CueSet(FloatRows(symbols.rows(), symbols.cols(), row_at), *patterns.cells());
}

CueSet::CueSet(const Source& cues, const Cells& cells, size_t first, size_t count,
               const Progress& progress) {
  std::vector<Original> originals(cues.original ? count : 0);
  size_t read = 0;  // A row may be asked for twice.
  const auto row_at = [&](size_t row) {
    if (row % 256 == 255 || cues.folder) progress.Step("reading cues", row, count);
    if (cues.original && row == read) originals[read++] = cues.original(first + row);
    return cues.numbers(first + row);
  };
  *this = cues.symbols ? CueSet(count, cues.width(), cells, row_at)
                       : CueSet(count, cues.width(), row_at);
  if (cues.original) *this = WithOriginals(std::move(originals));
}

CueSet CueSet::WithOriginals(std::vector<Original> originals) const {
  if (!originals.empty() && originals.size() != size_)
    Reject("there are {} originals for {} cues. Give one each", originals.size(), size_);
  const auto held = std::make_shared<const std::vector<Original>>(std::move(originals));
  CueSet same = *this;
  same.originals_ = *held;
  same.held_originals_ = held;
  return same;
}

CueSet CueSet::WithOriginalsOf(const CueSet& same) const {
  assert(same.size_ == size_);
  CueSet cues = *this;
  cues.originals_ = same.originals_;
  cues.held_originals_ = same.held_originals_;
  return cues;
}

void CueSet::HoldPacked(Matrix<uint64_t> positive, Matrix<uint64_t> known) {
  const auto held = std::make_shared<const std::pair<Matrix<uint64_t>, Matrix<uint64_t>>>(
      std::move(positive), std::move(known));
  positive_ = held->first;
  known_ = held->second;
  held_ = held;
}

void CueSet::HoldValues(Matrix<float> values, std::vector<std::vector<float>> tails) {
  const auto held = std::make_shared<const std::pair<Matrix<float>, decltype(tails)>>(
      std::move(values), std::move(tails));
  values_ = held->first;
  tails_ = held->second;
  held_ = held;
}

CueSet CueSet::Rows(size_t first, size_t count) const {
  if (empty()) return {};
  CueSet some = *this;
  some.size_ = count;
  if (!positive_.empty()) some.positive_ = positive_.Rows(first, count);
  if (!known_.empty()) some.known_ = known_.Rows(first, count);
  if (!values_.empty()) some.values_ = values_.Rows(first, count);
  if (!excess_.empty()) some.excess_ = excess_.subspan(first, count);
  if (!tails_.empty()) some.tails_ = tails_.subspan(first, count);
  if (!originals_.empty()) some.originals_ = originals_.subspan(first, count);
  return some;
}

CueSet CueSet::Selected(std::span<const size_t> rows) const {
  if (empty() || rows.empty()) return {};
  if (!originals_.empty()) {
    std::vector<Original> originals(rows.size());
    std::ranges::transform(rows, originals.begin(), [&](size_t row) { return originals_[row]; });
    return WithOriginals({}).Selected(rows).WithOriginals(std::move(originals));
  }
  if (packed()) {
    return {Matrix<uint64_t>::FromRows(positive_, rows), width_,
            known_.empty() ? Matrix<uint64_t>() : Matrix<uint64_t>::FromRows(known_, rows)};
  }
  if (std::vector<float> line; cells_) {
    return {rows.size(), values_.cols(), *cells_,
            [&](size_t row) { return Numbers::In(line = Symbols(rows[row])); }};
  }
  return {rows.size(), width_, [&](size_t row) { return Numbers::In(values_.Row(rows[row])); }};
}

std::vector<float> CueSet::Symbols(size_t cue) const {
  std::vector<float> symbols(values_.Row(cue).begin(), values_.Row(cue).end());
  symbols.insert(symbols.end(), tail(cue).begin(), tail(cue).end());
  return symbols;
}

double CueSet::KnownShare(size_t cue) const {
  if (packed()) return known_.empty() ? 1 : 1.0 * kernels::CountOnes(known_.Row(cue)) / width_;
  return 1 - 1.0 * kernels::CountUnknown(values_.Row(cue), cells_ ? NAN : 0) / values_.cols();
}

bool CueSet::IsUniform(size_t cue) const {
  if (packed()) {
    const int64_t ones = kernels::CountOnes(positive_.Row(cue));
    return ones == 0 || ones == std::lround(KnownShare(cue) * width_);
  }
  const auto is_known = [&](float value) { return cells_ ? !std::isnan(value) : value != 0; };
  const auto row = values_.Row(cue);
  const auto first = std::ranges::find_if(row, is_known);
  return std::all_of(first, row.end(), [&](float x) { return x == *first || !is_known(x); });
}

void CueSet::RequireFit(Side side, size_t width) const {
  if (size_ > 0 && width_ != width) {
    Reject("the cues for side {} have {} bits, but its patterns have {}. Give one cue a row",
           SideName(side), width_, width);
  }
  const auto bad = std::ranges::find_if(excess_, [](double sum) { return !std::isfinite(sum); });
  if (bad == excess_.end()) return;
  const auto cue = values_.Row(bad - excess_.begin());
  const auto value = std::ranges::find_if(cue, [](float x) { return std::abs(x) > kMaxCueValue; });
  Reject(
      "value {} of cue {} for side {} is {}, but cues must lie within +-{:g}. Use 0 or NaN for "
      "an unknown bit",
      value - cue.begin(), bad - excess_.begin(), SideName(side), *value, kMaxCueValue);
}

void CueSet::CopyBits(size_t cue, std::span<float> bits) const {
  if (cells_) return cells_->SpellRow(Numbers::In(values_.Row(cue)), bits);
  if (!packed()) return static_cast<void>(std::ranges::copy(values_.Row(cue), bits.begin()));
  std::vector<int8_t> signs(width_), known(known_.empty() ? 0 : width_);
  kernels::UnpackSigns(positive_.Row(cue), signs);
  if (!known.empty()) kernels::UnpackSigns(known_.Row(cue), known);
  for (size_t k = 0; k < known.size(); ++k) signs[k] = known[k] > 0 ? signs[k] : int8_t{0};
  kernels::Widen(signs, bits);
}

MatrixView<const float> CueSet::Floats(Matrix<float>& room) const {
  if (empty() || (!packed() && !cells_)) return values_;
  RequireRoomForCues(size_, 4.0 * width_);
  room = kernels::LargeMatrix<float>(size_, width_);
  for (size_t cue = 0; cue < size_; ++cue) CopyBits(cue, room.Row(cue));
  return room.View();
}

Matrix<float> CueSet::CellValues(const Cells& cells) const {
  if (cells_) return Matrix<float>::From(values_);
  Matrix<float> room;
  const MatrixView<const float> bits = Floats(room);
  if (cells.has_symbols()) return cells.ReadRows(bits);
  return room.empty() ? Matrix<float>::From(bits) : room;
}

}  // namespace robam
