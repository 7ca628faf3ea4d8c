// Binary arrays: NumPy's .npy and .npz, and the IDX files of MNIST.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/source.h"

namespace robam::formats {

struct ElementType {
  char kind = 'f';  // NumPy's letters: b, i, u, f, and U or S for text.
  size_t bytes = 8;
  bool big_endian = false;

  // From NumPy's name, such as "uint8". Any other name gives float64.
  static ElementType Named(std::string_view dtype);
  std::string name() const;
  bool Holds(double value) const;  // Exactly.
  // Appends `value` in little-endian order.
  void Encode(double value, std::string& out) const;
};

struct ArrayLayout {
  ElementType type;
  std::vector<size_t> axes;
  bool fortran_order = false;
  uint64_t offset = 0;  // Of the first element.
  std::optional<Levels> levels;
};

// Throws InputError unless `blob` holds exactly the array that `layout` describes.
SourcePointer OpenArray(Blob blob, const ArrayLayout& layout);

bool IsNpy(const Blob& blob);
SourcePointer OpenNpy(Blob blob);
// `levels`, if given, go into a comment that NumPy skips and OpenNpy reads.
std::string NpyHeader(ElementType type, const std::vector<size_t>& axes,
                      std::optional<Levels> levels = {});

bool IsIdx(const Blob& blob);
SourcePointer OpenIdx(Blob blob);

struct NpzKey {
  std::string path, key;
};
// Splits "file.npz:key", unless a file has that whole name.
std::optional<NpzKey> SplitNpzKey(const std::string& source);
bool IsZip(const Blob& blob);
std::vector<std::string> NpzKeys(const Blob& archive);
// Without `key`, the archive must hold just one array.
Blob ReadNpzMember(const Blob& archive, const std::optional<std::string>& key);

}  // namespace robam::formats
