#include "robam/answers.h"

#include <algorithm>
#include <cmath>

#include "core/reject.h"
#include "kernels/large_matrix.h"
#include "kernels/threads/parallel.h"
#include "robam/limits.h"
#include "space/space.h"

namespace robam {
namespace {

template <typename T, typename RowOf>
Matrix<T> AllRows(size_t count, size_t width, const RowOf& row_of) {
  RequireMemory(1.0 * sizeof(T) * count * width, fmt::format("the states of {} cues", count));
  Matrix<T> rows = kernels::LargeMatrix<T>(count, width);
  kernels::ParallelFor(count, 1024, [&](size_t begin, size_t end) {
    for (size_t cue = begin; cue < end; ++cue)
      std::copy_n(row_of(cue).data(), width, &rows(cue, 0));
  });
  return rows;
}

void RequireOneEach(size_t cues, size_t truths) {
  if (cues != truths) Reject("A holds {} cues but B holds {}. Give one each", cues, truths);
}

}  // namespace

std::vector<int8_t> Answers::Bits(size_t cue) const {
  if (const auto pair = stored.at(cue)) return pairs.patterns(side).bits.Signs(*pair);
  if (others.empty() || others[cue].empty()) return std::vector<int8_t>(pairs.width(side));
  return others[cue];
}

Matrix<int8_t> Answers::Bits() const {
  return AllRows<int8_t>(size(), pairs.width(side), [&](size_t cue) { return Bits(cue); });
}

std::vector<float> Answers::Values(size_t cue) const {
  const Space& space = SpaceOf(pairs, side);
  if (const auto pair = stored.at(cue)) return space.ValuesOf(*pair);
  const std::vector<int8_t> bits = Bits(cue);
  std::vector<float> values(bits.begin(), bits.end());
  if (const float unknown = space.Cover(0).front(); unknown != 0)
    std::ranges::fill(values, unknown);
  return values;
}

std::vector<float> Answers::Symbols(size_t cue) const {
  const SymbolTable& table = pairs.symbols(side);
  std::vector<float> symbols(table.cols(), NAN);
  if (const auto pair = stored.at(cue)) {
    table.Row(*pair).CopyAs(ElementType::Of<float>(), symbols.data());
  } else if (!others.empty() && !others[cue].empty()) {
    std::ranges::copy(Cells(pairs, side).Read<int8_t>(others[cue]), symbols.begin());
  }
  return symbols;
}

Matrix<float> Answers::Symbols() const {
  return AllRows<float>(size(), pairs.symbols(side).cols(),
                        [&](size_t cue) { return Symbols(cue); });
}

std::vector<bool> RightAnswers(const Answers& answers, const CueSet& truths) {
  RequireOneEach(answers.size(), truths.size());
  const Space& space = SpaceOf(answers.pairs, answers.side);
  std::vector<bool> right(answers.size());
  Matrix<float> room;
  for (size_t cue = 0; cue < right.size(); ++cue) {
    const CueSet truth = space.Rounded(truths.Rows(cue, 1));
    if (truth.KnownShare(0) < 1) continue;
    if (!answers.stored[cue]) {
      right[cue] = std::ranges::equal(answers.Values(cue), truth.Floats(room).Row(0));
      continue;
    }
    const auto search = space.SearchOf(truth);
    const auto is_truth = [&](size_t pair) { return search->Distance(0, pair) == 0; };
    right[cue] = answers.side == Side::kA
                     ? std::ranges::any_of(answers.pairs.Members(*answers.stored[cue]), is_truth)
                     : is_truth(*answers.stored[cue]);
  }
  return right;
}

std::vector<bool> RightAnswers(const Answers& answers, const std::vector<std::string>& labels) {
  RequireOneEach(answers.size(), labels.size());
  std::vector<bool> right(answers.size());
  for (size_t cue = 0; cue < right.size(); ++cue)
    right[cue] = answers.stored[cue] && answers.pairs.Label(*answers.stored[cue]) == labels[cue];
  return right;
}

}  // namespace robam
