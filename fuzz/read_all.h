// What the fuzz targets for pattern files share.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

#include "io/open.h"
#include "robam/error.h"

namespace robam::fuzz {

inline io::ByteStore BytesOf(const uint8_t* data, size_t size) {
  return io::ByteStore("input", std::string(data, data + size));
}

// Takes what `open` gives as patterns or as cues, as `options` say, and then reads the first row
// again. Only InputError may come of it.
template <typename Open>
void ReadAll(const io::ReadOptions& options, const Open& open) {
  try {
    std::optional<Source> source = open();
    if (!source) return;
    const Encoder encoder = options.encoder();
    if (options.values.cues) {
      source = encoder.Cues(*source);
    } else if (!options.plain_numbers) {
      encoder.Encode(*source);
    }
    for (size_t k = 0; k <= source->rows; ++k) {
      if (source->numbers) source->numbers(k % source->rows);
      if (source->names) source->names(k % source->rows);
    }
    source->Place(source->rows - 1, 0);
  } catch (const InputError& error) {
    // A message is one line, and sends the terminal no commands.
    const std::string_view message = error.what();
    if (std::ranges::any_of(message, [](unsigned char c) { return c < ' '; })) __builtin_trap();
  }
}

// Each bit of `choice` picks an option.
inline io::ReadOptions OptionsOf(unsigned choice) {
  static const Pairs models[] = {
      ReadPairs("[[[1,0],[0,1]],[[1,1],[0,0]]]", "cat,7").pairs,
      ReadPairs("a5,0f", "[[1],[200]]", {{"coding", ",packed"}}).pairs,
      ReadPairs("cat,no", "[[1,9,4],[200,0,7]]", {{"coding", "text"}, {"levels", "5"}}).pairs};
  io::ReadOptions options{.side = choice & 1 ? Side::kB : Side::kA};
  if (choice & 2) options.model = models[choice & 16384 ? 2 : choice >> 2 & 1];
  options.values.cues = (choice & 10) == 10;
  if (options.side == Side::kB && !options.values.cues) options.values.partners = 2;
  if (choice & 16) options.header = (choice & 4) != 0;
  if (choice & 32) options.label_column = static_cast<io::LabelColumn>(choice % 3);
  if (choice & 64) options.most_rows = 2;
  options.plain_numbers = options.keep_empty = (choice & 130) == 128;
  if (choice & 256)
    options.values.medium = choice & 512 ? Coding::Medium::kHex : Coding::Medium::kPacked;
  if (choice & 1024) options.values.size = {2, 2};
  if (choice & 2048) options.values.columns = "2-3+p";
  if (choice & 4096) options.values.columns = "2";
  if (choice & 8192) options.values.threshold = 0.25;
  if ((choice & 16386) == 16384) options.values.medium = Coding::Medium::kText;
  if (choice & 32768) options.values.grey_levels = 3 + choice % 7;
  return options;
}

}  // namespace robam::fuzz
