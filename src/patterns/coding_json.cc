#include "robam/encoder.h"

#include <nlohmann/json.hpp>

#include "core/reject.h"
#include "core/safetensors.h"
#include "patterns/codings/codec.h"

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
  return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

Coding CodingFromJson(std::string_view text) {
  const nlohmann::json json = ParseShallowJson(text);
  const Codec* codec = CodecNamed(json.at("medium").get<std::string>());
  if (codec == nullptr || json.at("minus") == json.at("plus")) {
    Reject("the coding of a side is not valid");
  }
  return {codec->medium,
          json.at("minus"),
          json.at("plus"),
          json.at("threshold"),
          json.at("dtype"),
          json.value("columns", std::vector<std::string>()),
          json.value("packed_shape", Shape()),
          json.value("fixed_greys", false)};
}

}  // namespace robam
