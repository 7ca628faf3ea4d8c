// Each glyph is drawn large, and then averaged down to where it belongs in the pattern.
#include "robam/media/glyphs.h"

#include <ft2build.h>
#include FT_FREETYPE_H
#include FT_BITMAP_H

#include <algorithm>
#include <cmath>
#include <memory>
#include <set>

#include "core/printable.h"
#include "core/reject.h"
#include "core/text.h"
#include "core/unicode.h"
#include "io/byte_store.h"
#include "patterns/pictures.h"
#include "robam/limits.h"

namespace robam {
namespace {

constexpr double kLongestGlyphSide = 1024;

struct HeightAndWidth {
  double height, width;
};

// "53x40", or "28" for a square.
HeightAndWidth GlyphSize(const Options& options, const std::string& name, OptionType type) {
  std::string text = Lower(options.Text(name));
  std::ranges::replace(text, 'x', ',');
  try {
    const std::vector<double> sides =
        Options("", {{name, type, "", "", 1, kLongestGlyphSide}}, {{name, text}}).Reals(name);
    if (sides.size() <= 2 && options.Text(name).find(',') == std::string::npos) {
      return {sides.front(), sides.back()};
    }
  } catch (const InputError&) {
    // The message below is in the user's terms.
  }
  Reject("{} is {}, but must be HxW as in 53x40, each from 1 to {}", name,
         Quoted(options.Text(name)), kLongestGlyphSide);
}

bool IsSpaceOrMark(char32_t code) {
  return (code >= '\t' && code <= '\r') || code == ' ' || code == 0xa0 || code == 0x3000 ||
         code == 0xfeff;
}

std::string CharacterText(char32_t code) { return Utf8({&code, 1}).value_or(""); }

std::string CharacterName(char32_t code) {
  return fmt::format("{} (U+{:04X})", Printable(CharacterText(code)), static_cast<uint32_t>(code));
}

std::u32string CharactersToDraw(std::string_view text) {
  if (!CodePoints(text)) Reject("the text is not UTF-8. Save it as UTF-8");
  std::u32string codes = CodePoints(text).value_or(U"");
  std::erase_if(codes, IsSpaceOrMark);
  if (codes.empty()) Reject("the text has no characters to draw. Give some, as in --text ABC");
  return codes;
}

// A glyph's share of ink in each of the font's own pixels.
struct GlyphInk {
  Matrix<float> cover;
  double ascent = 0;  // How far its first row lies above the baseline.
};

class Font {
 public:
  Font(const std::filesystem::path& path, int64_t face_index, int pixels_per_em)
      : name_(Printable(path.string())), bytes_(io::ByteStore::Open(path).All()) {
    FT_Library library = nullptr;
    if (FT_Init_FreeType(&library) != 0) throw std::bad_alloc();
    library_.reset(library);
    if (FT_New_Memory_Face(library, reinterpret_cast<const FT_Byte*>(bytes_.data()), bytes_.size(),
                           face_index, &face_) != 0) {
      if (face_index > 0) Reject("{} has no face {}. Faces count from 0", name_, face_index);
      Reject("{} is not a font, or is damaged. Give a .ttf, .otf, .ttc, .pcf or .bdf file", name_);
    }
    if (face_->charmap == nullptr) FT_Select_Charmap(face_, FT_ENCODING_MS_SYMBOL);
    // A bitmap font's last size is its largest.
    const FT_Error error = scalable() ? FT_Set_Pixel_Sizes(face_, 0, pixels_per_em)
                                      : FT_Select_Size(face_, face_->num_fixed_sizes - 1);
    if (error != 0 || face_->charmap == nullptr || em() <= 0) {
      Reject("{} has no Unicode characters that can be drawn. Use another font", name_);
    }
  }

  bool scalable() const { return FT_IS_SCALABLE(face_); }
  double em() const { return face_->size->metrics.y_ppem; }
  double ascent() const { return face_->size->metrics.ascender / 64.0; }
  double line() const { return std::max(em(), ascent() - face_->size->metrics.descender / 64.0); }

  void RequireCharacters(const std::u32string& codes) const {
    std::set<char32_t> missing;
    std::vector<std::string> named;
    for (const char32_t code : codes) {
      if (GlyphOf(code) == 0 && missing.insert(code).second) named.push_back(CharacterName(code));
    }
    if (missing.empty()) return;
    Reject("{} lacks {}. Leave {} out, or use another font", name_, Abridged(named, 20),
           missing.size() > 1 ? "them" : "it");
  }

  GlyphInk Draw(char32_t code) const {
    const FT_Int32 flags =
        FT_LOAD_RENDER | (scalable() ? FT_LOAD_NO_HINTING | FT_LOAD_NO_BITMAP : FT_LOAD_DEFAULT);
    FT_Bitmap grey;
    FT_Bitmap_Init(&grey);
    const auto release = [&](FT_Bitmap* bitmap) { FT_Bitmap_Done(library_.get(), bitmap); };
    const std::unique_ptr<FT_Bitmap, decltype(release)> owner(&grey, release);
    if (FT_Load_Glyph(face_, GlyphOf(code), flags) != 0 ||
        FT_Bitmap_Convert(library_.get(), &face_->glyph->bitmap, &grey, 1) != 0) {
      Reject("{} cannot draw {}, so it may be damaged. Use another font", name_,
             CharacterName(code));
    }
    if (face_->glyph->advance.x == 0) {
      Reject("{} only modifies the character before it. Write the two as one character (NFC)",
             CharacterName(code));
    }
    GlyphInk ink{{grey.rows, grey.width}, static_cast<double>(face_->glyph->bitmap_top)};
    for (size_t row = 0; row < grey.rows; ++row) {
      for (size_t column = 0; column < grey.width; ++column) {
        ink.cover(row, column) = grey.buffer[row * grey.pitch + column] / (grey.num_grays - 1.0f);
      }
    }
    return ink;
  }

 private:
  // A symbol font, such as Wingdings, keeps the glyph for each key at U+F000 and up.
  FT_UInt GlyphOf(char32_t code) const {
    const FT_UInt glyph = FT_Get_Char_Index(face_, code);
    const bool symbols = face_->charmap->encoding == FT_ENCODING_MS_SYMBOL;
    return glyph == 0 && symbols && code < 256 ? FT_Get_Char_Index(face_, 0xf000 + code) : glyph;
  }

  std::string name_, bytes_;
  std::unique_ptr<FT_LibraryRec_, FT_Error (*)(FT_Library)> library_{nullptr, FT_Done_FreeType};
  FT_Face face_ = nullptr;  // Closed with the library.
};

// Bitmap fonts pad their glyphs with blank rows and columns.
GlyphInk WithoutPadding(const GlyphInk& ink) {
  size_t top = ink.cover.rows(), bottom = 0, left = ink.cover.cols(), right = 0;
  for (size_t row = 0; row < ink.cover.rows(); ++row) {
    for (size_t column = 0; column < ink.cover.cols(); ++column) {
      if (ink.cover(row, column) == 0) continue;
      top = std::min(top, row);
      bottom = row + 1;
      left = std::min(left, column);
      right = std::max(right, column + 1);
    }
  }
  if (bottom == 0) return {};
  return {Matrix<float>::From(ink.cover.Rows(top, bottom - top).Columns(left, right - left)),
          ink.ascent - top};
}

class GlyphPlacer {
 public:
  GlyphPlacer(const Options& options, HeightAndWidth size, const Font& font)
      : size_(size),
        margin_(options.Integer("margin")),
        room_{size.height - 2 * margin_, size.width - 2 * margin_},
        place_(options.Text("place")),
        stretch_(options.Real("stretch")),
        whole_pixels_(!font.scalable()) {
    if (room_.height < 1 || room_.width < 1) {
      Reject("margin {} leaves no room in {}. Use a smaller one", margin_, options.Text("size"));
    }
    const double fitted = room_.height / font.line();
    scale_ = {fitted, fitted};
    if (options.Has("em")) {
      const HeightAndWidth em = GlyphSize(options, "em", OptionType::kReals);
      scale_ = {em.height / font.em(), em.width / font.em()};
    }
    baseline_ = options.Has("baseline")
                    ? options.Real("baseline")
                    : size.height / 2 + scale_.height * (font.ascent() - font.line() / 2);
  }

  Matrix<float> Place(const GlyphInk& ink) const {
    const double rows = ink.cover.rows(), columns = ink.cover.cols();
    HeightAndWidth scale = scale_;
    if (place_ == "fill") {
      scale.height = std::min(room_.height / rows, room_.width / columns);
      scale.width = std::min(room_.width / columns, stretch_ * scale.height);
    }
    const double shrink = std::min(
        {1.0, room_.height / (scale.height * rows), room_.width / (scale.width * columns)});
    const double height = shrink * scale.height * rows, width = shrink * scale.width * columns;
    double top = (size_.height - height) / 2, left = (size_.width - width) / 2;
    if (place_ == "baseline") {
      top = std::max(margin_, std::min(baseline_ - shrink * scale.height * ink.ascent,
                                       size_.height - margin_ - height));
    }
    // Half a pixel's shift would smear a bitmap font.
    if (whole_pixels_) {
      top = std::floor(top);
      left = std::floor(left);
    }
    const Matrix<float> squeezed = SpreadAndTranspose(ink.cover, left, width, size_.width);
    return SpreadAndTranspose(squeezed, top, height, size_.height);
  }

 private:
  HeightAndWidth size_;
  double margin_;
  HeightAndWidth room_, scale_{};
  std::string place_;
  double stretch_, baseline_ = 0;
  bool whole_pixels_;
};

}  // namespace

const std::vector<OptionSpec>& GlyphOptions() {
  static const std::vector<OptionSpec> specs = {
      {"size", OptionType::kText, "the patterns' height and width, as in 53x40"},
      {.name = "place",
       .type = OptionType::kText,
       .help = "on a common baseline, centred, or each enlarged to fill the pattern",
       .default_value = "baseline",
       .choices = {"baseline", "centre", "fill"}},
      {"em", OptionType::kText,
       "the font's size in pixels, or HxW to distort it; by default a line of text fills the "
       "height"},
      {"baseline", OptionType::kReal, "its distance from the top in pixels; by default the font's",
       "", 0, kLongestGlyphSide},
      {"stretch", OptionType::kReal, "with place fill, the most that a narrow glyph is widened",
       "1", 1, 100},
      {"margin", OptionType::kInteger, "pixels to leave blank at each edge", "0", 0},
      {"threshold", OptionType::kReal, "the share of a pixel that ink must cover", "0.5", 0.01, 1},
      {"face", OptionType::kInteger, "which font of a collection (.ttc), from 0", "0", 0, 65535}};
  return specs;
}

Glyphs RenderGlyphs(const std::filesystem::path& path, std::string_view text,
                    const Settings& settings, const Progress& progress) {
  const Options options("drawing glyphs", GlyphOptions(), settings);
  if (!options.Has("size")) Reject("give the patterns' size, as in --size 28x28");
  const std::string& place = options.Text("place");
  for (const auto& [name, applies] : {std::pair("em", place != "fill"),
                                      {"baseline", place == "baseline"},
                                      {"stretch", place == "fill"}}) {
    if (settings.contains(name) && !applies) {
      Reject("{} has no effect with place {}. Leave it out, or choose another place", name, place);
    }
  }
  const auto size = GlyphSize(options, "size", OptionType::kIntegers);
  const std::u32string codes = CharactersToDraw(text);
  RequireMemory(4 * size.height * size.width * codes.size(), "drawing these glyphs");

  const double pixels_per_em = std::clamp(8 * std::max(size.height, size.width), 256.0, 2048.0);
  const Font font(path, options.Integer("face"), static_cast<int>(pixels_per_em));
  font.RequireCharacters(codes);
  const GlyphPlacer placer(options, size, font);
  // Sums of shares can fall a rounding error short of a pixel that is wholly covered.
  const double threshold = options.Real("threshold") - 1e-4;

  const Shape shape = {static_cast<size_t>(size.height), static_cast<size_t>(size.width)};
  Matrix<int8_t> drawn(codes.size(), shape[0] * shape[1], -1);
  std::vector<std::string> characters;
  for (size_t i = 0; i < codes.size(); ++i) {
    progress.Step("drawing", i, codes.size());
    const std::span<int8_t> bits = drawn.Row(i);
    if (const auto ink = WithoutPadding(font.Draw(codes[i])); !ink.cover.empty()) {
      const Matrix<float> cover = placer.Place(ink);
      std::ranges::transform(cover.values(), bits.begin(),
                             [&](float share) { return share >= threshold ? 1 : -1; });
    }
    if (std::ranges::count(bits, 1) == 0) {
      Reject("{} comes out blank. Lower the threshold, use a larger size, or leave it out",
             CharacterName(codes[i]));
    }
    characters.push_back(CharacterText(codes[i]));
  }
  return {{std::move(drawn), shape}, std::move(characters)};
}

std::string ReadCharacters(const std::string& source) { return io::ByteStore::Open(source).All(); }

}  // namespace robam
