// Opens whatever holds patterns, cues or labels. Readers follow a format's syntax, and leave the
// meaning of its values to the Encoder.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "io/byte_store.h"
#include "io/read_options.h"
#include "robam/media/pattern_files.h"

namespace robam::io {

// An array, a file, "file.npz:key", a folder, "-", a built-in name or typed patterns, tried in that
// order.
Source OpenSource(const PatternSource& given, const ReadOptions& options);
// Tells the format from the contents.
Source OpenBytes(ByteStore file, const ReadOptions& options);
// Whether `source` is "-" or names something on disk.
bool IsPath(const std::string& source);

struct FileAndKey {
  std::string path;
  std::optional<std::string> key;
};
// Splits "file:key" after the longest start that names a file. A key may hold colons too.
FileAndKey SplitKey(const std::string& source);

Source OpenFolder(const std::filesystem::path& path, const ReadOptions& options);
Source OpenPictures(const PatternSource& list, ReadOptions options);
bool FolderReads(const std::filesystem::path& folder, const std::filesystem::path& file);
Source OpenTable(const ByteStore& file, const ReadOptions& options);

// These give nothing for what is not of their kind.
std::optional<Source> OpenBuiltin(std::string_view name, Side side);
std::optional<Source> OpenTyped(std::string_view text, const ReadOptions& options);
std::optional<Source> OpenTextArt(const ByteStore& file, const ReadOptions& options);
std::optional<Source> OpenSequences(const ByteStore& file, const ReadOptions& options);
std::optional<Source> OpenJson(std::string_view text, const std::string& name);
void RefuseBrokenJson(std::string_view text, const std::string& name);

}  // namespace robam::io
