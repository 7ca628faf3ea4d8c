// Pairs, and the readers and writers of patterns.
#include <fmt/core.h>
#include <cstring>

#include "bindings.h"
#include "robam/cells.h"
#include "robam/media/glyphs.h"
#include "robam/media/limits.h"
#include "robam/media/pattern_files.h"

namespace robam::python {

PatternSource PatternSourceOf(const SourceArgument& given) {
  std::string name(given.first.c_str(), given.first.size());
  if (!given.second) return name;
  if (const auto* file = std::get_if<nb::bytes>(&*given.second))
    return {std::move(name), std::string_view(file->c_str(), file->size())};
  if (const auto* list = std::get_if<nb::list>(&*given.second)) {
    std::vector<PatternSource> pictures;
    for (const nb::handle one : *list)
      pictures.push_back(PatternSourceOf(nb::cast<SourceArgument>(one)));
    return {std::move(name), std::move(pictures)};
  }
  const auto& [array, code, columns] = std::get<ArrayArgument>(*given.second);
  const std::optional<ElementType> type = ElementType::FromCode(code);
  if (!type)
    throw InputError(fmt::format("{} holds values of type {}. Give numbers or labels", name, code));
  Py_buffer buffer;
  if (PyObject_GetBuffer(array.ptr(), &buffer, PyBUF_STRIDES) != 0) throw nb::python_error();
  const ArrayView view{buffer.buf,
                       *type,
                       {buffer.shape, buffer.shape + buffer.ndim},
                       {buffer.strides, buffer.strides + buffer.ndim}};
  PyBuffer_Release(&buffer);
  Source source = SourceOf(view, std::move(name));
  source.columns = columns;
  return source;
}

void WarnOfReading(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings)
    nb::module_::import_("robam._pairs").attr("warn")(nb::bytes(warning.c_str()));
}

namespace {

std::optional<PatternSource> IfGiven(const std::optional<SourceArgument>& given) {
  return given ? std::optional(PatternSourceOf(*given)) : std::nullopt;
}

// The bytes of the packed words or of the symbols, the bits, the shape and the coding.
using SideState = std::tuple<MatrixArgument<uint8_t>, size_t, Shape, std::string>;

template <typename T>
Matrix<T> OfBytes(const MatrixArgument<uint8_t>& bytes) {
  Matrix<T> rows(bytes.shape(0), bytes.shape(1) / sizeof(T));
  std::memcpy(rows.data(), bytes.data(), rows.size() * sizeof(T));
  return rows;
}

Patterns PatternsOfState(const SideState& state) {
  const auto& [bytes, width, shape, json] = state;
  const Coding coding = CodingFromJson(json);
  const Cells cells(coding);
  if (!cells.has_symbols()) return {{OfBytes<uint64_t>(bytes), width}, shape, coding};
  return {{{OfBytes<std::byte>(bytes), cells.symbol_type()}, cells}, shape, coding};
}

nb::tuple PairsState(nb::pointer_and_handle<Pairs> self) {
  const Pairs& pairs = *self.p;
  const auto state = [&](Side side) {
    const auto& [bits, shape, coding, source] = pairs.patterns(side);
    const MatrixView bytes(reinterpret_cast<const uint8_t*>(bits.Key(0).data()), bits.rows(),
                           bits.Key(0).size());
    return nb::make_tuple(Borrow(bytes, self.h), bits.cols(), shape, CodingToJson(coding));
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
      throw InputError(fmt::format("label {} passes the limit of {} bytes. Shorten it",
                                   labels.size(), kMaxLabelBytes));
    }
    labels.emplace_back(label.c_str(), label.size());
  }
  return {pairs.patterns(Side::kA), pairs.patterns(Side::kB), std::move(labels)};
}

Pairs ReadGivenPairs(const SourceArgument& a, const std::optional<SourceArgument>& b,
                     const nb::dict& options, const Pairs* known, bool needs_bits,
                     nb::handle callback) {
  const PatternSource a_source = PatternSourceOf(a);
  const auto b_source = IfGiven(b);
  const Settings settings = SettingsOf(options);
  const PairsRead read = RunWatched(callback, [&](const Progress& progress) {
    return known != nullptr ? ReadMorePairs(*known, a_source, b_source, settings, progress)
                            : ReadPairs(a_source, b_source, settings, progress, needs_bits);
  });
  WarnOfReading(read.warnings);
  return read.pairs;
}

// For each side that is given: its cues and their names.
nb::dict ReadGivenCues(const Pairs& pairs, const std::optional<SourceArgument>& a,
                       const std::optional<SourceArgument>& b, const nb::dict& options,
                       const std::optional<std::string>& answers) {
  const PerSide<std::optional<PatternSource>> sources{IfGiven(a), IfGiven(b)};
  const Settings settings = SettingsOf(options);
  PerSide<CompactCueBatch> batches;
  const auto readers = RunWatched(nb::none(), [&](const Progress& progress) {
    auto opened = OpenCues(sources, pairs, settings, progress,
                           answers ? std::optional(SideCalled(*answers)) : std::nullopt);
    for (const Side side : kSides) {
      if (opened[side]) batches[side] = opened[side]->NextCompactly(SIZE_MAX, progress);
    }
    return opened;
  });
  nb::dict read;
  for (const Side side : kSides) {
    if (!readers[side]) continue;
    WarnOfReading(readers[side]->warnings());
    read[SideKey(side).c_str()] = nb::make_tuple(batches[side].cues, batches[side].names);
  }
  return read;
}

// Bits, or for grey levels and text their symbols.
using StatesArgument = std::variant<MatrixArgument<int8_t>, MatrixArgument<float>>;

Source SourceOfStates(const StatesArgument& given) {
  Source states = std::visit([](const auto& rows) { return SourceOf(ViewOf(rows)); }, given);
  states.symbols = given.index() == 1;
  return states;
}

// An array of numbers, or else a list of strings.
nb::object ToValues(const Source& values) {
  if (!values.numbers) {
    nb::list texts;
    for (size_t row = 0; row < values.rows; ++row) texts.append(values.text(row));
    return texts;
  }
  Shape axes = values.shape;
  axes.insert(axes.begin(), values.rows);
  nb::object array = nb::module_::import_("numpy").attr("empty")(axes, values.dtype);
  const ElementType type = ElementType::Named(values.dtype);
  auto* out = static_cast<char*>(nb::cast<nb::ndarray<>>(array).data());
  for (size_t row = 0; row < values.rows; ++row, out += values.width() * type.bytes) {
    values.numbers(row).CopyAs(type, out);
  }
  return array;
}

nb::object DecodeStates(const Pairs& pairs, std::string_view key, const StatesArgument& states) {
  const Side side = SideCalled(key);
  return ToValues(Encoder(pairs, side).Decode(SourceOfStates(states)));
}

// Patterns for side B, read as those of new pairs are: thresholded, and with no bit unknown.
nb::object ReadPartners(const Pairs& pairs, const SourceArgument& given) {
  const PatternSource source = PatternSourceOf(given);
  return ToArray(RunWatched(nb::none(), [&](const Progress& progress) {
    const Pairs b_twice(pairs.patterns(Side::kB), pairs.patterns(Side::kB));
    return ReadMorePairs(b_twice, source, std::nullopt, {}, progress).pairs.bits(Side::kB);
  }));
}

void WriteRecalled(const Pairs& pairs, std::string_view side, const std::filesystem::path& path,
                   const StatesArgument& given, const std::vector<std::string>& names) {
  const WithoutGil released;
  const Source states = SourceOfStates(given);
  PatternWriter writer(path, pairs, SideCalled(side), states.rows);
  for (size_t row = 0; row < states.rows; ++row) {
    const auto name = names.empty() ? names : std::vector{names.at(row)};
    if (states.symbols) writer.AppendSymbols(ViewOf(std::get<1>(given)).Rows(row, 1), name);
    if (!states.symbols) writer.Append(ViewOf(std::get<0>(given)).Rows(row, 1), name);
  }
  writer.Commit();
}

nb::object DrawnGlyphs(const std::filesystem::path& font, const std::string& text,
                       const nb::dict& options) {
  const Settings settings = SettingsOf(options);
  const Patterns drawn = RunWatched(nb::none(), [&](const Progress& progress) {
    return RenderGlyphs(font, text, settings, progress).patterns;
  });
  const size_t count = drawn.bits.rows();
  return Adopt(drawn.bits.signs(), {count, drawn.shape.at(0), drawn.shape.at(1)});
}

}  // namespace

void BindPatterns(nb::module_& module) {
  nb::class_<CueSet>(module, "CueSet")
      .def("__init__",
           [](CueSet* self, const MatrixArgument<float>& bits) { new (self) CueSet(ViewOf(bits)); })
      .def("__init__", [](CueSet* self, const MatrixArgument<float>& symbols, const Pairs& pairs,
                          std::string_view side) {
        new (self) CueSet(Matrix<float>::From(ViewOf(symbols)), {pairs, SideCalled(side)});
      });
  nb::class_<Pairs>(module, "Pairs")
      .def("__len__", &Pairs::size)
      .def("bits",
           [](nb::pointer_and_handle<Pairs> self, std::string_view side) {
             return Borrow(self.p->bits(SideCalled(side)), self.h);
           })
      .def("values",
           [](const Pairs& self, std::string_view key) {
             const Side side = SideCalled(key);
             return ToValues(Encoder(self, side).Decode(StoredStates(self.patterns(side))));
           })
      .def("distance",
           [](const Pairs& self, std::string_view side) {
             return self.patterns(SideCalled(side)).coding.distance;
           })
      .def("many_to_one", &Pairs::many_to_one)
      .def("shape", [](const Pairs& self,
                       std::string_view side) { return self.patterns(SideCalled(side)).shape; })
      .def("dtype",
           [](const Pairs& self, std::string_view side) {
             return self.patterns(SideCalled(side)).coding.dtype;
           })
      .def("holds_labels",
           [](const Pairs& self, std::string_view side) {
             return self.patterns(SideCalled(side)).coding.medium == Coding::Medium::kLabels;
           })
      .def("cells",
           [](const Pairs& self, std::string_view key) {
             const Coding& coding = self.patterns(SideCalled(key)).coding;
             return nb::make_tuple(Cells(coding).name(), Cells(coding).bits(), HasLightInk(coding));
           })
      .def("cue_values",
           [](const Pairs& self, std::string_view side, const CueSet& cues) {
             return ToArray(cues.CellValues(Cells(self, SideCalled(side))));
           })
      .def("symbols",
           [](const Pairs& self, std::string_view side, const MatrixArgument<float>& bits) {
             return ToArray(Cells(self, SideCalled(side)).ReadRows(ViewOf(bits)));
           })
      .def("spell",
           [](const Pairs& self, std::string_view side, const MatrixArgument<float>& symbols) {
             return ToArray(Cells(self, SideCalled(side)).SpellRows<float>(ViewOf(symbols)));
           })
      .def("require_spelled", RequireSpelled)
      .def("label", &Pairs::Label)
      .def("with_side",
           [](const Pairs& self, std::string_view key, const Pairs& other) {
             const auto of = [&](Side side) {
               return (side == SideCalled(key) ? other : self).patterns(side);
             };
             return Pairs(of(Side::kA), of(Side::kB), self.labels());
           })
      .def("with_labels", WithGivenLabels)
      .def("select", [](const Pairs& self,
                        const std::vector<size_t>& indices) { return SelectPairs(self, indices); })
      .def("read_cues", ReadGivenCues)
      .def("decode", DecodeStates)
      .def("decode_labels", [](const Pairs& self) { return ToValues(LabelsAsGiven(self)); })
      .def("read_partners", ReadPartners)
      .def("write", WriteRecalled)
      .def("__getstate__", PairsState)
      .def("__setstate__", RestorePairs);

  module.def("read_pairs", ReadGivenPairs, nb::arg(), nb::arg().none(), nb::arg(), nb::arg().none(),
             nb::arg(), nb::arg().none());
  module.def("read_table",
             [](const std::filesystem::path& path) { return ToArray(ReadTable(path)); });
  module.def("glyphs", DrawnGlyphs);
  module.def("encode_png", [](const MatrixArgument<uint8_t>& samples, bool colour) {
    const std::string png = EncodePng(ViewOf(samples), colour);
    return nb::bytes(png.data(), png.size());
  });
}

}  // namespace robam::python
