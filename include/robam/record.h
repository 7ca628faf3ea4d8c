// A result as named values. JSON, CSV, text tables and Python's rows all follow from it, so that
// they cannot disagree. robam/media/results.h makes the record of each result.
#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace robam {

class Value;
using List = std::vector<Value>;

// Its keys keep the order in which they were first set.
class Record {
 public:
  struct Field;

  Record(std::initializer_list<Field> fields);
  // Out of line, where Field is complete.
  Record();
  Record(const Record& other);
  Record(Record&& other) noexcept;
  Record& operator=(const Record& other);
  Record& operator=(Record&& other) noexcept;
  ~Record();

  bool Has(std::string_view key) const;
  const Value& operator[](std::string_view key) const;  // Null if there is no such key.
  void Set(std::string_view key, Value value);
  void SetAll(Record other);
  const std::vector<Field>& fields() const { return fields_; }

 private:
  std::vector<Field> fields_;
};

// Null, a flag, a number, text, a list or a record. NaN and an empty optional are null.
class Value {
 public:
  // Only a seed is ever too large for int64_t.
  using Variant =
      std::variant<std::monostate, bool, int64_t, uint64_t, double, std::string, List, Record>;

  Value() = default;
  // Out of line: inlined, they make much code, and GCC 12 sees unset members in it.
  Value(const Value& other);
  Value(Value&& other) noexcept;
  Value& operator=(const Value& other);
  Value& operator=(Value&& other) noexcept;
  ~Value();

  template <std::integral T>
  Value(T number) {
    if constexpr (std::same_as<T, bool>) {
      held_ = number;
    } else if (std::in_range<int64_t>(number)) {
      held_ = static_cast<int64_t>(number);
    } else {
      held_ = static_cast<uint64_t>(number);
    }
  }
  Value(double number);
  Value(std::string text) : held_(std::move(text)) {}
  Value(std::string_view text) : held_(std::string(text)) {}
  Value(const char* text) : held_(std::string(text)) {}
  Value(Record record) : held_(std::move(record)) {}
  Value(List items) : held_(std::move(items)) {}
  template <typename T>
  Value(const std::vector<T>& items) : held_(List(items.begin(), items.end())) {}
  template <typename T>
  Value(const std::optional<T>& value) : Value(value ? Value(*value) : Value()) {}
  template <typename... T>
  Value(const std::variant<T...>& value)
      : Value(std::visit([](const auto& one) { return Value(one); }, value)) {}
  template <typename T>
  Value(const std::map<std::string, T>& fields) : held_(Record()) {
    for (const auto& [key, value] : fields) std::get<Record>(held_).Set(key, value);
  }

  const Variant& held() const { return held_; }
  bool null() const { return held_.index() == 0; }
  // Each throws std::bad_variant_access for a value of another type, except that null has no items.
  bool flag() const { return std::get<bool>(held_); }
  int64_t integer() const { return std::get<int64_t>(held_); }
  double number() const;
  const std::string& text() const { return std::get<std::string>(held_); }
  const List& items() const;
  const Record& record() const { return std::get<Record>(held_); }
  const Value& operator[](std::string_view key) const { return record()[key]; }

 private:
  Variant held_;
};

struct Record::Field {
  std::string key;
  Value value;
};

// In ASCII, on one line. Infinity is null, and broken UTF-8 is U+FFFD.
std::string JsonText(const Value& value);
// For a person: "-" for null, yes or no, six digits, and at most `most_items` of a list.
std::string ValueText(const Value& value, size_t most_items = 30);

}  // namespace robam
