// Tables, bit strings, text art, lists of labels and typed patterns. The first byte picks options.
#include "io/dataset/pairing.h"
#include "read_all.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace robam;
  if (size == 0) return 0;
  const unsigned choice = data[0];
  formats::Reading reading{.side = choice & 1 ? Side::kB : Side::kA,
                           .label_column = static_cast<formats::LabelColumn>(choice >> 1 & 3)};
  if (choice & 8) reading.header = (choice & 16) != 0;
  if (choice & 32) reading.expected = {2, 2};
  if (choice & 64) reading.most_rows = 2;
  reading.plain_numbers = reading.keep_empty = (choice & 128) != 0;

  fuzz::ReadAll([&] {
    formats::SourcePointer source = formats::OpenBlob(fuzz::BlobOf(data + 1, size - 1), reading);
    const bool labels = source->info().kind == formats::SourceKind::kLabels;
    return labels ? formats::WithoutKeys(std::move(source)) : std::move(source);
  });
  const std::string text(data + 1, data + size);
  fuzz::ReadAll([&] { return formats::OpenTyped(text, reading); });
  formats::ParseLevels(text);
  return 0;
}
