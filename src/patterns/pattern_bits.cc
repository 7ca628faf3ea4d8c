#include "robam/pattern_bits.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <mutex>

#include "core/hadamard.h"
#include "core/random.h"
#include "core/reject.h"
#include "kernels/bits/bit_counts.h"
#include "kernels/bits/hamming.h"
#include "patterns/key_table.h"
#include "robam/cells.h"
#include "robam/limits.h"

namespace robam {
namespace {

// Row number + 1 of Sylvester's Hadamard matrix, since row 0 is uniform and would look blank; or
// else random bits.
void DealCode(uint32_t number, bool orthogonal, std::span<uint64_t> code) {
  Random random(0, {number});
  for (size_t word = 0; word < code.size(); ++word) {
    uint64_t odd = 0;
    for (size_t bit = 0; bit < 64; ++bit) {
      const uint64_t draw =
          orthogonal ? HadamardSign(number + 1, 64 * word + bit) < 0 : random.Bits();
      odd |= (draw & 1) << bit;
    }
    code[word] = ~odd;
  }
}

template <typename T>
Matrix<T> Stacked(const Matrix<T>& upper, const Matrix<T>& lower) {
  std::vector<T> all;
  all.reserve(upper.size() + lower.size());
  for (const Matrix<T>* part : {&upper, &lower})
    all.insert(all.end(), part->data(), part->data() + part->size());
  return {upper.rows() + lower.rows(), upper.cols(), std::move(all)};
}

}  // namespace

struct PatternBits::Forms {
  enum class Given { kSigns, kWords, kSymbols, kOrthogonalCodes, kRandomCodes };

  Given given;
  Matrix<int8_t> signs;
  Matrix<uint64_t> words;
  std::vector<uint32_t> code_numbers;
  SymbolTable symbols;
  std::optional<Cells> cells;
  std::once_flag signs_once, words_once;
  std::atomic<bool> has_signs = given == Given::kSigns, has_words = given == Given::kWords;
};

PatternBits::PatternBits(Matrix<int8_t> signs)
    : rows_(signs.rows()),
      cols_(signs.cols()),
      forms_(new Forms{.given = Forms::Given::kSigns, .signs = std::move(signs)}) {}

PatternBits::PatternBits(Matrix<uint64_t> words, size_t cols)
    : rows_(words.rows()),
      cols_(cols),
      forms_(new Forms{.given = Forms::Given::kWords, .words = std::move(words)}) {
  const size_t count = forms_->words.cols();
  if (count != kernels::WordsFor(cols)) Reject("{} words do not hold {} bits", count, cols);
  for (size_t row = 0; cols % 64 != 0 && row < rows_; ++row)
    forms_->words(row, count - 1) &= (uint64_t{1} << cols % 64) - 1;
}

PatternBits::PatternBits(SymbolTable symbols, const Cells& cells)
    : rows_(symbols.rows()),
      cols_(symbols.cols() * cells.bits()),
      forms_(new Forms{
          .given = Forms::Given::kSymbols, .symbols = std::move(symbols), .cells = cells}) {}

PatternBits::PatternBits(std::vector<uint32_t> code_numbers, size_t cols, bool orthogonal)
    : rows_(code_numbers.size()),
      cols_(cols),
      forms_(new Forms{
          .given = orthogonal ? Forms::Given::kOrthogonalCodes : Forms::Given::kRandomCodes,
          .code_numbers = std::move(code_numbers)}) {}

PatternBits PatternBits::CodesOf(const std::vector<std::string>& labels) {
  std::vector<uint32_t> numbers(labels.size());
  size_t count = 0;
  KeyTable(labels.size())
      .AddAll(
          labels.size(), [&](size_t row) -> std::string_view { return labels[row]; },
          [&](size_t row, size_t first) {
            numbers[row] = first == row ? count++ : numbers[first];
          });
  const bool orthogonal = count < 1024;
  return {std::move(numbers), orthogonal ? std::max<size_t>(64, std::bit_ceil(count + 1)) : 256,
          orthogonal};
}

const Matrix<int8_t>& PatternBits::signs() const {
  if (forms_->has_signs) return forms_->signs;
  const Matrix<uint64_t>& packed = words();
  RequireMemory(size(), "a byte for each bit of the stored patterns");
  std::call_once(forms_->signs_once, [&] {
    forms_->signs = {rows_, cols_};
    for (size_t row = 0; row < rows_; ++row)
      kernels::UnpackSigns(packed.Row(row), forms_->signs.Row(row));
    forms_->has_signs = true;
  });
  return forms_->signs;
}

std::vector<int8_t> PatternBits::Signs(size_t row) const {
  std::vector<int8_t> signs(cols_);
  if (forms_->cells) {
    forms_->cells->SpellRow(symbols().Row(row), std::span(signs));
  } else if (forms_->given == Forms::Given::kRandomCodes && !forms_->has_words) {
    std::vector<uint64_t> code(kernels::WordsFor(cols_));
    DealCode(code_numbers()[row], false, code);
    kernels::UnpackSigns(code, signs);
  } else {
    kernels::UnpackSigns(words().Row(row), signs);
  }
  return signs;
}

const Matrix<uint64_t>& PatternBits::words() const {
  Forms& forms = *forms_;
  if (forms.has_words) return forms.words;
  if (forms.cells) forms.cells->RequireRoomForBits(size());
  std::call_once(forms.words_once, [&] {
    forms.words = {rows_, kernels::WordsFor(cols_)};
    for (size_t row = 0; row < rows_; ++row) {
      if (forms.given == Forms::Given::kSigns) {
        kernels::PackSigns(forms.signs.Row(row), forms.words.Row(row));
      } else if (forms.cells) {
        kernels::PackSigns(Signs(row), forms.words.Row(row));
      } else {
        DealCode(forms.code_numbers[row], forms.given == Forms::Given::kOrthogonalCodes,
                 forms.words.Row(row));
      }
    }
    forms.has_words = true;
  });
  return forms.words;
}

std::span<const uint32_t> PatternBits::code_numbers() const { return forms_->code_numbers; }

const SymbolTable& PatternBits::symbols() const { return forms_->symbols; }
const Cells* PatternBits::cells() const { return forms_->cells ? &*forms_->cells : nullptr; }

std::string_view PatternBits::Key(size_t row) const {
  return (forms_->cells ? symbols().Row(row) : Numbers::In(words().Row(row))).bytes();
}

int64_t PatternBits::Ones(size_t row) const {
  return forms_->cells ? forms_->cells->OnesIn(symbols().Row(row))
                       : kernels::CountOnes(words().Row(row));
}

void PatternBits::RequireSigns(std::string_view source) const {
  if (forms_->given != Forms::Given::kSigns) return;
  const std::span<const int8_t> values = forms_->signs.values();
  const auto is_bad = [](int8_t value) { return value != 1 && value != -1; };
  uint8_t any = 0;  // Unlike a search, this is vectorised.
  for (const int8_t value : values) any |= is_bad(value);
  if (any == 0) return;
  const size_t at = std::ranges::find_if(values, is_bad) - values.begin();
  Reject("{}: bit {} of pattern {} is {}, but stored bits must be -1 or +1", source, at % cols_,
         at / cols_, values[at]);
}

PatternBits PatternBits::KeptAs(const Cells& cells, std::string_view source) const {
  if (forms_->cells == cells) return *this;
  RequireSigns(source);
  if (!cells.has_symbols()) return forms_->cells ? PatternBits(words(), cols_) : *this;
  SymbolTable table(rows_, cols_ / cells.bits(), cells.symbol_type());
  for (size_t row = 0; row < rows_; ++row) {
    if (const std::optional<size_t> bad = cells.ReadExactly(Signs(row), table, row)) {
      Reject("{}: the bits of {} {} of pattern {} are not a code. Make them with an Encoder",
             source, cells.name(), *bad, row);
    }
  }
  return {std::move(table), cells};
}

PatternBits PatternBits::Selected(std::span<const size_t> rows) const {
  if (forms_->cells)
    return {{Matrix<std::byte>::FromRows(symbols().bytes(), rows), symbols().type()}, *cells()};
  if (code_numbers().empty()) return {Matrix<uint64_t>::FromRows(words(), rows), cols_};
  std::vector<uint32_t> numbers(rows.size());
  std::ranges::transform(rows, numbers.begin(), [&](size_t row) { return code_numbers()[row]; });
  return {std::move(numbers), cols_, forms_->given == Forms::Given::kOrthogonalCodes};
}

PatternBits PatternBits::FollowedBy(const PatternBits& more) const {
  if (forms_->cells && forms_->cells == more.forms_->cells)
    return {{Stacked(symbols().bytes(), more.symbols().bytes()), symbols().type()}, *cells()};
  return {Stacked(words(), more.words()), cols_};
}

bool PatternBits::operator==(const PatternBits& other) const {
  if (forms_ == other.forms_) return true;
  if (rows_ != other.rows_ || cols_ != other.cols_) return false;
  if (!code_numbers().empty() && forms_->given == other.forms_->given)
    return forms_->code_numbers == other.forms_->code_numbers;
  if (forms_->cells && forms_->cells == other.forms_->cells) return symbols() == other.symbols();
  const auto has_bits = [](const Forms& forms) { return !forms.cells || forms.cells->has_bits(); };
  return has_bits(*forms_) && has_bits(*other.forms_) && words() == other.words();
}

}  // namespace robam
