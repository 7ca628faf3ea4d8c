#include "console.h"
#include "robam/media/glyphs.h"
#include "robam/media/pattern_files.h"
#include "shared_options.h"

namespace robam::cli {
namespace {

ExitStatus RunGlyphs(const Invocation& call) {
  const Options& given = call.options;
  if (given.Has("text") == given.Has("text-file")) {
    Refuse("give the characters with either --text or --text-file");
  }
  if (!given.Has("output")) Refuse("name the file or folder to write, as in -o glyphs.npy");
  const std::string& path = given.Text("output");
  const std::string text_file = given.Has("text-file") ? given.Text("text-file") : "";
  RefuseToOverwrite(path, {call.At("FONT"), text_file});
  const std::string text = given.Has("text") ? given.Text("text") : ReadCharacters(text_file);

  const auto [patterns, characters] =
      RenderGlyphs(call.At("FONT"), text, call.groups[0], call.progress);
  PatternWriter writer(path, Pairs(patterns, patterns), Side::kA, characters.size());
  writer.Append(patterns.bits.signs(), characters);
  writer.Commit();
  if (call.json) {
    PrintJson({{"output", path}, {"shape", patterns.shape}, {"characters", characters}});
  } else {
    Print("Wrote {} of {} to {}\n", Counted(characters.size(), "pattern"),
          ShapeText(patterns.shape), Printable(path));
  }
  return kDone;
}

}  // namespace

Command GlyphsCommand() {
  return {
      .name = "glyphs",
      .summary = "Draw a font's characters as patterns",
      .positionals = {{"FONT", "a .ttf, .otf, .ttc, .pcf or .bdf file"}},
      .options = {{"text", OptionType::kText, "the characters; white space is skipped"},
                  {"text-file", OptionType::kText, "or a UTF-8 file of them; - reads them in"},
                  {"output", OptionType::kText,
                   "an .npy, .csv or .txt file, or a folder for one PNG of each character"}},
      .groups = {{"Drawing", GlyphOptions()}},
      .examples = {"robam glyphs DejaVuSans-Bold.ttf --text 0123456789 --size 28x28 -o digits.npy",
                   "robam glyphs seal.ttf --text-file characters.txt --size 40x40 --place fill "
                   "-o seal/"},
      .run = RunGlyphs};
}

}  // namespace robam::cli
