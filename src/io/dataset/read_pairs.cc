// Opens both sides, pairs their rows, and has the Encoder make bits of them.
#include <algorithm>
#include <numeric>

#include "coding/sources.h"
#include "core/printable.h"
#include "core/reject.h"
#include "io/dataset/pairing.h"
#include "io/open.h"
#include "robam/media/builtin.h"
#include "robam/random_pairs.h"

namespace robam {
namespace io {
namespace {

bool IsWord(const PatternSource& source, std::string_view word) {
  return source.is_only_a_name() && source.name == word && (word == "-" || !IsPath(source.name));
}

class PairsReader {
 public:
  PairsReader(const Pairs* known, const Settings& settings, const Progress& progress,
              bool needs_bits = false)
      : given_("reading pairs", PairReadingOptions(), settings), progress_(progress) {
    for (const Side side : kSides) {
      options_[side] = ReadOptionsOf(given_, side);
      options_[side].progress = progress;
      options_[side].values.needs_bits = needs_bits;
      if (known != nullptr) options_[side].model = *known;
    }
    if (given_.Has("pairs")) wanted_ = options_.a.most_rows;
    if (given_.Has("pair-by")) by_name_ = given_.Text("pair-by") == "name";
  }

  PairsRead Read(const PatternSource& a, std::optional<PatternSource> b) {
    if (a.is_only_a_name()) {
      if (const auto random = ParseRandomSource(a.name)) return Draw(*random, b.has_value());
    }
    const auto names_builtin = [&](const BuiltinPairs& pairs) { return IsWord(a, pairs.name); };
    const bool own_columns =
        options_.b.given.contains("columns") && !options_.b.values.shared.contains("columns");
    if (!b && (own_columns || std::ranges::any_of(ListBuiltinPairs(), names_builtin))) b = a;
    if (IsWord(a, "-") && b && IsWord(*b, "-")) {
      Reject("standard input can feed only one side. Give a file for the other");
    }
    const bool alone = !b || IsWord(*b, "names");
    if (alone) options_.a.values.shared.erase("size");
    if (!b) options_.a.values.shared.erase("levels");
    if (!b) options_.a.values.shared.erase("distance");
    if (!b && options_.a.Expects(Coding::Medium::kText)) options_.a.values.shared.erase("coding");
    options_.a.alone = options_.b.alone = alone;
    options_.a.one_table = options_.b.one_table = b && b->name == a.name;
    if (alone && by_name_) Reject("--pair-by needs a side B of its own. Leave it out");
    // The rows of a table may be only parts of patterns.
    if (!options_.a.values.size.empty() || options_.a.model)
      options_.a.most_rows = options_.b.most_rows = SIZE_MAX;
    sources_.a = OpenSource(a, options_.a);
    if (!alone) return WithPartners(a, *b);

    options_.a.encoder().Arrange(sources_.a);
    sources_.a = FirstRows(sources_.a, wanted_);
    if (b) return WithOwnNames(LabelsFromNames(sources_.a));
    std::vector<std::string> names = ReadNames(sources_.a);

    Encoded side = options_.a.encoder().Encode(sources_.a, progress_);
    RequireOptionsUsed(options_, {&sources_.a, nullptr});
    Patterns copy = side.patterns;
    return {Pairs(std::move(side.patterns), std::move(copy),
                  std::move(names.empty() ? side.labels : names)),
            sources_.a.warnings};
  }

 private:
  PairsRead Draw(const RandomSource& random, bool with_b) const {
    if (with_b)
      Reject("random pairs have both sides. Leave out B, and give its width as bits=64x48");
    for (const auto& [name, value] : given_.Texts()) {
      if (name != "pairs") Reject("--{} has no effect on random pairs. Leave it out", name);
    }
    if (!random.pairs && !wanted_)
      Reject("say how many random pairs, as in random:pairs=20,bits=64");
    const size_t count = wanted_ ? *wanted_ : *random.pairs;
    if (count > random.pairs.value_or(count)) {
      Reject("--pairs is {}, but there are only {} random pairs. Ask for more", count,
             *random.pairs);
    }
    return {DrawPairs(random.patterns, count, random.seed.value_or(0))};
  }

  PairsRead WithOwnNames(std::vector<std::string> names) {
    if (names.empty()) {
      Reject("{} gives its patterns no names. Add a label column, or give labels as side B",
             sources_.a.name);
    }
    std::vector<size_t> rows(names.size());
    std::iota(rows.begin(), rows.end(), 0);
    sources_.b = SourceOf(std::move(names), sources_.a.name);
    sources_.b.medium = Coding::Medium::kLabels;
    options_.b.values.partners = rows.size();
    // One --coding text is for the names only if it is not for side A.
    const bool text =
        options_.b.Requires(Coding::Medium::kText) ||
        (options_.b.Expects(Coding::Medium::kText) && sources_.a.medium != Coding::Medium::kText);
    if (options_.b.values.medium != Coding::Medium::kLabels && !text)
      options_.b.values.medium.reset();
    options_.b.encoder().Arrange(sources_.b);
    return Encode(rows);
  }

  PairsRead WithPartners(const PatternSource& a, const PatternSource& b) {
    Source arranged = sources_.a;
    options_.a.encoder().Arrange(arranged);
    options_.b.values.partners = arranged.rows + arranged.unread;
    if (arranged.names) {
      options_.b.most_rows = SIZE_MAX;  // Partners by name may lie anywhere in the file.
      options_.b.is_partner = NameTest(arranged);
    }
    sources_.b = OpenSource(b, options_.b);
    // Between pictures and numbers, one --size is for the pictures and one --coding for the
    // numbers.
    for (const Side side : kSides) {
      const Source& other = sources_[Opposite(side)];
      if (!sources_[side].picture || other.picture) continue;
      EncoderOptions& values = options_[side].values;
      if (values.shared.contains("size")) options_[Opposite(side)].values.size.clear();
      if (sources_[side].medium == Coding::Medium::kPicture && values.shared.contains("coding") &&
          values.levels && other.width() > 1 && other.numbers && !other.bits) {
        values.levels.reset();
        sources_[side] = OpenSource(side == Side::kA ? a : b, options_[side]);
      }
    }
    for (const Side side : kSides) options_[side].encoder().Arrange(sources_[side]);
    const std::vector<size_t> rows = PartnerRows(sources_.a, sources_.b, wanted_, by_name_);
    sources_.a = FirstRows(sources_.a, rows.size());
    return Encode(rows);
  }

  // Pair k is row k of side A, and row `rows[k]` of side B.
  PairsRead Encode(const std::vector<size_t>& rows) {
    // Side B is read in its own order, which is the quick one.
    std::vector<size_t> pair_at(rows.size()), rising = rows;
    std::iota(pair_at.begin(), pair_at.end(), 0);
    const bool shuffled = !std::ranges::is_sorted(rows);
    if (shuffled) {
      std::ranges::sort(pair_at, {}, [&](size_t pair) { return rows[pair]; });
      std::ranges::sort(rising);
    }
    Source& b = sources_.b;
    b = FirstRows(b, rising.back() + 1);
    b = SelectRows(b, std::move(rising));
    const bool labels = !b.numbers && b.medium == Coding::Medium::kLabels;
    if (!b.numbers && (shuffled || b.names)) {  // Their codes are dealt in the order of the pairs.
      std::vector<std::string> texts(rows.size());
      std::vector<size_t> place_of(rows.size());
      for (size_t k = 0; k < rows.size(); ++k) {
        texts[pair_at[k]] = b.text(k);
        place_of[pair_at[k]] = k;
        if (texts[pair_at[k]].empty() && b.names)
          Reject("{}: the label of {} is missing. Fill it in", b.Place(k), Quoted(b.names(k)));
      }
      b = SelectRows(b, place_of);
      b.text = SourceOf(std::move(texts), "").text;
      std::ranges::sort(pair_at);
    }
    std::vector<std::string> names =
        labels ? std::vector<std::string>() : ReadNames(sources_.a.names ? sources_.a : b);
    PerSide<Encoded> sides{options_.a.encoder().Encode(sources_.a, progress_),
                           options_.b.encoder().Encode(b, progress_)};
    RequireOptionsUsed(options_, {&sources_.a, &b});
    if (names.empty())
      names = std::move(sides[labels || sides.a.labels.empty() ? Side::kB : Side::kA].labels);
    if (!std::ranges::is_sorted(pair_at)) {
      std::vector<size_t> row_of(rows.size());
      for (size_t k = 0; k < rows.size(); ++k) row_of[pair_at[k]] = k;
      sides.b.patterns.bits = sides.b.patterns.bits.Selected(row_of);
    }

    std::vector<std::string> warnings;
    for (const Side side : kSides) {
      const PatternBits& partners = sides[Opposite(side)].patterns.bits;
      const auto partner = [&](size_t row) {
        return partners.Key(side == Side::kA ? row : pair_at[row]);
      };
      for (const auto& [first, second] : sides[side].merged) {
        if (partner(first) == partner(second)) continue;
        const std::string place = sources_[side].Place(first);
        const bool grey = sides[side].patterns.coding.grey_levels > 2;
        Reject("{} makes {} and {} equal, but their partners differ. Choose {}, or remove one",
               grey ? "rounding to levels" : "thresholding", place, sources_[side].Place(second),
               grey ? "more --levels" : "another --threshold, keep the grey with --levels");
      }
      warnings.insert(warnings.end(), sources_[side].warnings.begin(),
                      sources_[side].warnings.end());
    }
    return {Pairs(std::move(sides.a.patterns), std::move(sides.b.patterns), std::move(names)),
            warnings};
  }

  Options given_;
  const Progress& progress_;
  PerSide<ReadOptions> options_;
  PerSide<Source> sources_;
  std::optional<size_t> wanted_;
  std::optional<bool> by_name_;
};

}  // namespace
}  // namespace io

PairsRead ReadPairs(const PatternSource& a, const std::optional<PatternSource>& b,
                    const Settings& settings, const Progress& progress, bool needs_bits) {
  return io::PairsReader(nullptr, settings, progress, needs_bits).Read(a, b);
}

PairsRead ReadMorePairs(const Pairs& known, const PatternSource& a,
                        const std::optional<PatternSource>& b, const Settings& settings,
                        const Progress& progress) {
  return io::PairsReader(&known, settings, progress).Read(a, b);
}

}  // namespace robam
