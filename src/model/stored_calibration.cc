// A model's strangers and their calibration in its file. docs/model-file.md describes the layout.
#include <algorithm>
#include <cmath>

#include "core/reject.h"
#include "model/model_file.h"
#include "robam/limits.h"
#include "space/space.h"

namespace robam {
namespace {

std::string KeyOf(std::string_view part, Side side) {
  return fmt::format("calibration.{}_{}", part, SideKey(side));
}

// It has no rows if it is absent, and otherwise at least so many columns.
Matrix<double> TableAt(const Safetensors& file, const std::string& key, size_t columns) {
  if (!file.tensors.contains(key)) return {};
  const Tensor& table = TensorAt(file, key, 2, 2);
  if (table.shape[1] < columns) Reject("tensor {} has the shape ({})", key, ShapeText(table.shape));
  return {table.shape[0], table.shape[1], table.Values()};
}

std::optional<Calibration> CalibrationIn(const Safetensors& file, Side side, size_t pairs) {
  Calibration calibration{ListAt(file, KeyOf("limits", side))};
  if (calibration.limits.empty()) return std::nullopt;
  calibration.scores = ListAt(file, KeyOf("scores", side));
  const Matrix<double> confusions = TableAt(file, KeyOf("confusions", side), 3);
  bool valid = std::ranges::all_of(calibration.limits, [](double limit) { return limit >= 0; }) &&
               std::ranges::none_of(calibration.scores, [](double x) { return std::isnan(x); }) &&
               std::ranges::is_sorted(calibration.scores);
  for (size_t row = 0; valid && row < confusions.rows(); ++row) {
    const double pair = confusions(row, 1), taken_for = confusions(row, 2);
    valid = pair >= 0 && pair < pairs && taken_for >= 0 && taken_for < pairs;
    if (!valid) break;
    calibration.confusions.push_back(
        {confusions(row, 0), static_cast<size_t>(pair), static_cast<size_t>(taken_for)});
  }
  if (!valid) Reject("the calibration of side {} is not valid", SideName(side));
  return calibration;
}

// For each stranger the height and width of its original; and the ink of one after another.
void EncodeOriginals(const CueSet& given, Side side, Safetensors& file) {
  Tensor inks{"U8"};
  std::vector<double> sizes;
  for (size_t row = 0; row < given.size(); ++row) {
    const Original none, &original = given.original(row) != nullptr ? *given.original(row) : none;
    const auto bytes = std::as_bytes(original.ink.values());
    inks.bytes.insert(inks.bytes.end(), bytes.begin(), bytes.end());
    sizes.insert(sizes.end(), {1.0 * original.ink.rows(), 1.0 * original.ink.cols()});
  }
  if (inks.bytes.empty()) return;
  inks.shape = {inks.bytes.size()};
  file.tensors[KeyOf("inks", side)] = std::move(inks);
  file.tensors[KeyOf("sizes", side)] = Tensor::Compact({given.size(), 2}, sizes);
}

std::vector<Original> OriginalsIn(const Safetensors& file, Side side) {
  const Matrix<double> sizes = TableAt(file, KeyOf("sizes", side), 2);
  const auto inks = file.tensors.find(KeyOf("inks", side));
  std::span<const std::byte> rest;
  if (inks != file.tensors.end()) rest = inks->second.data();
  std::vector<Original> originals;
  for (size_t row = 0; row < sizes.rows(); ++row) {
    const double height = sizes(row, 0), width = sizes(row, 1);
    if (!(height >= 0 && width >= 0 && height + width <= kMaxBits && height * width <= rest.size()))
      Reject("the strangers' pictures of side {} are not valid", SideName(side));
    const MatrixView<const uint8_t> ink(reinterpret_cast<const uint8_t*>(rest.data()), height,
                                        width);
    originals.push_back({Matrix<uint8_t>::From(ink)});
    rest = rest.subspan(originals.back().ink.size());
  }
  return originals;
}

}  // namespace

void EncodeCalibration(const Model& model, Safetensors& file) {
  for (const Side side : DamagedSides(model.pairs())) {
    const auto put = [&](std::string_view part, const Shape& shape,
                         std::span<const double> values) {
      if (!values.empty()) file.tensors[KeyOf(part, side)] = Tensor::Compact(shape, values);
    };
    const auto& [share, given] = model.strangers(side);
    if (share) put("share", {1}, {&*share, 1});
    if (!given.empty()) {
      const Matrix<float> heads = given.CellValues({model.pairs(), side});
      size_t longest = 0;
      for (size_t row = 0; row < given.size(); ++row)
        longest = std::max(longest, given.tail(row).size());
      Matrix<double> cells(heads.rows(), heads.cols() + longest);
      for (size_t row = 0; row < cells.rows(); ++row)
        std::ranges::copy(given.tail(row), std::ranges::copy(heads.Row(row), &cells(row, 0)).out);
      put("strangers", {cells.rows(), cells.cols()}, cells.values());
      EncodeOriginals(given, side, file);
    }
    if (!model.calibrated(side)) continue;
    const auto& [limits, scores, confusions] = model.calibration(side);
    put("limits", {limits.size()}, limits);
    put("scores", {scores.size()}, scores);
    std::vector<double> flat;
    for (const auto& [score, pair, taken_for] : confusions)
      flat.insert(flat.end(), {score, 1.0 * pair, 1.0 * taken_for});
    put("confusions", {confusions.size(), 3}, flat);
  }
}

Model WithCalibrationIn(const Safetensors& file, Model model) {
  const Pairs pairs = model.pairs();
  for (const Side side : DamagedSides(pairs)) {
    const Cells cells(pairs, side);
    Strangers strangers;
    if (const auto share = ListAt(file, KeyOf("share", side)); !share.empty())
      strangers.share = share[0];
    const auto given = TableAt(file, KeyOf("strangers", side), pairs.width(side) / cells.bits());
    if (!given.empty()) strangers.given = {Matrix<float>::From(given), cells};
    strangers.given = SpaceOf(pairs, side).InOwnForm(strangers.given);
    strangers.given = strangers.given.WithOriginals(OriginalsIn(file, side));
    strangers.given.RequireFit(side, pairs.width(side));
    model =
        model.WithStrangers(side, std::move(strangers), CalibrationIn(file, side, pairs.size()));
  }
  return model;
}

}  // namespace robam
