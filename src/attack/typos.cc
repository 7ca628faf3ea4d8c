// The slips that people make in typing.
#include <algorithm>

#include "attack/attack.h"

namespace robam {
namespace {

constexpr const char* kTypoKinds[] = {"change", "insert", "delete", "swap", "any"};

// A line that is too short for a deletion, or has nothing to swap, gets a change.
void Mistype(std::string_view kind, size_t letters, Random& random, std::vector<float>& line) {
  if (kind == "any") kind = kTypoKinds[random.Below(4)];
  if (kind == "insert") {
    const size_t place = random.Below(line.size() + 1);
    line.insert(line.begin() + place, 1.0F + random.Below(letters));
    return;
  }
  std::vector<size_t> unlike_next;
  for (size_t k = 0; kind == "swap" && k + 1 < line.size(); ++k) {
    if (line[k] != line[k + 1]) unlike_next.push_back(k);
  }
  const auto at =
      line.begin() + (unlike_next.empty() ? random.Below(line.size())
                                          : unlike_next[random.Below(unlike_next.size())]);
  if (!unlike_next.empty()) {
    std::iter_swap(at, at + 1);
  } else if (kind == "delete" && line.size() > 1) {
    line.erase(at);
  } else {
    *at = 1 + (static_cast<size_t>(*at) + random.Below(std::max<size_t>(letters, 2) - 1)) % letters;
  }
}

// Its cues have room for what is inserted, and so are wider than the side.
Matrix<float> MakeTypos(const AttackJob& job) {
  const Space& space = job.space();
  const auto count = static_cast<size_t>(job.options.Integer("count"));
  Matrix<float> lines(job.chosen.size(), space.cell_count() + count);
  for (size_t row = 0; row < lines.rows(); ++row) {
    std::vector<float> line = space.AsCues(job.chosen.subspan(row, 1)).Symbols(0);
    while (line.size() > 1 && line.back() == 0) line.pop_back();
    Random random = job.RandomFor(row);
    for (size_t typo = 0; typo < count; ++typo)
      Mistype(job.options.Text("kind"), space.cells().symbols() - 1, random, line);
    std::ranges::copy(line, &lines(row, 0));
  }
  return space.cells().SpellRows<float>(lines);
}

}  // namespace

Attack TypoAttack() {
  return {.name = "typo",
          .help = "changes, inserts, deletes or swaps characters of a text",
          .options = {{.name = "kind",
                       .type = OptionType::kText,
                       .help = "the kind of each typo",
                       .default_value = "any",
                       .choices = {std::begin(kTypoKinds), std::end(kTypoKinds)}},
                      {"count", OptionType::kInteger, "how many typos to make", "1", 0}},
          .damage_cues = MakeTypos,
          .random = true,
          .needs = {[](const Pairs& pairs, Side side) { return !Cells(pairs, side).ordered(); },
                    "text", "with --coding text"}};
}

}  // namespace robam
