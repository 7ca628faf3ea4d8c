#include "patterns/coding_json.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/reject.h"
#include "core/safetensors.h"

namespace robam {
namespace {

constexpr std::string_view kMediumNames[] = {"array", "picture", "labels"};

}  // namespace

std::string CodingToJson(const Coding& coding) {
  return nlohmann::json({{"medium", kMediumNames[static_cast<int>(coding.medium)]},
                         {"minus", coding.minus},
                         {"plus", coding.plus},
                         {"threshold", coding.threshold},
                         {"dtype", coding.dtype}})
      .dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

Coding CodingFromJson(std::string_view text) {
  const nlohmann::json json = ParseShallowJson(text);
  const auto* medium = std::ranges::find(kMediumNames, json.at("medium").get<std::string>());
  const Coding coding{static_cast<Coding::Medium>(medium - kMediumNames), json.at("minus"),
                      json.at("plus"), json.at("threshold"), json.at("dtype")};
  if (medium == std::end(kMediumNames) || coding.minus == coding.plus) {
    Reject("the coding of a side is not valid");
  }
  return coding;
}

}  // namespace robam
