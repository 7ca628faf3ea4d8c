#include "robam/elements.h"

#include <bit>
#include <cfloat>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "core/text.h"

namespace robam {
namespace {

static_assert(std::endian::native == std::endian::little);

// IEEE 754 binary16: a sign, 5 bits of exponent and 10 of fraction.
struct Half {
  Half() = default;
  // Rounds towards zero. A normal number is a double with a narrower exponent and fraction.
  explicit Half(double value) {
    const double size = std::abs(value);
    const auto wide = std::bit_cast<uint64_t>(size);
    bits = std::isnan(size)  ? 0x7e00
           : size >= 0x1p16  ? 0x7c00
           : size >= 0x1p-14 ? (wide >> 42) - ((1023 - 15) << 10)
                             : static_cast<uint64_t>(size * 0x1p24);
    bits |= std::signbit(value) << 15;
  }
  explicit operator double() const {
    const uint64_t rest = bits & 0x7fff;
    const double size = rest >= 0x7c00 ? (rest == 0x7c00 ? INFINITY : NAN)
                        : rest < 1024  ? rest * 0x1p-24
                                       : std::bit_cast<double>((rest + ((1023 - 15) << 10)) << 42);
    return std::bit_cast<double>(std::bit_cast<uint64_t>(size) | uint64_t{bits} >> 15 << 63);
  }
  uint16_t bits;
};

template <typename Visit>
void VisitElementType(ElementType type, const Visit& visit) {
  const bool is_signed = type.kind == 'i', real = type.kind == 'f';
  switch (type.bytes) {
    case 1:
      return is_signed ? visit(int8_t{}) : visit(uint8_t{});
    case 2:
      return real ? visit(Half{}) : is_signed ? visit(int16_t{}) : visit(uint16_t{});
    case 4:
      return real ? visit(float{}) : is_signed ? visit(int32_t{}) : visit(uint32_t{});
    case 8:
      return real ? visit(double{}) : is_signed ? visit(int64_t{}) : visit(uint64_t{});
    default:
      return visit(0.0L);
  }
}

void WidenNumbers(const Numbers& numbers, size_t first, size_t count, double* out) {
  VisitElementType(numbers.type, [&]<typename T>(T) {
    const T* from = static_cast<const T*>(numbers.data) + first;
    for (size_t k = 0; k < count; ++k) out[k] = static_cast<double>(from[k]);
  });
}

}  // namespace

std::optional<ElementType> ElementType::FromCode(std::string_view code) {
  if (code.size() < 3 || !OnlyOf(code.substr(0, 1), "<>|=")) return std::nullopt;
  const size_t size = ParseNumber<uint32_t>(code.substr(2)).value_or(0);
  const ElementType type{code[1], code[1] == 'U' ? 4 * size : size, code[0] == '>'};
  const bool word = size == 2 || size == 4 || size == 8;
  const bool known = type.kind == 'b'   ? size == 1
                     : type.kind == 'f' ? word || size == sizeof(long double)
                     : type.kind == 'i' || type.kind == 'u'
                         ? word || size == 1
                         : size > 0 && OnlyOf(code.substr(1, 1), "USV");
  return known ? std::optional(type) : std::nullopt;
}

ElementType ElementType::Named(std::string_view dtype) {
  static constexpr std::pair<std::string_view, ElementType> kTypes[] = {
      {"bool", {'b', 1}},   {"int8", {'i', 1}},    {"int16", {'i', 2}},  {"int32", {'i', 4}},
      {"int64", {'i', 8}},  {"uint8", {'u', 1}},   {"uint16", {'u', 2}}, {"uint32", {'u', 4}},
      {"uint64", {'u', 8}}, {"float16", {'f', 2}}, {"float32", {'f', 4}}};
  for (const auto& [name, type] : kTypes) {
    if (name == dtype) return type;
  }
  return {};
}

std::string ElementType::name() const {
  if (!is_number()) return kind == 'V' ? "bytes" : "str";
  if (kind == 'b') return "bool";
  return (kind == 'i' ? "int" : kind == 'u' ? "uint" : "float") + std::to_string(8 * bytes);
}

bool ElementType::Holds(double value) const {
  if (kind == 'f') {
    if (bytes >= 8 || !std::isfinite(value)) return true;
    return bytes == 2 ? static_cast<double>(Half(value)) == value
                      : std::abs(value) <= FLT_MAX && static_cast<float>(value) == value;
  }
  const int bits = kind == 'b' ? 1 : static_cast<int>(8 * bytes) - (kind == 'i');
  const double end = 2.0 * static_cast<double>(uint64_t{1} << (bits - 1));
  if (!(value < end && value >= (kind == 'i' ? -end : 0))) return false;
  return std::abs(value) >= 0x1p53 || value == static_cast<double>(static_cast<int64_t>(value));
}

double Numbers::operator[](size_t index) const {
  double value = 0;
  WidenNumbers(*this, index, 1, &value);
  return value;
}

void Numbers::CopyAs(ElementType to, void* out) const {
  if (to == type) {
    if (size > 0) std::memcpy(out, data, size * type.bytes);
    return;
  }
  constexpr size_t kAtOnce = 512;
  double wide[kAtOnce];
  for (size_t first = 0; first < size; first += kAtOnce) {
    const size_t count = std::min(kAtOnce, size - first);
    WidenNumbers(*this, first, count, wide);
    VisitElementType(to, [&]<typename T>(T) {
      for (size_t k = 0; k < count; ++k) {
        const auto value = static_cast<T>(wide[k]);
        std::memcpy(static_cast<char*>(out) + (first + k) * sizeof(T), &value, sizeof(T));
      }
    });
  }
}

}  // namespace robam
