// Pairs, and the readers and writers of patterns.
#include "bindings.h"
#include "core/reject.h"
#include "edit/pair_sets.h"
#include "io/pictures/picture.h"
#include "robam/media/glyphs.h"
#include "robam/media/limits.h"
#include "robam/media/pattern_files.h"

namespace robam::python {
namespace {

// A source's name, and the bytes of an .npy file if it is an array.
using SourceArgument = std::pair<nb::bytes, std::optional<nb::bytes>>;

PatternSource SourceOf(const SourceArgument& given) {
  const auto& [name, contents] = given;
  std::string text(name.c_str(), name.size());
  if (!contents) return text;
  return {std::move(text), {contents->c_str(), contents->size()}};
}

// Medium, minus, plus, threshold and dtype.
using CodingTuple = std::tuple<int, double, double, double, std::string>;
using SideState = std::tuple<MatrixArgument<int8_t>, Shape, CodingTuple>;

CodingTuple CodingOfSide(const Pairs& pairs, Side side) {
  const auto& [medium, minus, plus, threshold, dtype] = pairs.patterns(side).coding;
  return {static_cast<int>(medium), minus, plus, threshold, dtype};
}

Patterns PatternsOfState(const SideState& state) {
  const auto& [bits, shape, coding] = state;
  const auto& [medium, minus, plus, threshold, dtype] = coding;
  return {Matrix<int8_t>::From(ViewOf(bits)),
          shape,
          {static_cast<Coding::Medium>(medium), minus, plus, threshold, dtype}};
}

nb::tuple PairsState(nb::pointer_and_handle<Pairs> self) {
  const Pairs& pairs = *self.p;
  const auto state = [&](Side side) {
    return nb::make_tuple(Borrow(pairs.bits(side), self.h), pairs.patterns(side).shape,
                          CodingOfSide(pairs, side));
  };
  return nb::make_tuple(state(Side::kA), state(Side::kB), pairs.labels());
}

void RestorePairs(Pairs& self,
                  const std::tuple<SideState, SideState, std::vector<std::string>>& state) {
  const auto& [a, b, labels] = state;
  new (&self) Pairs(PatternsOfState(a), PatternsOfState(b), labels);
}

Pairs WithGivenLabels(const Pairs& pairs, const std::vector<nb::bytes>& given) {
  std::vector<std::string> labels;
  labels.reserve(given.size());
  for (const nb::bytes& label : given) {
    if (label.size() > kMaxLabelBytes) {
      Reject("label {} passes the limit of {} bytes. Shorten it", labels.size(), kMaxLabelBytes);
    }
    labels.emplace_back(label.c_str(), label.size());
  }
  return {pairs.patterns(Side::kA), pairs.patterns(Side::kB), std::move(labels)};
}

nb::tuple ReadGivenPairs(const SourceArgument& a, const std::optional<SourceArgument>& b,
                         const nb::dict& options, const Pairs* known, nb::handle callback) {
  const PatternSource a_source = SourceOf(a);
  const auto b_source = b ? std::optional(SourceOf(*b)) : std::nullopt;
  const Settings settings = SettingsOf(options);
  const PairsRead read = RunWatched(callback, [&](const Progress& progress) {
    return known != nullptr ? ReadMorePairs(*known, a_source, b_source, settings, progress)
                            : ReadPairs(a_source, b_source, settings, progress);
  });
  nb::list warnings;
  for (const std::string& warning : read.warnings) warnings.append(nb::bytes(warning.c_str()));
  return nb::make_tuple(read.pairs, warnings);
}

nb::tuple ReadGivenCues(const Pairs& pairs, std::string_view side, const SourceArgument& given,
                        const nb::dict& options) {
  const PatternSource source = SourceOf(given);
  const Settings settings = SettingsOf(options);
  CueBatch batch = RunWatched(nb::none(), [&](const Progress& progress) {
    CueReader reader(source, pairs, SideCalled(side), settings, progress);
    return reader.Next(reader.count());
  });
  return nb::make_tuple(ToArray(std::move(batch.cues)), batch.names);
}

// Patterns for side B, read as those of new pairs are: thresholded, and with no bit unknown.
nb::object ReadPartners(const Pairs& pairs, const SourceArgument& given) {
  const PatternSource source = SourceOf(given);
  return ToArray(RunWatched(nb::none(), [&](const Progress& progress) {
    const Pairs b_twice(pairs.patterns(Side::kB), pairs.patterns(Side::kB));
    return ReadMorePairs(b_twice, source, std::nullopt, {}, progress).pairs.bits(Side::kB);
  }));
}

void WriteRecalled(const Pairs& pairs, std::string_view side, const std::filesystem::path& path,
                   const MatrixArgument<int8_t>& bits, const std::vector<std::string>& names) {
  const WithoutGil released;
  PatternWriter writer(path, pairs, SideCalled(side), bits.shape(0));
  writer.Append(ViewOf(bits), names);
  writer.Commit();
}

nb::object DrawnGlyphs(const std::filesystem::path& font, const std::string& text,
                       const nb::dict& options) {
  const Settings settings = SettingsOf(options);
  Patterns drawn = RunWatched(nb::none(), [&](const Progress& progress) {
    return RenderGlyphs(font, text, settings, progress).patterns;
  });
  const size_t count = drawn.bits.rows();
  return Adopt(std::move(drawn.bits), {count, drawn.shape.at(0), drawn.shape.at(1)});
}

}  // namespace

void BindPatterns(nb::module_& module) {
  nb::class_<Pairs>(module, "Pairs")
      .def("__len__", &Pairs::size)
      .def("bits",
           [](nb::pointer_and_handle<Pairs> self, std::string_view side) {
             return Borrow(self.p->bits(SideCalled(side)), self.h);
           })
      .def("shape", [](const Pairs& self,
                       std::string_view side) { return self.patterns(SideCalled(side)).shape; })
      .def("coding",
           [](const Pairs& self, std::string_view side) {
             const Coding& coding = self.patterns(SideCalled(side)).coding;
             return std::tuple(coding.minus, coding.plus, coding.dtype);
           })
      .def("holds_labels",
           [](const Pairs& self, std::string_view side) {
             return self.patterns(SideCalled(side)).coding.medium == Coding::Medium::kLabels;
           })
      .def("label", &Pairs::Label)
      .def("with_labels", WithGivenLabels)
      .def("select",
           [](const Pairs& self, const std::vector<size_t>& indices) {
             return editing::SelectPairs(self, indices);
           })
      .def("read_cues", ReadGivenCues)
      .def("read_partners", ReadPartners)
      .def("write", WriteRecalled)
      .def("__getstate__", PairsState)
      .def("__setstate__", RestorePairs);

  module.def("read_pairs", ReadGivenPairs, nb::arg(), nb::arg().none(), nb::arg(), nb::arg().none(),
             nb::arg().none());
  module.def("read_table",
             [](const std::filesystem::path& path) { return ToArray(ReadTable(path)); });
  module.def("glyphs", DrawnGlyphs);
  module.def("encode_png", [](const MatrixArgument<uint8_t>& grey) {
    const std::string png = formats::EncodePng(ViewOf(grey));
    return nb::bytes(png.data(), png.size());
  });
}

}  // namespace robam::python
