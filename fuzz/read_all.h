// What the fuzz targets for pattern files share.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "io/source.h"
#include "robam/error.h"

namespace robam::fuzz {

inline formats::Blob BlobOf(const uint8_t* data, size_t size) {
  return formats::Blob("input", std::string(data, data + size));
}

// Reads every row, then the first again. Only InputError may come of it.
template <typename Open>
void ReadAll(const Open& open) {
  try {
    const formats::SourcePointer source = open();
    if (!source) return;
    const size_t rows = source->info().rows;
    std::vector<double> values(source->info().width());
    for (size_t k = 0; k <= rows; ++k) {
      source->Read(k % rows, values);
      source->Name(k % rows);
    }
    source->PlaceOfValue(rows - 1, 0);
  } catch (const InputError& error) {
    // A message is one line, and sends the terminal no commands.
    const std::string_view message = error.what();
    if (std::ranges::any_of(message, [](unsigned char c) { return c < ' '; })) __builtin_trap();
  }
}

}  // namespace robam::fuzz
