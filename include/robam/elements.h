// Arrays whose type is known only at run time, described as NumPy describes them.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace robam {

struct ElementType {
  // NumPy's letters: b, i, u and f for numbers, U and S for text, V for plain bytes.
  char kind = 'f';
  size_t bytes = 8;
  bool big_endian = false;

  template <typename T>
  static constexpr ElementType Of() {
    return {std::is_floating_point_v<T> ? 'f' : std::is_signed_v<T> ? 'i' : 'u', sizeof(T)};
  }
  // From NumPy's code, such as "<f4". Gives nothing for a type that holds no patterns.
  static std::optional<ElementType> FromCode(std::string_view code);
  // From NumPy's name, such as "uint8". Any other name gives float64.
  static ElementType Named(std::string_view dtype);

  std::string name() const;
  bool is_number() const { return kind >= 'a'; }
  bool Holds(double value) const;  // Exactly.

  bool operator==(const ElementType&) const = default;
};

// Numbers that lie side by side, aligned and in this machine's byte order.
struct Numbers {
  ElementType type;
  const void* data = nullptr;
  size_t size = 0;

  template <typename Range>
  static Numbers In(const Range& range) {
    return {ElementType::Of<std::remove_cvref_t<decltype(*range.data())>>(), range.data(),
            range.size()};
  }
  std::string_view bytes() const { return {static_cast<const char*>(data), size * type.bytes}; }
  double operator[](size_t index) const;
  // Writes them to `out` as `to`, which must hold them.
  void CopyAs(ElementType to, void* out) const;
};

// A window on an array that someone else owns.
struct ArrayView {
  const void* data = nullptr;
  ElementType type;
  std::vector<size_t> axes;
  std::vector<ptrdiff_t> strides;  // In bytes; empty means C order.
};

}  // namespace robam
