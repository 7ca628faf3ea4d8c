#include "robam/record.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "robam/support/text.h"

namespace robam {
namespace {

void AppendJsonString(const std::string& text, std::string& json) {
  const auto plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  if (std::ranges::all_of(text, plain)) {  // As every key is; recall writes millions of them.
    json.append(1, '"').append(text).append(1, '"');
  } else {
    json += nlohmann::json(text).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
  }
}

void AppendJson(const Value& value, std::string& json) {
  std::visit(
      [&]<typename T>(const T& held) {
        if constexpr (std::is_same_v<T, Record>) {
          json += '{';
          for (const auto& [key, field] : held.fields()) {
            if (json.back() != '{') json += ',';
            AppendJsonString(key, json);
            AppendJson(field, json += ':');
          }
          json += '}';
        } else if constexpr (std::is_same_v<T, List>) {
          json += '[';
          for (const Value& item : held) AppendJson(item, json.back() == '[' ? json : json += ',');
          json += ']';
        } else if constexpr (std::is_same_v<T, std::string>) {
          AppendJsonString(held, json);
        } else if constexpr (std::is_same_v<T, std::monostate>) {
          json += "null";
        } else if constexpr (std::is_same_v<T, int64_t>) {
          json += std::to_string(held);
        } else {
          json += nlohmann::json(held).dump();
        }
      },
      value.held());
}

}  // namespace

Record::Record() = default;
Record::Record(const Record& other) = default;
Record::Record(Record&& other) noexcept = default;
Record& Record::operator=(const Record& other) = default;
Record& Record::operator=(Record&& other) noexcept = default;
Record::~Record() = default;

Record::Record(std::initializer_list<Field> fields) {
  fields_.reserve(fields.size() + 4);  // Most gain a few more.
  fields_.assign(fields);
}

bool Record::Has(std::string_view key) const {
  return std::ranges::find(fields_, key, &Field::key) != fields_.end();
}

const Value& Record::operator[](std::string_view key) const {
  static const Value null;
  const auto found = std::ranges::find(fields_, key, &Field::key);
  return found == fields_.end() ? null : found->value;
}

void Record::Set(std::string_view key, Value value) {
  auto found = std::ranges::find(fields_, key, &Field::key);
  if (found == fields_.end()) found = fields_.insert(found, {std::string(key)});
  found->value = std::move(value);
}

void Record::SetAll(Record other) {
  for (Field& field : other.fields_) Set(field.key, std::move(field.value));
}

Value::Value(const Value& other) = default;
Value::Value(Value&& other) noexcept = default;
Value& Value::operator=(const Value& other) = default;
Value& Value::operator=(Value&& other) noexcept = default;
Value::~Value() = default;

Value::Value(double number) {
  if (!std::isnan(number)) held_ = number;
}

double Value::number() const {
  const auto* whole = std::get_if<int64_t>(&held_);
  return whole != nullptr ? static_cast<double>(*whole) : std::get<double>(held_);
}

const List& Value::items() const {
  static const List none;
  return null() ? none : std::get<List>(held_);
}

std::string JsonText(const Value& value) {
  std::string json;
  AppendJson(value, json);
  return json;
}

std::string ValueText(const Value& value, size_t most_items) {
  const Value::Variant& held = value.held();
  if (value.null()) return "-";
  if (const auto* text = std::get_if<std::string>(&held)) return *text;
  if (const auto* flag = std::get_if<bool>(&held)) return *flag ? "yes" : "no";
  if (const auto* number = std::get_if<double>(&held)) return NumberText(*number);
  if (!std::holds_alternative<List>(held)) return JsonText(value);
  std::vector<std::string> texts;
  for (const Value& item : value.items()) texts.push_back(ValueText(item));
  return Abridged(texts, most_items);
}

}  // namespace robam
