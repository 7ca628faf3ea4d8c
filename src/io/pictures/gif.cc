// GIF, through giflib. DGifSlurp would unpack every frame before we had seen the size of one.
#include <gif_lib.h>

#include <algorithm>

#include "io/pictures/decoders.h"

namespace robam::io {

Picture DecodeGif(const PictureFile& file) {
  std::string_view rest = file.bytes;
  const InputFunc supply = [](GifFileType* gif, GifByteType* out, int count) {
    return static_cast<int>(TakeBytes(*static_cast<std::string_view*>(gif->UserData), out, count));
  };
  const auto close = [](GifFileType* gif) { DGifCloseFile(gif, nullptr); };
  const std::unique_ptr<GifFileType, decltype(close)> gif(DGifOpen(&rest, supply, nullptr), close);
  const auto check = [&](bool fine) {
    if (!fine) file.RejectDamage(rest.empty() ? "it ends early" : "a block makes no sense");
  };
  check(gif != nullptr);
  Picture picture;
  GraphicsControlBlock control{.TransparentColor = NO_TRANSPARENT_COLOR};
  for (GifRecordType type{}; type != TERMINATE_RECORD_TYPE;) {
    check(DGifGetRecordType(gif.get(), &type));
    GifByteType* block = nullptr;
    if (int code = 0; type == EXTENSION_RECORD_TYPE) {
      check(DGifGetExtension(gif.get(), &code, &block));
      if (block && code == GRAPHICS_EXT_FUNC_CODE) DGifExtensionToGCB(*block, block + 1, &control);
      while (block) check(DGifGetExtensionNext(gif.get(), &block));
    }
    if (type != IMAGE_DESC_RECORD_TYPE) continue;
    if (!picture.grey.empty()) file.RejectSeveral();
    check(DGifGetImageDesc(gif.get()));
    // The frame may cover only a part of the screen.
    const auto& [left, top, width, height, interlaced, own_palette] = gif->Image;
    const ColorMapObject* palette = own_palette ? own_palette : gif->SColorMap;
    check(palette && width > 0 && height > 0);
    picture = file.Blank(std::max(gif->SHeight, top + height), std::max(gif->SWidth, left + width));
    std::vector<GifPixelType> line(width);
    // Interlacing gives rows 0, 8, ..., then 4, 12, ..., then 2, 6, ..., and then the odd ones.
    for (int pass = interlaced ? 8 : 1, first = 0; pass > 0; first = pass /= 2) {
      for (int row = first; row < height; row += first == 0 ? pass : 2 * pass) {
        check(DGifGetLine(gif.get(), line.data(), width));
        for (size_t k = (top + row) * picture.grey.cols() + left; const GifPixelType index : line) {
          const bool clear = index == control.TransparentColor;
          check(clear || index < palette->ColorCount);
          const auto [red, green, blue] = palette->Colors[clear ? 0 : index];
          picture.Set(k++, red, green, blue, clear ? 0 : 255);
        }
      }
    }
  }
  check(!picture.grey.empty());
  return picture;
}

}  // namespace robam::io
