// Nested lists of numbers, booleans and nulls, or one list of strings.
#include <cmath>
#include <nlohmann/json.hpp>

#include "coding/sources.h"
#include "core/printable.h"
#include "core/reject.h"
#include "core/unicode.h"
#include "io/open.h"
#include "robam/limits.h"

namespace robam::io {
namespace {

struct JsonLeaves {
  void Add(const nlohmann::json& item, size_t depth) {
    if (item.is_object()) Reject("{} holds JSON objects. Give plain lists, or a CSV", name);
    if (depth < axes.size() ? !item.is_array() || item.size() != axes[depth] : item.is_array()) {
      Reject("{}: the item after value {} has another shape than the first. Make them one length",
             name, numbers.size() + texts.size());
    }
    if (item.is_array()) {
      for (const nlohmann::json& inner : item) Add(inner, depth + 1);
    } else if (item.is_string()) {
      texts.push_back(Composed(item));
    } else {
      truths += item.is_boolean() || item.is_null();
      whole = whole && !item.is_number_float();
      numbers.push_back(item.is_null()      ? NAN
                        : item.is_boolean() ? item.get<bool>()
                                            : item.get<double>());
    }
  }

  std::string name;
  std::vector<size_t> axes;
  std::vector<double> numbers;
  std::vector<std::string> texts;
  size_t truths = 0;
  bool whole = true;
};

}  // namespace

// What only JSON writes: lists side by side, a bracket on a line of its own, or one before a quote.
// Rows that were pasted a line each from Python or MATLAB are a table.
void RefuseBrokenJson(std::string_view text, const std::string& name) {
  const auto has = [&](std::string_view part) { return text.find(part) != text.npos; };
  if (!has("],[") && !has("], [") && !has("[\n") && !has("[\r") && !has("[\"")) return;
  if (has("NaN") || has("Infinity"))
    Reject("{}: JSON has no NaN or Infinity. Write null for unknown", name);
  Reject("{} is not valid JSON. Check its brackets and commas, true, false and null", name);
}

std::optional<Source> OpenJson(std::string_view text, const std::string& name) {
  if (!nlohmann::json::accept(text)) return std::nullopt;
  RequireMemory(16.0 * text.size(), "reading " + name);
  const nlohmann::json json = nlohmann::json::parse(text);
  JsonLeaves leaves{name};
  for (const auto* first = &json; first->is_array() && leaves.axes.size() < 64;
       first = &first->front()) {
    leaves.axes.push_back(first->size());
    if (first->empty()) break;
  }
  leaves.Add(json, 0);
  if (!leaves.texts.empty()) {
    if (leaves.axes.size() == 1 && leaves.numbers.empty())
      return SourceOf(std::move(leaves.texts), name);
    Reject("{}: {} is not a number. Correct it, or write null for unknown", name,
           Quoted(leaves.texts[0]));
  }
  const bool truths = leaves.truths == leaves.numbers.size();
  Source source = HeldNumbers(std::move(leaves.numbers), leaves.axes, name);
  source.dtype = truths ? "bool" : leaves.whole ? "int64" : "float64";
  if (truths) source.levels = {0, 1};
  return source;
}

}  // namespace robam::io
