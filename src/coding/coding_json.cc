#include "robam/encoder.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "coding/codec.h"
#include "core/reject.h"
#include "core/safetensors.h"
#include "core/unicode.h"
#include "robam/limits.h"

namespace robam {

std::string CodingToJson(const Coding& coding) {
  nlohmann::json json = {{"medium", CodecOf(coding.medium).name},
                         {"minus", coding.minus},
                         {"plus", coding.plus},
                         {"threshold", coding.threshold},
                         {"dtype", coding.dtype}};
  if (!coding.columns.empty()) json["columns"] = coding.columns;
  if (!coding.packed_shape.empty()) json["packed_shape"] = coding.packed_shape;
  if (coding.fixed_greys) json["fixed_greys"] = true;
  if (coding.grey_levels > 2) json["levels"] = coding.grey_levels;
  if (!coding.alphabet.empty()) json["alphabet"] = Utf8(coding.alphabet).value_or("");
  if (coding.greys_cut) json["greys_cut"] = true;
  if (!coding.distance.empty()) json["distance"] = coding.distance;
  if (coding.dna) json["dna"] = true;
  if (coding.first_index > 0) json["first_index"] = coding.first_index;
  if (coding.resized) json["resized"] = true;
  if (coding.paper != 0) json["paper"] = coding.paper;
  return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

Coding CodingFromJson(std::string_view text) {
  const nlohmann::json json = ParseShallowJson(text);
  const Codec* codec = CodecNamed(json.at("medium").get<std::string>());
  if (codec == nullptr || json.at("minus") == json.at("plus")) {
    Reject("the coding of a side is not valid");
  }
  const double levels = json.value("levels", 2.0);
  Coding coding{codec->medium,
                json.at("minus"),
                json.at("plus"),
                json.at("threshold"),
                json.at("dtype"),
                json.value("columns", std::vector<std::string>()),
                json.value("packed_shape", Shape()),
                json.value("fixed_greys", false),
                static_cast<int>(std::clamp(levels, 0.0, kMaxGreyLevels + 1.0)),
                CodePoints(json.value("alphabet", "")).value_or(U""),
                json.value("greys_cut", false),
                json.value("distance", "")};
  coding.dna = json.value("dna", false);
  coding.first_index =
      static_cast<size_t>(std::clamp<double>(json.value("first_index", 0.0), 0, kMaxBits));
  coding.resized = json.value("resized", false);
  coding.paper = static_cast<int>(std::clamp(json.value("paper", 0.0), -1.0, 1.0));
  RequireValid(coding);
  return coding;
}

}  // namespace robam
