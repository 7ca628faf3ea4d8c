// Draws a font's characters as patterns.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "robam/options.h"
#include "robam/pairs.h"
#include "robam/runtime.h"

namespace robam {

const std::vector<OptionSpec>& GlyphOptions();

struct Glyphs {
  Patterns patterns;                    // Ink is +1.
  std::vector<std::string> characters;  // UTF-8, one for each pattern.
};

// Draws from the font at `path` each code point of the UTF-8 `text` but white space. A glyph does
// not depend on the rest of the text, and one that would not fit is shrunk, never cropped. Throws
// InputError for characters that the font lacks, naming them, and for one that comes out blank.
Glyphs RenderGlyphs(const std::filesystem::path& path, std::string_view text,
                    const Settings& settings, const Progress& progress = {});

// The whole of a file of characters, or of standard input for "-".
std::string ReadCharacters(const std::string& source);

}  // namespace robam
