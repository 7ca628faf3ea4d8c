// Binary arrays: NumPy's .npy and .npz, and the IDX files of MNIST.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/open.h"

namespace robam::io {

// Throws InputError unless exactly this array fills `file` from `offset` on.
Source OpenArray(ByteStore file, uint64_t offset, ElementType type, const std::vector<size_t>& axes,
                 bool fortran_order = false);

bool IsNpy(const ByteStore& file);
Source OpenNpy(ByteStore file);
// `levels`, if given, go into a comment that NumPy skips and OpenNpy reads.
std::string NpyHeader(ElementType type, const std::vector<size_t>& axes,
                      std::optional<Levels> levels = {});

bool IsIdx(const ByteStore& file);
Source OpenIdx(ByteStore file);

bool IsZip(const ByteStore& file);
std::vector<std::string> NpzKeys(const ByteStore& archive);
// Without `key`, the archive must hold just one array.
ByteStore ReadNpzMember(const ByteStore& archive, const std::optional<std::string>& key);

}  // namespace robam::io
